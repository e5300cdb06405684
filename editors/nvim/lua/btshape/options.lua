-- The user's options, read from vim.g.btshape each time so that a change applies at once.
local M = {}

M.defaults = {
  code_lens = true,
  compiler_errors = 'auto',
  confirm_save = false,
  inline_warnings = true,
  basic_features = 'auto',
  offer_rehearsal = true,
  save_warning = true,
}

function M.get()
  local given = vim.g.btshape
  local options = vim.deepcopy(M.defaults)
  for name, value in pairs(type(given) == 'table' and given or {}) do
    -- Vimscript says false with 0, which Lua would take for true.
    options[name] = value == 'auto' and value or (value ~= false and value ~= 0)
  end
  return options
end

--- Beamtalk's own server gives no name, and is the one with the `beamtalk.` commands.
local function is_official_server(client)
  local commands = vim.tbl_get(client.server_capabilities or {}, 'executeCommandProvider', 'commands')
  return vim.iter(commands or {}):any(function(command)
    return vim.startswith(command, 'beamtalk.')
  end)
end

local function is_alone()
  return not vim.iter(vim.lsp.get_clients()):any(function(client)
    return is_official_server(client) and not client:is_stopped()
  end)
end

local function is_shown(choice)
  if choice == 'auto' then
    return is_alone()
  end
  return choice
end

--- The options that the server acts on, under its names for them.
function M.for_server()
  local options = M.get()
  return {
    codeLens = options.code_lens,
    compilerErrors = is_shown(options.compiler_errors),
    basicFeatures = is_shown(options.basic_features),
    offerRehearsal = options.offer_rehearsal,
    saveWarning = options.save_warning,
  }
end

return M
