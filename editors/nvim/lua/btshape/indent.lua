-- 'indentexpr'. Columns carry meaning in Beamtalk: a member stands one step in, and a keyword
-- continues a message only when it stands further in than that.
local code_lines = require('btshape.code_lines')

local M = {}

local KEEP = -1
local SLOT_OR_CLAUSE = vim.regex(
  [[\v^(late\s+)?(state|field|classState|shapeVersion|handleScope|uses|extending):[:=]@!]]
)
local DEFINITION = vim.regex(
  [[\v^([[:alnum:]_@(),| ]+\ssubclass:\s*\u|Protocol\s+define:|declare\s+native:|(internal\s+)?type\s+\u\w*\s*\=)]]
)
local STANDALONE_METHOD = vim.regex([[\v^\u\w*(\s+class)?\s*\>\>.*\=\>]])
local CONTINUATION = vim.regex([[\v^(\h\w*:[:=]@!|;|\|\>|[-+*/%<>=]+\s)]])
local UNFINISHED = vim.regex([[\v(^|\s)(\h\w*:|:\=|\|\>|-\>|[-+*/%]+)$]])

local function is_method_header(code)
  local header = code:gsub('#%b{}', 'T'):match('^(.-)=>')
  return header ~= nil and header:find('^[^#$%d"]') ~= nil and not header:find('[%[{]')
end

local function is_unfinished(code)
  return UNFINISHED:match_str(code) ~= nil
end

--- What a line that is outside every bracket begins, if anything.
local function beginning(code)
  if STANDALONE_METHOD:match_str(code) then
    return 'standalone'
  elseif DEFINITION:match_str(code) then
    return 'definition'
  elseif SLOT_OR_CLAUSE:match_str(code) then
    return 'slot'
  elseif is_method_header(code) then
    return 'method'
  end
end

--- The brackets that are open after `lines`, with the indents of their lines, and what came last.
local function survey(lines, first)
  local state = { open = {}, code = '' }
  for index, line in ipairs(lines) do
    local began = #state.open == 0 and not line.starts_in_text and beginning(line.code)
    state.member = began or state.member
    local indent = vim.fn.indent(first + index - 1)
    for bracket in line.code:gmatch('[][(){}]') do
      if bracket:find('[[({]') then
        table.insert(state.open, { bracket = bracket, indent = indent })
      else
        -- What `] ifFalse: [` opens belongs with the line that opened the first block.
        local opener = table.remove(state.open)
        indent = math.min(indent, opener and opener.indent or indent)
      end
    end
    if line.code ~= '' then
      state.code, state.began = line.code, began
    end
  end
  return state
end

--- Where a statement starts in the member that `state` ends in, in steps.
local function steps_in_member(state)
  return ({ definition = 1, slot = 1, method = 2, standalone = 1 })[state.member] or 0
end

local function ends_member(state)
  return state.member == 'method' and state.began and not state.code:find('=>$')
end

local function next_code_line(lnum)
  local following = vim.fn.nextnonblank(lnum + 1)
  while following > 0 and vim.fn.getline(following):find('^%s*[/@]') do
    following = vim.fn.nextnonblank(following + 1)
  end
  return following > 0 and code_lines.read(following, following)[1].code or ''
end

local function steps_outside_brackets(lnum, line, state)
  local is_annotation = line.text:find('^%s*//') or line.code:find('^@expect')
  local began = beginning(is_annotation and next_code_line(lnum) or line.code)
  local is_blank = not line.text:find('%S')
  local after_gap = not vim.fn.getline(lnum - 1):find('%S')
  if began == 'definition' or began == 'standalone' then
    return 0
  elseif began or line.text:find('^%s*///') then
    return state.member and 1 or 0
  elseif state.member == 'definition' then
    return 1
  elseif line.text:find('^//') then
    return 0
  elseif CONTINUATION:match_str(line.code) or is_unfinished(state.code) then
    return steps_in_member(state) + (state.began == 'method' and 0 or 1)
  elseif is_blank and (after_gap or ends_member(state)) then
    return math.min(steps_in_member(state), 1)
  end
  return steps_in_member(state)
end

--- The nearest method above that stands where a method should. Nothing before it matters.
local function survey_start(lnum, step)
  for above = lnum - 1, 1, -1 do
    local indent, code = vim.fn.getline(above):match('^( *)(%l.*)')
    if indent and #indent == step and is_method_header(code) then
      return above
    end
  end
  return 1
end

function M.of_line(lnum)
  local step = vim.fn.shiftwidth()
  local first = survey_start(lnum, step)
  local lines = code_lines.read(first, lnum)
  local line = table.remove(lines)
  if line.starts_in_text then
    return KEEP
  end
  local state = survey(lines, first)
  local opener = state.open[#state.open]
  if not opener then
    return steps_outside_brackets(lnum, line, state) * step
  elseif line.code:find('^[])}]') then
    return opener.indent
  end
  local continues = CONTINUATION:match_str(line.code) or is_unfinished(state.code)
  return opener.indent + ((continues and opener.bracket == '[') and 2 or 1) * step
end

return M
