-- Lays the server's Markdown out as text of a given width. Left as Markdown, a table would lose its
-- columns to concealed marks, or to 'wrap'.
local M = {}

--- A word and a line are both lists of chunks, as in nvim_echo(): { text, highlight group }.

local GAP = '  '
local VERDICTS = { safe = 'DiagnosticOk', faulty = 'DiagnosticError', ['not checked'] = 'DiagnosticWarn' }

local function width_of(chunks)
  local width = 0
  for _, chunk in ipairs(chunks) do
    width = width + vim.fn.strdisplaywidth(chunk[1])
  end
  return width
end

--- @return string text, string? group, integer length of the markup
local function first_span(markdown)
  local code, strong = markdown:match('^`([^`]+)`'), markdown:match('^%*%*([^*]+)%*%*')
  if code then
    return code, '@markup.raw', #code + 2
  elseif strong then
    return strong, VERDICTS[strong] or '@markup.strong', #strong + 4
  elseif markdown:find('^\\%p') then
    return markdown:sub(2, 2), nil, 2
  end
  local plain = markdown:match('^.[^`*\\]*')
  return plain, nil, #plain
end

local function words_of(markdown, base_group)
  local words = { {} }
  while markdown ~= '' do
    local text, group, length = first_span(markdown)
    for index, part in ipairs(vim.split(text, ' ')) do
      if index > 1 then
        table.insert(words, {})
      end
      table.insert(words[#words], { part, group or base_group })
    end
    markdown = markdown:sub(length + 1)
  end
  return words
end

local function wrapped(words, width)
  local lines, used = {}, math.huge
  for _, word in ipairs(words) do
    local needed = width_of(word)
    if used + 1 + needed > width then
      table.insert(lines, {})
      used = needed
    else
      table.insert(lines[#lines], { ' ' })
      used = used + 1 + needed
    end
    vim.list_extend(lines[#lines], word)
  end
  return lines
end

local function paragraph(markdown, width)
  local heading = markdown:match('^#+ (.*)')
  if heading then
    return wrapped(words_of(heading, markdown:find('^###') and '@markup.strong' or 'Title'), width)
  end
  local bullet = markdown:match('^ *%- ') or ''
  local lines = wrapped(words_of(markdown:sub(#bullet + 1)), width - #bullet)
  for index, line in ipairs(lines) do
    table.insert(line, 1, { index == 1 and bullet or (' '):rep(#bullet) })
  end
  return lines
end

local function cells_of(row, group)
  return vim.tbl_map(function(cell)
    return words_of((vim.trim(cell):gsub('\\|', '|')), group)
  end, vim.split(row:sub(3, -3), ' | ', { plain = true }))
end

--- The widest column gives way first. No word is broken, so the table may stay too wide.
local function column_widths(rows, width)
  local widths, least = {}, {}
  local excess = -width - #GAP
  for column = 1, #rows[1] do
    widths[column], least[column] = 0, 0
    for _, cells in ipairs(rows) do
      widths[column] = math.max(widths[column], width_of(wrapped(cells[column], 2 ^ 31)[1]))
      least[column] = math.max(least[column], unpack(vim.tbl_map(width_of, cells[column])))
    end
    excess = excess + widths[column] + #GAP
  end
  for _ = 1, excess do
    local widest
    for column, current in ipairs(widths) do
      if current > least[column] and current > (widths[widest] or 0) then
        widest = column
      end
    end
    if widest then
      widths[widest] = widths[widest] - 1
    end
  end
  return widths
end

local function row_lines(cells, widths)
  local lines, start = {}, 0
  for column, cell in ipairs(cells) do
    for index, part in ipairs(wrapped(cell, widths[column])) do
      local line = lines[index] or {}
      if width_of(part) > 0 then
        table.insert(line, { (' '):rep(start - width_of(line)) })
      end
      lines[index] = vim.list_extend(line, part)
    end
    start = start + widths[column] + #GAP
  end
  return lines
end

local function table_lines(markdown_rows, width)
  local rows = { cells_of(markdown_rows[1], '@markup.strong') }
  for index = 3, #markdown_rows do
    table.insert(rows, cells_of(markdown_rows[index]))
  end
  local widths = column_widths(rows, width)
  local rules = vim.tbl_map(function(each)
    return ('─'):rep(each)
  end, widths)
  local lines = row_lines(rows[1], widths)
  table.insert(lines, { { table.concat(rules, GAP), 'NonText' } })
  for index = 2, #rows do
    vim.list_extend(lines, row_lines(rows[index], widths))
  end
  return lines
end

--- @return table[] lines, each a list of chunks
function M.lines(markdown, width)
  local lines, rows, fence = {}, {}, nil
  for _, line in ipairs(vim.split(vim.trim(markdown) .. '\n', '\n')) do
    if #rows > 0 and not line:find('^| ') then
      vim.list_extend(lines, table_lines(rows, width))
      rows = {}
    end
    if line == fence then
      fence = nil
    elseif fence then
      table.insert(lines, { { GAP .. line, line:find('^%s*//') and 'Comment' or '@markup.raw' } })
    elseif line:find('^```') then
      fence = line:match('^`+')
    elseif line:find('^| ') then
      table.insert(rows, line)
    else
      vim.list_extend(lines, paragraph(line, width))
    end
  end
  table.remove(lines) -- the empty one that was added to end a table
  return lines
end

return M
