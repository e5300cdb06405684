local M = {}

local this_file = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p')

--- The repository that holds this plugin and the server's source.
M.checkout = vim.fn.fnamemodify(vim.fn.resolve(this_file), ':h:h:h:h:h')

--- The virtual environment that :BtshapeInstall fills.
M.environment = vim.fs.joinpath(vim.fn.stdpath('data'), 'btshape', 'venv')

--- Holds the checkout's commit at the last install, so that an outdated server can be noticed.
M.installed_commit = vim.fs.joinpath(M.environment, 'btshape-commit')

--- The layout is Python's choice, not the system's: on Windows, MSYS2's Python makes a bin/.
function M.in_environment(program)
  local in_scripts = vim.fs.joinpath(M.environment, 'Scripts', program)
  return vim.fn.executable(in_scripts) == 1 and in_scripts or vim.fs.joinpath(M.environment, 'bin', program)
end

return M
