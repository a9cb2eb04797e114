-- Users' text, made safe for each format that we write.
local text = {}

---Valid UTF-8 with no control characters.
---@param value any
---@return string
function text.printable(value)
  local clean = tostring(value):gsub("[%z\1-\31\127]", "\u{FFFD}")
  local whole, place = utf8.len(clean)
  while not whole do
    clean = clean:sub(1, place - 1) .. "\u{FFFD}" .. clean:sub(place + 1)
    whole, place = utf8.len(clean, place)
  end
  return clean
end

---@param value any
---@return string
function text.xml(value)
  return (text.printable(value):gsub('[<>&"]', { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }))
end

---A spreadsheet would run a cell that starts like a formula.
---@param value string
---@return string
function text.csv(value)
  local cell = text.printable(value):gsub("^%s*[=+%-@]", "'%0")
  return cell:find('[,;"]') and '"' .. cell:gsub('"', '""') .. '"' or cell
end

---@param value string
---@return string
function text.markdown(value)
  return (text.printable(value):gsub("[\\|`*_<>%[%]&]", "\\%0"))
end

---As string.format would give it in the C locale.
---@param format string
---@param value number
---@return string
function text.number(format, value)
  return (format:format(value):gsub(",", "."))
end

---Rows of strings as lines, with the first `left` columns flush left and the others flush right.
---@param rows string[][]
---@param left integer
---@return string
function text.columns(rows, left)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for c, cell in ipairs(row) do
      widths[c] = math.max(widths[c] or 0, utf8.len(cell) or #cell)
    end
  end
  for r, row in ipairs(rows) do
    local cells = {}
    for c, cell in ipairs(row) do
      local padding = (" "):rep(widths[c] - (utf8.len(cell) or #cell))
      cells[c] = c <= left and cell .. padding or padding .. cell
    end
    lines[r] = table.concat(cells, "  "):gsub(" +$", "") .. "\n"
  end
  return table.concat(lines)
end

return text
