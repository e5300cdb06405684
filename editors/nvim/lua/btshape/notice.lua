-- Shows a warning in full, without a hit-enter prompt.
local M = {}

local FLOAT_WIDTH = 72
local FLOAT_LIFETIME_MS = 15000
local LEAVE_ALTERNATE_SCREEN, ENTER_ALTERNATE_SCREEN = '\27[?1049l', '\27[?1049h'
local YELLOW, PLAIN = '\27[33m', '\27[0m'

local float
local line -- what was put on the message line

local function close(window)
  if window and vim.api.nvim_win_is_valid(window) then
    -- Refused while the command-line window is open.
    pcall(vim.api.nvim_win_close, window, true)
  end
end

local function open_float(lines)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].bufhidden = 'wipe'
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'SE',
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = math.min(FLOAT_WIDTH, vim.o.columns - 2),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window].wrap = true
  vim.wo[window].linebreak = true
  vim.wo[window].winhighlight = 'NormalFloat:WarningMsg,FloatBorder:WarningMsg'
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  return window
end

local function show_float(lines, buffer)
  close(float)
  local window = open_float(lines)
  local function dismiss()
    close(window)
  end
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertEnter' }, {
    buffer = buffer,
    once = true,
    callback = vim.schedule_wrap(dismiss),
  })
  vim.defer_fn(dismiss, FLOAT_LIFETIME_MS)
  float = window
end

local function fits(text)
  return vim.fn.strdisplaywidth(text) <= vim.v.echospace
end

--- What does not fit on the message line goes into a float, until `buffer` is edited.
function M.show(text, buffer, level)
  close(float)
  line = fits(text) and text or vim.fn.strcharpart(text, 0, vim.v.echospace - 3) .. '...'
  vim.notify(line, level or vim.log.levels.WARN)
  if not fits(text) then
    show_float({ text }, buffer)
  end
end

--- Adds a line to the `text` that is being shown.
function M.amend(text, addition, buffer)
  show_float(fits(text) and { addition } or { text, addition }, buffer)
end

--- Clears the message line only if nothing has been said since.
function M.withdraw()
  close(float)
  if vim.fn.mode() == 'n' and vim.trim(vim.fn.execute('1messages')) == line then
    vim.api.nvim_echo({ { '' } }, false, {})
  end
end

--- For use while Neovim exits: the text is still there when its screen is gone.
function M.leave_behind(text)
  local ui = vim.api.nvim_list_uis()[1]
  if ui == nil then
    io.stderr:write('\n', text, '\n')
  elseif ui.stdout_tty then
    local line = YELLOW .. text .. PLAIN .. '\r\n'
    local output = LEAVE_ALTERNATE_SCREEN .. line .. ENTER_ALTERNATE_SCREEN
    if vim.api.nvim_ui_send then
      vim.api.nvim_ui_send(output)
    else
      io.stderr:write(output)
    end
  else
    -- A GUI has no terminal to leave anything in.
    vim.fn.confirm(text, '&OK', 1, 'Warning')
  end
end

return M
