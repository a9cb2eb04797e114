-- Runs pipelines over a grid of options and a list of inputs, and scores them.
local core = require "planecut.core"
local dataset = require "planecut.study.dataset"
local hoover = require "planecut.study.hoover"
local metrics = require "planecut.study.metrics"
local options = require "planecut.base.options"
local pictures = require "planecut.pictures"
local progress = require "planecut.study.progress"
local report = require "planecut.study.report"

local RULES = {
  inputs = options.any,
  pipelines = options.table,
  grid = options.table,
  tolerance = hoover.RULES.tolerance,
  min_size = hoover.RULES.min_size,
  measure = options.callback,
  progress = options.callback,
  pictures = options.integer(0, 32),
}
local PICTURED = 6 -- inputs, by default
local THUMBNAIL = 320

---One pipeline with one set of options, on one input.
---@class planecut.Cell
---@field input string
---@field variant string
---@field scores table<string, number>
---@field error? string
---@field picture? planecut.Image

---@param set table
---@return string[]
local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    options.expect(type(key) == "string", "experiment", 1, "names as the keys of 'pipelines' and 'grid'", key, 2)
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param set table
---@return table
local function copy(set)
  local duplicate = {}
  for key, value in pairs(set) do
    duplicate[key] = value
  end
  return duplicate
end

---@param value any
---@return boolean
local function is_callable(value)
  local metatable = getmetatable(value)
  return type(value) == "function" or type(metatable) == "table" and metatable.__call ~= nil
end

---Every combination of a grid's values.
---@param grid table<string, any>
---@return { options: table, name: string }[]
local function combinations(grid)
  local all = { { options = {}, name = "" } }
  for _, key in ipairs(sorted_keys(grid)) do
    local longer, values = {}, type(grid[key]) == "table" and grid[key] or { grid[key] }
    options.expect(#values > 0, "experiment", 1, ("a value or a list of values for '%s'"):format(key), values, 2)
    for _, before in ipairs(all) do
      for index, value in ipairs(values) do
        local shown = type(value) == "table" and "#" .. index or value
        local suffix = #values > 1 and (" %s=%s"):format(key, shown) or ""
        longer[#longer + 1] = { options = copy(before.options), name = before.name .. suffix }
        longer[#longer].options[key] = value
      end
    end
    all = longer
  end
  return all
end

---An entry is a pipeline, or a table of one and a grid of its own.
---@param chosen table
---@return { name: string, run: function, options: table }[]
local function variants_of(chosen)
  local variants = {}
  for _, name in ipairs(sorted_keys(chosen.pipelines)) do
    local entry, grid = chosen.pipelines[name], copy(chosen.grid or {})
    entry = type(entry) == "table" and not is_callable(entry) and entry or { entry }
    options.expect(is_callable(entry[1]), "experiment", 1, "functions or pipelines as 'pipelines'", entry[1], 1)
    for key, values in pairs(entry) do
      if key ~= 1 then grid[key] = values end
    end
    for _, combination in ipairs(combinations(grid)) do
      variants[#variants + 1] = { name = name .. combination.name, run = entry[1], options = combination.options }
    end
  end
  return variants
end

---Raises at the caller's caller if there are options for scoring, and nothing to score against.
---@param inputs (string|planecut.Input)[]
---@param chosen table
local function expect_truth(inputs, chosen)
  local needed_by = chosen.tolerance and "tolerance" or chosen.min_size and "min_size"
  for _, input in ipairs(inputs) do
    if not needed_by or dataset.has_truth(input) then return end
  end
  if needed_by then error(("bad options to 'experiment' ('%s' needs an input with a truth)"):format(needed_by), 3) end
end

---@param input planecut.Input
---@param result any a result, a table with `labels`, or labels
---@param labels planecut.Labels
---@param chosen table
---@return table<string, number>
local function score(input, result, labels, chosen)
  local scores = {}
  if input.truth then
    scores = metrics.hoover(input.truth, labels, { tolerance = chosen.tolerance, min_size = chosen.min_size })
    local sqi = metrics.sqi(input.truth, labels)
    if sqi < math.huge then scores.sqi = sqi end -- a truth without a plane has none
  end
  if input.truth and options.kind(result) == "Result" then
    local errors = metrics.plane_errors(input.truth, result, { tolerance = chosen.tolerance })
    scores.angle = errors.angle
    scores.offset = errors.offset
  end
  if input.objects then scores.table_iou = metrics.table_iou(input.objects, labels) end
  scores.planes = #labels:counts()
  for name, value in pairs(chosen.measure and chosen.measure(result, input) or {}) do
    scores[name] = value
  end
  return scores
end

---@param cell planecut.Cell
---@param input planecut.Input
---@param variant table
---@param chosen table
---@param pictured boolean
local function fill(cell, input, variant, chosen, pictured)
  local start = core.clock()
  local result = variant.run(input.data, copy(variant.options), input)
  local seconds = core.clock() - start
  local labels = type(result) == "table" and result.labels or result
  assert(options.kind(labels) == "Labels", "the pipeline returned neither a result nor labels")
  cell.scores = score(input, result, labels, chosen)
  cell.scores.ms = 1000 * seconds
  local look = { labels = labels, size = THUMBNAIL, title = cell.input .. ": " .. cell.variant }
  cell.picture = pictured and pictures.picture(input.data, look) or nil
end

---@param ... any
---@return string? problem
local function problem_in(...)
  local ran, problem = options.unless_interrupted(pcall(...))
  return not ran and tostring(problem) or nil
end

---@param source string|planecut.Input
---@return planecut.Input input with only its name if it cannot be read
---@return string? problem
local function open(source)
  if type(source) ~= "string" then return source end
  local ran, outcome = options.unless_interrupted(pcall(dataset.load, source))
  if ran then return outcome end
  return { name = source }, (tostring(outcome):gsub("^.-dataset%.lua:%d+: ", ""))
end

---@param given table
---@return planecut.Report
return function(given)
  local chosen = options.check("experiment", given, RULES)
  options.expect(chosen.inputs and chosen.pipelines, "experiment", 1, "the options 'inputs' and 'pipelines'", given)
  local inputs = dataset.expand(chosen.inputs)
  local variants = variants_of(chosen)
  local cells = {}
  expect_truth(inputs, chosen)
  ---@type fun(done: integer, total: integer)
  local show = chosen.progress or progress(#inputs * #variants)
  for index, source in ipairs(inputs) do
    local input, unread = open(source)
    for _, variant in ipairs(variants) do
      local cell = { input = tostring(input.name or index), variant = variant.name, scores = {} }
      cell.error = unread or problem_in(fill, cell, input, variant, chosen, index <= (chosen.pictures or PICTURED))
      cells[#cells + 1] = cell
      show(#cells, #inputs * #variants)
    end
  end
  return report(cells)
end
