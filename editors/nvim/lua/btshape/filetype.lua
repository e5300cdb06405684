-- Beamtalk shares the extension .bt with bpftrace.
local M = {}

local LINES_TO_READ = 200

local BEAMTALK_LINES = {
  '^[%w%s_@(),|]+%ssubclass:%s*%u',
  '^Protocol%s+define:',
  '^declare%s+native:',
  '^type%s+%u[%w_]*%s*=',
  '^%u[%w_]*[%l%s]*>>.*=>',
}

local BPFTRACE_LINES = {
  '^#!.*bpftrace',
  '^#include%s',
  '^BEGIN%s*{',
  '^BEGIN%s*$',
  '^[ku]r?e?t?probe:%S',
  '^tracepoint:%S',
}

local function matches_any(line, patterns)
  return vim.iter(patterns):any(function(pattern)
    return line:find(pattern) ~= nil
  end)
end

--- The text decides where it can: a Beamtalk project may well keep a tracing script.
function M.detect(path, buffer)
  local readable = buffer and buffer >= 0 and vim.api.nvim_buf_is_loaded(buffer)
  local lines = readable and vim.api.nvim_buf_get_lines(buffer, 0, LINES_TO_READ, false) or {}
  for _, line in ipairs(lines) do
    if matches_any(line, BEAMTALK_LINES) then
      return 'beamtalk'
    elseif matches_any(line, BPFTRACE_LINES) then
      return 'bpftrace'
    end
  end
  return vim.fs.root(path, 'beamtalk.toml') and 'beamtalk' or 'bpftrace'
end

return M
