-- The outcome of an experiment, as tables and as a contact sheet.
local core = require "planecut.core"
local hoover = require "planecut.study.hoover"
local options = require "planecut.base.options"
local pictures = require "planecut.pictures"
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
---@return table<string, number>
local function mean_scores(cells)
  local sums, counts, means = {}, {}, {}
  for _, cell in ipairs(cells) do
    for score, value in pairs(cell.scores) do
      if type(value) == "number" then
        sums[score] = (sums[score] or 0) + (score == "sqi" and math.abs(value) or value)
        counts[score] = (counts[score] or 0) + 1
        means[score] = sums[score] / counts[score]
      end
    end
    if cell.error then means.failed = (means.failed or 0) + 1 end
  end
  return means.regions and hoover.add_rates(means) or means
end

---@param cells planecut.Cell[]
---@return planecut.Cell[] summary one for each variant
local function summarize(cells)
  local summary, by_variant = {}, {}
  for _, cell in ipairs(cells) do
    if not by_variant[cell.variant] then
      summary[#summary + 1] = { input = "all", variant = cell.variant }
      by_variant[cell.variant] = {}
    end
    table.insert(by_variant[cell.variant], cell)
  end
  for _, row in ipairs(summary) do
    row.scores = mean_scores(by_variant[row.variant])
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

---@param cells planecut.Cell[]
---@param column string
---@return boolean
local function any_has(cells, column)
  for _, cell in ipairs(cells) do
    if cell.scores[column] ~= nil or column == "failed" and cell.error then return true end
  end
  return false
end

---The header and the rows. Of the default columns, those that no row has are left out.
---@param cells planecut.Cell[]
---@param chosen table
---@param escape fun(value: string): string
---@return string[][] rows
---@return integer names how many columns are text
local function tabulate(cells, chosen, escape)
  local columns = chosen.each and { "input", "variant" } or { "variant" }
  local names = #columns
  for _, column in ipairs(chosen.columns or COLUMNS) do
    if chosen.columns or any_has(cells, column) then columns[#columns + 1] = column end
  end
  if any_has(cells, "failed") then columns[#columns + 1] = "failed" end
  local rows = { {} }
  for c, column in ipairs(columns) do
    rows[1][c] = escape(column)
    for r, cell in ipairs(cells) do
      local words = c <= names and cell[column] or column == "failed" and cell.error
      rows[r + 1] = rows[r + 1] or {}
      rows[r + 1][c] = words and escape(words) or show(cell.scores[column])
    end
  end
  return rows, names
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

---A row for each input that has pictures, and a column for each variant.
---@param report planecut.Report
---@return planecut.Image?
local function contact_sheet(report)
  local last = #report.cells
  while last > 0 and not report.cells[last].picture do
    last = last - 1
  end
  if last == 0 then return nil end
  local items = {}
  for k = 1, last do
    local cell = report.cells[k]
    items[k] = cell.picture or { core.compose(4, 3, {}), title = "failed: " .. cell.variant }
  end
  local size = math.max(report.cells[last].picture:size())
  return pictures.sheet(items, { columns = #report.summary > 1 and #report.summary or nil, size = size })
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
  local sheet = contact_sheet(self)
  if not sheet then return nil, path .. ": no cell has a picture" end
  return sheet:write(path)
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
