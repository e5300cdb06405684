-- What runs at start-up. Everything else is loaded when a Beamtalk file or a command needs it.
local M = {}

local function define_commands()
  local command = vim.api.nvim_create_user_command
  command('BtshapeInstall', function(call)
    require('btshape.install').run({ wait = call.bang })
  end, { bang = true, desc = "Install btshape's server from the plugin's checkout" })
  command('BtshapeRestart', function()
    require('btshape.server').restart()
  end, { desc = "Restart btshape's server" })
  command('BtshapeHistory', function(call)
    require('btshape.pages').history(vim.uri_from_bufnr(0), call.fargs[1])
  end, { nargs = '?', desc = "Show the versions of this file's class" })
  command('BtshapeExplain', function(call)
    require('btshape.pages').explain(call.fargs[1])
  end, { nargs = '?', desc = 'Explain the finding on this line, or the given code' })
  command('BtshapeRehearse', function()
    require('btshape.pages').rehearse()
  end, { desc = "Say what a reload would do to the running workspace's actors" })
end

local function on_attach(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  if client and client.name == 'btshape' then
    require('btshape.display').apply(client, event.buf)
    require('btshape.save_warning').watch(event.buf)
  end
end

--- What the server leaves out depends on Beamtalk's own being there, and a new server knows no pages.
local function on_client_change(event)
  if vim.bo[event.buf].filetype == 'beamtalk' then
    vim.schedule(require('btshape.server').send_settings)
    local histories = package.loaded['btshape.histories']
    if histories then
      vim.schedule(histories.follow)
    end
  end
end

function M.load()
  vim.filetype.add({
    extension = {
      bt = function(path, buffer)
        return require('btshape.filetype').detect(path, buffer)
      end,
    },
  })
  define_commands()

  -- Vimscript, because only its `throw` stops `:wq` (a Lua error stops just `:w`), and because
  -- only it can watch a variable.
  vim.cmd([[
    augroup btshape
      autocmd!
      autocmd BufWritePre *.bt if !v:lua.require'btshape.confirm'.allows_save()
            \ | throw 'btshape: save cancelled' | endif
    augroup END
    call dictwatcheradd(g:, 'btshape', {... -> v:lua.require'btshape.server'.apply_options()})
  ]])

  -- Not the configuration's on_attach, which a user's own would replace.
  vim.api.nvim_create_autocmd('LspAttach', { group = 'btshape', callback = on_attach })
  vim.api.nvim_create_autocmd({ 'LspAttach', 'LspDetach' }, { group = 'btshape', callback = on_client_change })
  vim.lsp.enable('btshape')
end

return M
