local install = require('btshape.install')
local options = require('btshape.options')
local paths = require('btshape.paths')
local server = require('btshape.server')
local status = require('btshape.status')

local M = {}

local function report_missing_server()
  if install.find_python() then
    vim.health.error('No `btshape` on PATH, and none installed by the plugin', 'Run :BtshapeInstall')
  else
    vim.health.error(
      'No `btshape` on PATH, and no Python 3.11 or newer to install it with',
      'Install Python, then run :BtshapeInstall'
    )
  end
end

local function check_server()
  local custom = server.custom_command()
  local executable = server.executable()
  if custom then
    local report = vim.fn.executable(custom[1]) == 1 and vim.health.ok or vim.health.error
    return report('Custom command: ' .. table.concat(custom, ' '))
  elseif not executable then
    return report_missing_server()
  end
  local started, result = pcall(function()
    return vim.system({ executable, '--version' }, { cwd = paths.checkout, text = true }):wait()
  end)
  if not started or result.code ~= 0 then
    local reason = started and result.stderr or result
    return vim.health.error(executable .. ' does not run: ' .. reason, 'Install it again')
  end
  vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), executable))
  if vim.startswith(vim.fs.normalize(executable), vim.fs.normalize(paths.environment)) and install.is_outdated() then
    vim.health.warn('The plugin was updated after the server was installed', 'Run :BtshapeInstall')
  end
end

local function check_git()
  if vim.fn.executable('git') == 1 then
    vim.health.ok('git is on PATH')
  else
    vim.health.warn('No git on PATH: classes are compared only with what this editor has seen')
  end
end

local function check_options()
  local given = vim.g.btshape or {}
  if type(given) ~= 'table' then
    return vim.health.warn('vim.g.btshape is not a table', 'See :help btshape-options')
  end
  for name in pairs(given) do
    if options.defaults[name] == nil then
      vim.health.warn('Unknown option vim.g.btshape.' .. name, 'See :help btshape-options')
    end
  end
end

local function report_clients()
  local clients = vim.lsp.get_clients({ name = 'btshape' })
  for _, client in ipairs(clients) do
    vim.health.ok('Running for ' .. (client.root_dir or 'files outside any project'))
    local reported = status.of(client)
    for _, sentence in ipairs(reported.comparedWith) do
      vim.health.info(sentence)
    end
    for _, sentence in ipairs(reported.unchecked) do
      local report = vim.list_contains(reported.failures, sentence) and vim.health.error or vim.health.warn
      report(sentence)
    end
  end
  if #clients == 0 then
    vim.health.info('Not running. It starts with the first Beamtalk file')
  end
  vim.health.info('Log: ' .. vim.lsp.log.get_filename())
end

function M.check()
  vim.health.start('btshape')
  check_server()
  check_git()
  check_options()
  report_clients()
end

return M
