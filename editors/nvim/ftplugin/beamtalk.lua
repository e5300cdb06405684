if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = 1

vim.bo.commentstring = '// %s'
vim.bo.comments = ':///,://'
vim.opt_local.formatoptions:remove('t')
vim.opt_local.formatoptions:append('croql')
vim.bo.suffixesadd = '.bt'

-- The compiler reads columns and counts a tab as one, so a method's body needs spaces.
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.softtabstop = -1

vim.b.undo_ftplugin = 'setlocal commentstring< comments< formatoptions< suffixesadd<'
  .. ' expandtab< shiftwidth< softtabstop<'
