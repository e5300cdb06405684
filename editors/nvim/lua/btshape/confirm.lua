-- The opt-in question before saving a change that would lose state.
local M = {}

local ANSWER_WAIT_MS = 3000
local SAVE, CANCEL = 1, 2

local function loss_on_save(buffer)
  local client = require('btshape.server').client_of(buffer)
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  local response = client and client:request_sync('btshape/saveCheck', params, ANSWER_WAIT_MS, buffer)
  local message = response and response.result and response.result.message
  return type(message) == 'string' and message or nil
end

--- A server that is missing, slow or failing never keeps anyone from saving.
function M.allows_save()
  if not require('btshape.options').get().confirm_save then
    return true
  end
  local loss = loss_on_save(vim.api.nvim_get_current_buf())
  return loss == nil or vim.fn.confirm(loss, '&Save anyway\n&Cancel', CANCEL, 'Warning') == SAVE
end

return M
