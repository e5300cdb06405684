-- Puts the server's warning about a save where the user sees it. Shown as it arrives, it would be
-- overwritten by the "written" message, or vanish with the screen after `:wq`.
local M = {}

local EXIT_WAIT_MS = 2000
local OFFER = 'A workspace is running: :BtshapeRehearse tries this on its actors.'

local unseen = {}
local last_shown
local saves_awaiting_server = 0

local function is_exiting()
  return vim.v.exiting ~= vim.NIL
end

local function show_offer(warning)
  require('btshape.notice').amend(warning.text, OFFER, vim.api.nvim_get_current_buf())
end

local function show_unseen()
  if not is_exiting() then
    for _, warning in ipairs(unseen) do
      require('btshape.notice').show(warning.text, vim.api.nvim_get_current_buf())
      last_shown = warning
      if warning.can_rehearse then
        show_offer(warning)
      end
    end
    unseen = {}
  end
end

function M.receive(warning)
  local text = warning.message:gsub('%c', ' ')
  table.insert(unseen, { saved = warning.saved, text = text, can_rehearse = warning.canRehearse })
  vim.schedule(show_unseen)
end

--- For a workspace that was found after the warning.
function M.offer_rehearsal(saved)
  vim.schedule(function()
    if last_shown and last_shown.saved == saved and not is_exiting() then
      show_offer(last_shown)
    end
  end)
end

function M.withdraw(saved)
  if last_shown and last_shown.saved == saved then
    last_shown = nil
    require('btshape.notice').withdraw()
  end
end

--- The server answers in order, so once it has answered this, any warning about the save is here.
local function await_server(event)
  local client = require('btshape.server').client_of(event.buf)
  local params = { textDocument = { uri = vim.uri_from_bufnr(event.buf) } }
  local function on_answer()
    saves_awaiting_server = saves_awaiting_server - 1
  end
  if client and client:request('btshape/saveCheck', params, on_answer, event.buf) then
    saves_awaiting_server = saves_awaiting_server + 1
  end
end

local function show_unseen_at_exit()
  vim.wait(EXIT_WAIT_MS, function()
    return saves_awaiting_server == 0
  end, 5)
  for _, warning in ipairs(unseen) do
    require('btshape.notice').leave_behind(warning.text)
  end
end

function M.watch(buffer)
  local group = vim.api.nvim_create_augroup('btshape.save_warning', { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd('BufWritePost', { group = group, buffer = buffer, callback = await_server })
  vim.api.nvim_clear_autocmds({ group = group, event = 'VimLeavePre' })
  vim.api.nvim_create_autocmd('VimLeavePre', { group = group, callback = show_unseen_at_exit })
end

return M
