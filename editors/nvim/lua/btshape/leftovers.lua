-- Keeps the uses that a rename has left in a quickfix list, until each is changed or dismissed.
local M = {}

local CODES = { ['possible-field-reference'] = true, ['stale-field-reference'] = true }

local function items()
  local left = vim.tbl_filter(function(diagnostic)
    return diagnostic.source == 'btshape' and CODES[diagnostic.code] == true
  end, vim.diagnostic.get())
  return vim.diagnostic.toqflist(left)
end

--- The findings arrive only after the edit is applied, so the list follows them.
function M.receive(rename)
  vim.fn.setqflist({}, ' ', { title = 'btshape: uses left by a rename', items = items() })
  local id = vim.fn.getqflist({ id = 0 }).id
  vim.api.nvim_create_autocmd('DiagnosticChanged', {
    group = vim.api.nvim_create_augroup('btshape_leftovers', {}),
    callback = function()
      local list = vim.fn.getqflist({ id = id, idx = 0 })
      if list.id ~= id then
        return true -- newer lists have pushed it out
      end
      local current = items()
      vim.fn.setqflist({}, 'r', { id = id, items = current, idx = math.max(1, math.min(list.idx, #current)) })
    end,
  })
  vim.notify(rename.message .. ' See :copen', vim.log.levels.INFO)
end

return M
