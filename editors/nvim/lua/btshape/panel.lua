-- A read-only page in a window that stays open beside the code.
local layout = require('btshape.layout')

local M = {}

local LEAST_COLUMNS_FOR_TWO = 140
local namespace = vim.api.nvim_create_namespace('btshape.panel')
local contents = {} -- Markdown, by buffer

local function draw(buffer)
  local window = vim.fn.win_findbuf(buffer)[1]
  if window == nil then
    return
  end
  local width = vim.api.nvim_win_get_width(window) - vim.fn.getwininfo(window)[1].textoff
  local lines = layout.lines(contents[buffer], width)
  local texts = vim.tbl_map(function(line)
    return table.concat(vim.tbl_map(function(chunk)
      return chunk[1]
    end, line))
  end, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, texts)
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, line in ipairs(lines) do
    local column = 0
    for _, chunk in ipairs(line) do
      local text, group = chunk[1], chunk[2]
      if group then
        vim.api.nvim_buf_set_extmark(buffer, namespace, row - 1, column, { end_col = column + #text, hl_group = group })
      end
      column = column + #text
    end
  end
end

local function draw_resized()
  for _, window in ipairs(vim.v.event.windows or {}) do
    local buffer = vim.fn.winbufnr(window)
    if contents[buffer] then
      draw(buffer)
    end
  end
end

local function create(name)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].filetype = 'btshape'
  vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = buffer, nowait = true })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      contents[buffer] = nil
    end,
  })
  vim.api.nvim_create_autocmd('WinResized', {
    group = vim.api.nvim_create_augroup('btshape.panel', {}),
    callback = draw_resized,
  })
  return buffer
end

local function buffer_named(name)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      if contents[buffer] then
        return buffer
      end
      vim.api.nvim_buf_delete(buffer, { force = true }) -- an empty one, from a session file
    end
  end
  return create(name)
end

local function place_for_window()
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if contents[vim.api.nvim_win_get_buf(window)] then
      return { win = window, split = vim.o.columns >= LEAST_COLUMNS_FOR_TWO and 'below' or 'right' }
    end
  end
  return { win = -1, split = vim.o.columns >= LEAST_COLUMNS_FOR_TWO and 'right' or 'below' }
end

local function open_window(buffer)
  local window = vim.api.nvim_open_win(buffer, false, place_for_window())
  local options = vim.wo[window][0]
  for _, name in ipairs({ 'wrap', 'number', 'relativenumber', 'list', 'spell', 'foldenable' }) do
    options[name] = false
  end
  options.signcolumn = 'no'
  options.colorcolumn = ''
end

--- The cursor stays in the code.
--- @return integer buffer
function M.show(title, markdown)
  local buffer = buffer_named('btshape://' .. title)
  if vim.fn.bufwinid(buffer) == -1 then
    open_window(buffer)
  end
  contents[buffer] = markdown
  draw(buffer)
  return buffer
end

--- Does nothing once the page has been closed.
function M.update(buffer, markdown)
  if contents[buffer] and contents[buffer] ~= markdown then
    contents[buffer] = markdown
    draw(buffer)
  end
end

return M
