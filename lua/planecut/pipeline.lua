-- Pipelines: named stages that work in turn on one plain table, the state.
local clock = require("planecut.core").clock
local options = require "planecut.base.options"

---Seconds by stage name, with `total`. The array part lists the names in order.
---@alias planecut.Times table<string|integer, any>

---@class planecut.State
---@field source any the range image or cloud
---@field options table
---@field cells any what `reduce` makes of the source; until then, the source
---@field owners? planecut.Labels in a cloud, each point's cell
---@field features any
---@field labels planecut.Labels
---@field graph? planecut.Graph of the labels' regions
---@field result? table what the pipeline returns
---@field [string] any

---@alias planecut.Stage fun(state: planecut.State)

---@class planecut.Method
---@field name string
---@field names string[] of its stages, in order
---@field stages table<string, planecut.Stage>
---@field rules table<string, planecut.Rule> of its options
---@field start fun(data: planecut.Image|planecut.Cloud): table the first state

---@class planecut.Pipeline
---@field names string[] its stages, in order
---@field stages table<string, planecut.Stage> by name
---@field run fun(data: planecut.Image|planecut.Cloud, options?: table): any the same as calling it
---@field method planecut.Method what it was made of, for pipelines that extend it
---@overload fun(data: planecut.Image|planecut.Cloud, options?: table): any
local Pipeline = {}

local PIPELINE = {
  __index = Pipeline,
  __name = "planecut.Pipeline",
  __call = function(pipeline, data, given)
    return pipeline.run(data, given)
  end,
  __tostring = function(pipeline)
    return "Pipeline of " .. table.concat(pipeline.names, ", ")
  end,
}

---@param a? planecut.Labels
---@param b? planecut.Labels
---@return boolean
local function same_labels(a, b)
  return a == b or a ~= nil and b ~= nil and #a == #b and a:pack() == b:pack()
end

---A stage may set the labels or the graph, and the other then follows. A graph stays while it describes the labels,
---and the points' owners stay while there are as many cells and points.
---@param stage planecut.Stage
---@param state planecut.State
local function run_stage(stage, state)
  local cells, labels, before = state.cells, state.labels, rawget(state, "graph")
  local owners = state.owners
  stage(state)
  local outdated = owners and state.owners == owners and (#state.cells ~= #cells or #state.source ~= #owners)
  if outdated then state.owners = nil end
  local graph = rawget(state, "graph")
  if not graph then return end
  if graph ~= before then
    if state.labels == labels then state.labels = graph:labels() end
  elseif state.cells ~= cells or not same_labels(state.labels, labels) then
    state.graph = nil
  end
end

---@param method planecut.Method
---@param list { [1]: string, [2]: planecut.Stage }[]
---@return planecut.Pipeline
local function new(method, list)
  local names, stages = {}, {}
  for place, entry in ipairs(list) do
    names[place] = entry[1]
    stages[entry[1]] = entry[2]
  end

  ---@param data planecut.Image|planecut.Cloud
  ---@param given? table
  ---@return any
  local function run(data, given)
    local kind = options.kind(data)
    options.expect(kind == "Image" or kind == "Cloud", method.name, 1, "range image or cloud", data)
    local chosen = options.check(method.name, given, method.rules)
    local times, last = { total = 0 }, clock()
    local state = method.start(data)
    state.options = chosen
    state.cells = state.source
    for place, entry in ipairs(list) do
      run_stage(entry[2], state)
      local now = clock()
      times[place] = entry[1]
      times[entry[1]] = now - last
      times.total = times.total + now - last
      last = now
    end
    local result = state.result or state
    result.times = times
    return result
  end

  return setmetatable({ names = names, stages = stages, run = run, method = method }, PIPELINE)
end

---The pipeline with other stages in the place of a named one.
---@param pipeline planecut.Pipeline
---@param caller string
---@param name string
---@param entries { [1]: string, [2]: planecut.Stage }[]
---@return planecut.Pipeline
local function splice(pipeline, caller, name, entries)
  if not pipeline.stages[name] then
    local known = table.concat(pipeline.names, ", ")
    error(
      ("bad argument #2 to '%s' (no stage is named %s; valid: %s)"):format(caller, options.describe(name), known),
      2
    )
  end
  local list = {}
  for _, each in ipairs(pipeline.names) do
    local added = each == name and entries or { { each, pipeline.stages[each] } }
    table.move(added, 1, #added, #list + 1, list)
  end
  return new(pipeline.method, list)
end

---@param name string
---@param stage planecut.Stage
---@return planecut.Pipeline
function Pipeline:replace(name, stage)
  options.expect(getmetatable(self) == PIPELINE, "replace", 1, "pipeline", self)
  options.expect(type(stage) == "function", "replace", 3, "function", stage)
  return splice(self, "replace", name, { { name, stage } })
end

---@param name string
---@param stage planecut.Stage
---@param own_name? string by default "after_" and the other's name, with a number if that is taken
---@return planecut.Pipeline
function Pipeline:after(name, stage, own_name)
  options.expect(getmetatable(self) == PIPELINE, "after", 1, "pipeline", self)
  options.expect(type(stage) == "function", "after", 3, "function", stage)
  local is_new = type(own_name) == "string" and not self.stages[own_name] and own_name ~= "total"
  options.expect(own_name == nil or is_new, "after", 4, "name that no stage has", own_name)
  local count = 1
  own_name = own_name or ("after_%s"):format(name)
  while self.stages[own_name] do
    count = count + 1
    own_name = ("after_%s_%d"):format(name, count)
  end
  return splice(self, "after", name, { { name, self.stages[name] }, { own_name, stage } })
end

---@param name string
---@return planecut.Pipeline
function Pipeline:without(name)
  options.expect(getmetatable(self) == PIPELINE, "without", 1, "pipeline", self)
  return splice(self, "without", name, {})
end

---@param method planecut.Method
---@return planecut.Pipeline
return function(method)
  local list = {}
  for place, name in ipairs(method.names) do
    list[place] = { name, method.stages[name] }
  end
  return new(method, list)
end
