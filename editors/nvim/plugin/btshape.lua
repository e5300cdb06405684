if vim.g.loaded_btshape then
  return
end
vim.g.loaded_btshape = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('btshape needs Neovim 0.11 or newer', vim.log.levels.WARN)
  return
end

-- Loaded through the repository's root, this folder is not on 'runtimepath' yet. It goes right
-- after the user's own configuration, which can then override it from after/.
local folder = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
if #vim.api.nvim_get_runtime_file('lua/btshape/init.lua', false) == 0 then
  local first, rest = vim.o.runtimepath:match('^([^,]*)(.*)$')
  vim.o.runtimepath = first .. ',' .. vim.fn.escape(folder, ',') .. rest
end

require('btshape').load()
