-- The outcome of an experiment, as tables and as a contact sheet.
local core = require "planecut.core"
local options = require "planecut.base.options"
local pictures = require "planecut.pictures"
local rates = require "planecut.study.rates"
local text = require "planecut.base.text"

---@class planecut.Report
---@field cells planecut.Cell[] by input, then variant
---@field summary planecut.Cell[] for each variant, over all inputs
---@field failures planecut.Cell[]
local Report = {}

local names_rule = options.rule("a list of names", function(names)
  local valid = type(names) == "table"
  for key, name in pairs(valid and names or {}) do
    valid = valid and math.type(key) == "integer" and type(name) == "string"
  end
  return valid
end)

local RULES = { columns = names_rule, each = options.boolean, format = options.one_of("text", "markdown", "csv") }
local COLUMNS = { "f1", "recall", "precision", "coverage", "curved", "table_iou", "sqi", "planes", "ms" }
local FORMATS = { md = "markdown", csv = "csv", txt = "text" }

---Means over the inputs. Rates come from the pooled counts, so that every region counts alike.
---SQI counts by its size, so that too many planes here do not make up for too few there.
---@param cells planecut.Cell[]
---@return planecut.Cell[]
local function summarize(cells)
  local summary, sums, counts = {}, {}, {}
  for _, cell in ipairs(cells) do
    local name = cell.variant
    if not sums[name] then
      summary[#summary + 1], sums[name], counts[name] = { input = "all", variant = name, scores = {} }, {}, {}
    end
    for score, value in pairs(cell.scores) do
      if type(value) == "number" then
        sums[name][score] = (sums[name][score] or 0) + (score == "sqi" and math.abs(value) or value)
        counts[name][score] = (counts[name][score] or 0) + 1
      end
    end
    sums[name].failed = cell.error and (sums[name].failed or 0) + 1 or sums[name].failed
  end
  for _, row in ipairs(summary) do
    for score, sum in pairs(sums[row.variant]) do
      row.scores[score] = counts[row.variant][score] and sum / counts[row.variant][score] or sum
    end
    if row.scores.regions then rates.add_to(row.scores) end
  end
  return summary
end

---@param value any
---@return string
local function show(value)
  if type(value) ~= "number" then return "" end
  local size = math.abs(value)
  local rounded = size < 10 and "%.3f" or size < 1000 and "%.1f" or "%.0f"
  return text.number(math.type(value) == "integer" and "%d" or rounded, value)
end

---The header and the rows. Of the default columns, those that no row has are left out.
---@param cells planecut.Cell[]
---@param chosen table
---@param escape fun(value: string): string
---@return string[][] rows
---@return integer names how many columns are text
local function tabulate(cells, chosen, escape)
  local names = chosen.each and { "input", "variant" } or { "variant" }
  local wanted = { table.unpack(chosen.columns or COLUMNS) }
  wanted[#wanted + 1] = "failed"
  local header = table.move(names, 1, #names, 1, {})
  for _, column in ipairs(wanted) do
    local used = chosen.columns ~= nil and column ~= "failed"
    for _, cell in ipairs(cells) do
      used = used or cell.scores[column] ~= nil or column == "failed" and cell.error ~= nil
    end
    header[#header + 1] = used and column or nil
  end
  local rows = { {} }
  for r, cell in ipairs(cells) do
    rows[r + 1] = {}
    for c, column in ipairs(header) do
      local words = c <= #names and cell[column] or column == "failed" and cell.error
      rows[1][c], rows[r + 1][c] = escape(column), words and escape(words) or show(cell.scores[column])
    end
  end
  return rows, #names
end

---@param rows string[][]
---@param before string
---@param between string
---@param after string
---@return string
local function join(rows, before, between, after)
  local lines = {}
  for r, row in ipairs(rows) do
    lines[r] = before .. table.concat(row, between) .. after .. "\n"
  end
  return table.concat(lines)
end

---The scores of each variant or, with `each`, of each cell.
---@param given? { format?: "text"|"markdown"|"csv", columns?: string[], each?: boolean }
---@return string
function Report:table(given)
  options.expect(options.kind(self) == "Report", "table", 1, "report", self)
  local chosen = options.check("table", given, RULES)
  local escape = text[chosen.format] or text.printable
  local rows, names = tabulate(chosen.each and self.cells or self.summary, chosen, escape)
  if chosen.format == "csv" then
    return join(rows, "", ",", "")
  elseif chosen.format == "markdown" then
    table.insert(rows, 2, {})
    for c = 1, #rows[1] do
      rows[2][c] = c <= names and "---" or "--:"
    end
    return join(rows, "| ", " | ", " |")
  end
  local failures = {}
  for k, cell in ipairs(chosen.each and {} or self.failures) do
    failures[k] = text.printable(("failed: %s on %s: %s"):format(cell.variant, cell.input, cell.error)) .. "\n"
  end
  return text.columns(rows, names) .. table.concat(failures)
end

---By extension: a table as .txt, .md or .csv, or the contact sheet as .png.
---@param path string
---@param given? { columns?: string[], each?: boolean }
---@return true? written
---@return string? message
function Report:write(path, given)
  options.expect(options.kind(self) == "Report", "write", 1, "report", self)
  options.expect(type(path) == "string", "write", 2, "string", path)
  local chosen = options.check("write", given, { columns = RULES.columns, each = RULES.each })
  local extension = path:lower():match("%.(%w+)$")
  if FORMATS[extension] then
    chosen.format = FORMATS[extension]
    return core.write_text(path, self:table(chosen))
  elseif extension ~= "png" then
    return nil, path .. ": a report is written as .txt, .md, .csv or .png"
  end
  options.expect(next(chosen) == nil, "write", 3, "for a contact sheet, no option", given)
  local items, last, size = {}, 0, 0
  for k, cell in ipairs(self.cells) do
    last, size = cell.picture and k or last, cell.picture and math.max(cell.picture:size()) or size
  end
  for k = 1, last do
    items[k] = self.cells[k].picture or { core.compose(4, 3, {}), title = "failed: " .. self.cells[k].variant }
  end
  if last == 0 then return nil, path .. ": no cell has a picture" end
  return pictures.sheet(items, { columns = #self.summary > 1 and #self.summary or nil, size = size }):write(path)
end

local REPORT = {
  __index = Report,
  __name = "planecut.Report",
  __tostring = function(report)
    return (report:table():gsub("\n$", ""))
  end,
}

---@param cells planecut.Cell[]
---@return planecut.Report
return function(cells)
  local failures = {}
  for _, cell in ipairs(cells) do
    failures[#failures + 1] = cell.error and cell or nil
  end
  return setmetatable({ cells = cells, summary = summarize(cells), failures = failures }, REPORT)
end
