-- Finds, starts and restarts the language server.
local options = require('btshape.options')
local paths = require('btshape.paths')

local M = {}

--- @return string? path `btshape` on PATH, or else the one that :BtshapeInstall set up
function M.executable()
  for _, candidate in ipairs({ 'btshape', paths.in_environment('btshape') }) do
    if vim.fn.executable(candidate) == 1 then
      return vim.fn.exepath(candidate)
    end
  end
end

--- @return string[]? cmd what the user gave to vim.lsp.config(), in place of our search
function M.custom_command()
  local cmd = vim.lsp.config.btshape.cmd
  return type(cmd) == 'table' and cmd or nil
end

function M.spawn(dispatchers)
  -- Away from the project, whose files could otherwise decide which Python or modules run.
  return vim.lsp.rpc.start({ M.executable(), 'server' }, dispatchers, { cwd = paths.checkout })
end

function M.find_root(buffer, on_found)
  local file = vim.api.nvim_buf_get_name(buffer)
  -- The old side of a diff (fugitive://...) is not the working tree.
  if file == '' or file:find('^%a[%w+.-]+://') then
    return
  end
  if M.custom_command() or M.executable() then
    -- No root for a stray file: its folder could be the whole home directory.
    on_found(vim.fs.root(buffer, 'beamtalk.toml') or vim.fs.root(buffer, '.git'))
  else
    vim.schedule(function()
      vim.notify_once('btshape: no server found. Run :BtshapeInstall', vim.log.levels.WARN)
    end)
  end
end

--- @return vim.lsp.Client?
function M.client_of(buffer)
  return vim.lsp.get_clients({ name = 'btshape', bufnr = buffer })[1]
end

function M.send_settings()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'btshape' })) do
    client.settings.btshape = options.for_server()
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

function M.apply_options()
  M.send_settings()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'btshape' })) do
    for buffer in pairs(client.attached_buffers) do
      require('btshape.display').apply(client, buffer)
    end
  end
end

function M.stop()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'btshape' })) do
    -- By force: a server that no longer answers is the usual reason for a restart.
    client:stop(true)
  end
end

function M.restart()
  M.stop()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.bo[buffer].filetype == 'beamtalk' then
      M.find_root(buffer, function(root)
        local config = vim.deepcopy(vim.lsp.config.btshape)
        config.root_dir = root
        vim.lsp.start(config, { bufnr = buffer })
      end)
    end
  end
end

return M
