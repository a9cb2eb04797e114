-- The state of pc.planes: how it starts, how it holds its graph, and how it becomes a result.
local options = require "planecut.base.options"
local result_of = require "planecut.result"

local shared = {}

---A cloud that is one view of a sensor is segmented as a range image, whose noise is better known.
---@param data planecut.Image|planecut.Cloud
---@return table
function shared.start(data)
  if options.kind(data) == "Image" then return { source = data } end
  local usable = data:usable() -- a survey's withheld points get no plane
  local organized = usable:image()
  if organized then return { source = organized, cloud = data } end
  local image, pixels = usable:project()
  return { source = image or usable, cloud = data, pixels = image and pixels }
end

---@param state planecut.State
---@return boolean
function shared.is_frame(state)
  return options.kind(state.cells) == "Image"
end

---The graph of the state's labels. Rough regions are in it too: the two decisions judge them.
---@param state planecut.State
---@param bridges? boolean
---@return planecut.Graph
function shared.graph_of(state, bridges)
  local how = { max_sigmas = math.huge, bridges = bridges, model = state.options.model }
  return state.graph or state.cells:graph(state.labels, how)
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
