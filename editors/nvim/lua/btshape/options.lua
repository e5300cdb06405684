-- The user's options, read from vim.g.btshape each time so that a change applies at once.
local M = {}

M.defaults = {
  code_lens = true,
  compiler_errors = true,
  confirm_save = false,
  inline_warnings = true,
  save_warning = true,
}

function M.get()
  local given = vim.g.btshape
  local options = vim.deepcopy(M.defaults)
  for name, value in pairs(type(given) == 'table' and given or {}) do
    -- Vimscript says false with 0, which Lua would take for true.
    options[name] = value ~= false and value ~= 0
  end
  return options
end

--- The options that the server acts on, under its names for them.
function M.for_server()
  local options = M.get()
  return {
    codeLens = options.code_lens,
    compilerErrors = options.compiler_errors,
    saveWarning = options.save_warning,
  }
end

return M
