-- Lets a plugin manager load the repository itself; the plugin is in editors/nvim.
dofile(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h') .. '/editors/nvim/plugin/btshape.lua')
