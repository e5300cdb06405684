-- The commands that ask the server for a page: a history, an explanation, a rehearsal.
local M = {}

local rehearsal_buffer

--- From a page's own window, it is the Beamtalk file beside it.
local function buffer_on_screen()
  local buffers = vim.list_extend({ vim.api.nvim_get_current_buf() }, vim.fn.tabpagebuflist())
  return vim.iter(buffers):find(require('btshape.server').client_of) or buffers[1]
end

local function ask(method, params, on_reply)
  local buffer = buffer_on_screen()
  local client = require('btshape.server').client_of(buffer)
  if not client then
    vim.notify('btshape: no server for this buffer. See :checkhealth btshape', vim.log.levels.WARN)
    return false
  end
  return client:request(method, params, function(failure, reply)
    if failure then
      vim.notify('btshape: ' .. failure.message, vim.log.levels.ERROR)
    else
      on_reply(reply, client)
    end
  end, buffer)
end

local function open_float(markdown)
  local lines = vim.split(markdown, '\n', { trimempty = true })
  local _, window = vim.lsp.util.open_floating_preview(lines, 'markdown', {
    border = 'rounded',
    max_width = 100,
  })
  -- Focused, so that a long page can be scrolled; `q` closes it.
  vim.api.nvim_set_current_win(window)
  vim.wo[window].concealcursor = 'n'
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
  if not class then
    return vim.notify('btshape: this file defines no class')
  end
  local subject = { textDocument = { uri = uri }, className = class }
  ask('btshape/history', subject, function(page, client)
    if type(page.markdown) == 'string' then
      require('btshape.histories').show(client, subject, page.markdown)
    else
      vim.notify('btshape: ' .. class .. ' has no shape history')
    end
  end)
end

function M.explain(code)
  code = code or code_on_line()
  if not code then
    return vim.notify('btshape: no finding on this line')
  end
  ask('btshape/explain', { code = code }, function(page)
    if type(page.markdown) == 'string' then
      open_float(page.markdown)
    else
      vim.notify('btshape: there is no finding called ' .. code)
    end
  end)
end

function M.rehearse()
  local notice, panel = require('btshape.notice'), require('btshape.panel')
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer_on_screen()) } }
  local is_asked = ask('btshape/rehearse', params, function(rehearsal)
    notice.withdraw()
    if rehearsal.failure then
      -- The page of an earlier rehearsal must not pass for the result of this one.
      panel.update(rehearsal_buffer, 'The last rehearsal failed.')
      notice.show((rehearsal.failure:gsub('%c', ' ')), vim.api.nvim_get_current_buf())
    else
      rehearsal_buffer = panel.show('Live actors', rehearsal.markdown)
    end
  end)
  if is_asked then
    notice.show('btshape: rehearsing on live actors...', vim.api.nvim_get_current_buf(), vim.log.levels.INFO)
  end
end

return M
