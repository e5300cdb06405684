-- What each server last said that it compares with, and could not check.
local M = {}

local by_client = {}

function M.receive(client_id, status)
  by_client[client_id] = status
  vim.cmd.redrawstatus()
end

--- @return {unchecked: string[], failures: string[], comparedWith: string[], lacksBaseline: boolean}
function M.of(client)
  return by_client[client.id] or { unchecked = {}, failures = {}, comparedWith = {}, lacksBaseline = false }
end

--- For a status line: empty unless something in the buffer's project was not checked.
function M.line()
  local client = vim.lsp.get_clients({ name = 'btshape', bufnr = 0 })[1]
  if client and M.of(client).lacksBaseline then
    return 'btshape: no baseline'
  elseif client and #M.of(client).unchecked > 0 then
    return 'btshape: not all checked'
  end
  return ''
end

return M
