-- Shows Markdown from the server in a float: a class's history, a finding's explanation.
local M = {}

local function show(method, params, when_empty)
  local client = require('btshape.server').client_of(0)
  if not client then
    vim.notify('btshape: no server for this buffer. See :checkhealth btshape', vim.log.levels.WARN)
    return
  end
  client:request(method, params, function(failure, page)
    if failure then
      vim.notify('btshape: ' .. failure.message, vim.log.levels.ERROR)
    elseif page and type(page.markdown) == 'string' then
      local lines = vim.split(page.markdown, '\n', { trimempty = true })
      local _, window = vim.lsp.util.open_floating_preview(lines, 'markdown', {
        border = 'rounded',
        max_width = 100,
      })
      -- Focused, so that a long page can be scrolled; `q` closes it.
      vim.api.nvim_set_current_win(window)
      vim.wo[window].concealcursor = 'n'
    else
      vim.notify('btshape: ' .. when_empty)
    end
  end)
end

local function class_in_buffer()
  for _, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local name = line:match('^[%w%s_@(),|]+%ssubclass:%s*([%w_]+)')
    if name then
      return name
    end
  end
end

local function code_on_line()
  local findings = vim.tbl_filter(function(diagnostic)
    return diagnostic.source == 'btshape'
  end, vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 }))
  table.sort(findings, function(a, b)
    return a.severity < b.severity
  end)
  return findings[1] and findings[1].code
end

function M.history(uri, class)
  class = class or class_in_buffer()
  if class then
    local params = { textDocument = { uri = uri }, className = class }
    show('btshape/history', params, class .. ' has no shape history')
  else
    vim.notify('btshape: this file defines no class')
  end
end

function M.explain(code)
  code = code or code_on_line()
  if code then
    show('btshape/explain', { code = code }, 'there is no finding called ' .. code)
  else
    vim.notify('btshape: no finding on this line')
  end
end

return M
