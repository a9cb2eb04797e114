-- The state of pc.planes: how it starts, how it holds its graph, and how it becomes a result.
local options = require "planecut.base.options"
local result_of = require "planecut.result"

local shared = {}

---What the labels belong to: the cells, until they have been carried.
---@param state planecut.State
---@return planecut.Image|planecut.Cloud
local function labelled(state)
  if not state.labels then error("no stage has set state.labels, as 'superpixels' does", 0) end
  return #state.labels == #state.source and #state.labels ~= #state.cells and state.source or state.cells
end

---The graph of the state's labels. Rough regions are in it too: the two decisions judge them.
---@param state planecut.State
---@param bridges? boolean
---@return planecut.Graph
function shared.new_graph(state, bridges)
  local how = { max_sigmas = math.huge, bridges = bridges, model = state.options.model }
  return labelled(state):graph(state.labels, how)
end

---@param state planecut.State
---@param bridges? boolean if it has to be made
---@return planecut.Graph
function shared.graph_of(state, bridges)
  return rawget(state, "graph") or shared.new_graph(state, bridges)
end

---Until a stage sets them, the features are the cells, and the graph is made for whoever reads it.
---@param fields table
---@return table
local function new_state(fields)
  local made = {}
  local function default(state, key)
    if key == "features" then return state.cells end
    if key ~= "graph" or not state.labels then return nil end
    if made.labels ~= state.labels or made.cells ~= state.cells then
      made = { labels = state.labels, cells = state.cells, graph = shared.new_graph(state) }
    end
    return made.graph
  end
  return setmetatable(fields, { __index = default })
end

---A cloud that is one view of a sensor is segmented as a range image, whose noise is better known.
---@param data planecut.Image|planecut.Cloud
---@return table
function shared.start(data)
  if options.kind(data) == "Image" then return new_state { source = data } end
  local usable = data:usable() -- a survey's withheld points get no plane
  local organized = usable:image()
  if organized then return new_state { source = organized, cloud = data } end
  local image, pixels = usable:project()
  return new_state { source = image or usable, cloud = data, pixels = image and pixels }
end

---@param state planecut.State
---@return boolean
function shared.is_frame(state)
  return options.kind(state.cells) == "Image"
end

---@param state planecut.State
---@return planecut.Result
local function fit_planes(state)
  local result = state.pixels and result_of(state.cloud, state.pixels:relabel(state.labels))
    or result_of(state.source, state.labels)
  for node, label in ipairs(state.confidence and state.carried and state.carried:values() or {}) do
    if result.planes[label] then result.planes[label].confidence = state.confidence[node] end
  end
  return result
end

---Cells are smoother than the data, so only now is it sure which planes keep to the user's flatness.
---@param state planecut.State
---@param result planecut.Result
---@return planecut.Result
local function within_flatness(state, result)
  local map, kept = {}, 0
  for label, plane in ipairs(result.planes) do
    local flat = plane.rms and plane.rms <= state.options.flatness
    kept = kept + (flat and 1 or 0)
    map[label] = flat and kept or 0
  end
  if kept == #map then return result end
  local flat = require("planecut.core").labels.new(map)
  state.labels = state.labels:relabel(flat)
  state.carried = state.carried and state.carried:relabel(flat)
  return fit_planes(state)
end

---@param state planecut.State
function shared.fit(state)
  if #labelled(state) ~= #state.source then error("the labels are still the cells': no stage has carried them", 0) end
  local result = fit_planes(state)
  result = state.options.flatness and within_flatness(state, result) or result
  result.noise = state.cells:noise()
  if state.cloud then
    result:remember("cloud", function()
      return state.cloud -- with its fields
    end)
  end
  state.result = result
end

return shared
