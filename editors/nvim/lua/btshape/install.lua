-- Installs the server from this checkout into a virtual environment of its own.
local paths = require('btshape.paths')

local M = {}

local PYTHONS =
  { 'python3', 'python', 'py', 'python3.15', 'python3.14', 'python3.13', 'python3.12', 'python3.11' }
local VERSION_CHECK = 'import sys; sys.exit(sys.version_info < (3, 11))'
local LONGEST_WAIT_MS = 10 * 60 * 1000

local running = false

--- In the checkout, so that the open project has no say in what runs.
local function start(command, on_exit)
  return vim.system(command, { cwd = paths.checkout, text = true }, on_exit)
end

--- @return string? command a Python that is new enough for the server
function M.find_python()
  return vim.iter(PYTHONS):find(function(python)
    return vim.fn.executable(python) == 1
      and start({ python, '-I', '-c', VERSION_CHECK }):wait().code == 0
  end)
end

local function checkout_commit()
  return vim.fn.executable('git') == 1 and vim.trim(start({ 'git', 'rev-parse', 'HEAD' }):wait().stdout)
    or ''
end

function M.is_outdated()
  return vim.fn.filereadable(paths.installed_commit) == 1
    and vim.fn.readfile(paths.installed_commit)[1] ~= checkout_commit()
end

local function fail(reason)
  running = false
  if vim.fn.has('win32') == 1 then
    require('btshape.server').restart()
  end
  vim.notify('btshape: ' .. reason, vim.log.levels.ERROR)
end

local function finish()
  running = false
  vim.fn.writefile({ checkout_commit() }, paths.installed_commit)
  require('btshape.server').restart()
  vim.cmd.redraw()
  vim.notify('btshape: the server is installed')
end

local function run_step(step, on_success)
  local function on_exit(result)
    if result.code == 0 then
      on_success()
    else
      fail(('`%s` failed:\n%s'):format(table.concat(step, ' '), vim.trim(result.stdout .. result.stderr)))
    end
  end
  local started, reason = pcall(start, step, vim.schedule_wrap(on_exit))
  if not started then
    fail(reason)
  end
end

local function install()
  local python = M.find_python()
  if not python then
    return fail('the server needs Python 3.11 or newer, and there is none on PATH')
  end
  running = true
  vim.notify('btshape: installing the server...')
  if vim.fn.has('win32') == 1 then
    -- Windows refuses to replace a program that is running.
    require('btshape.server').stop()
  end
  -- Over the old environment, so that a failed update leaves a working server.
  run_step({ python, '-I', '-m', 'venv', paths.environment }, function()
    run_step({ paths.in_environment('python'), '-I', '-m', 'pip', 'install', '--quiet', paths.checkout }, finish)
  end)
end

--- @param how { wait: boolean } wait for the end, as a plugin manager's build step must
function M.run(how)
  if not running then
    install()
  end
  if how.wait then
    vim.wait(LONGEST_WAIT_MS, function()
      return not running
    end)
  end
end

return M
