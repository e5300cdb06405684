-- A buffer's lines with strings, characters and comments taken out, so that what is left can be
-- matched with simple patterns.
local M = {}

local CLOSING_MARKS = { ['"'] = '"', ["#'"] = "'", ['/*'] = '*/' }

--- The position after `closing`, or nil if the line ends first.
local function skip_to(closing, line, position)
  while position <= #line do
    if closing == '"' and line:sub(position, position) == '\\' then
      position = position + 2
    elseif line:sub(position, position + #closing - 1) == closing then
      return position + #closing
    else
      position = position + 1
    end
  end
end

--- @param awaited string? the closing mark of a string or comment that an earlier line left open
--- @return string code, string? awaited
local function strip(line, awaited)
  local code, position = '', 1
  while true do
    if awaited then
      position = skip_to(awaited, line, position)
      if not position then
        return code, awaited
      end
    end
    local at = line:find('["#/$]', position)
    if not at or line:sub(at, at + 1) == '//' then
      return code .. line:sub(position, (at or 0) - 1)
    end
    code = code .. line:sub(position, at - 1)
    local one, two = line:sub(at, at), line:sub(at, at + 1)
    awaited = CLOSING_MARKS[one] or CLOSING_MARKS[two]
    if awaited then
      code, position = code .. (two == '/*' and ' ' or '0'), at + (one == '"' and 1 or 2)
    elseif one == '$' then
      code, position = code .. '0', at + (two == '$\\' and 3 or 2)
    else
      code, position = code .. one, at + 1
    end
  end
end

--- @return { code: string, text: string, starts_in_text: boolean }[]
function M.read(first, last)
  local lines, awaited = {}, nil
  for _, text in ipairs(vim.fn.getline(first, last)) do
    local line = { text = text, starts_in_text = awaited ~= nil }
    line.code, awaited = strip(text, awaited)
    line.code = vim.trim(line.code)
    table.insert(lines, line)
  end
  return lines
end

return M
