-- Short ways to put one question to the region graph of some labels.
local options = require "planecut.base.options"

local regions = {}

---The labels without the regions that are no planes.
---@param data planecut.Image|planecut.Cloud
---@param labels planecut.Labels
---@param given? { max_turn?: number, flatness?: number }
---@return planecut.Labels
function regions.drop_curved(data, labels, given)
  local kind = options.kind(data)
  options.expect(kind == "Image" or kind == "Cloud", "drop_curved", 1, "range image or cloud", data)
  local planes = data:graph(labels, { max_sigmas = math.huge }):classify(given)
  return labels:relabel(planes)
end

---@param edge { hidden?: number, cost: number }
---@return number
local function bridges_only(_, _, edge)
  return edge.hidden and edge.cost or math.huge
end

---The labels with the pieces of a surface joined where only things in front of it lie between them.
---@param depth planecut.Image
---@param labels planecut.Labels
---@param given? table
---@return planecut.Labels
function regions.bridge(depth, labels, given)
  options.expect(options.kind(depth) == "Image", "bridge", 1, "range image", depth)
  options.check("bridge", given, {})
  local graph = depth:graph(labels, { max_sigmas = math.huge, bridges = true })
  graph = graph:contract(graph:merge { cost = bridges_only }) -- one plane within the noise
  return graph:labels():relabel(graph:merge { method = "warp", cost = bridges_only })
end

return regions
