-- What each stage of pc.planes is worth: the pipeline again, with one thing left out at a time.
-- lua5.4 examples/ablation.lua [FOLDER...]
local pc = require "planecut"

---@param depth planecut.Image
---@param chosen { without: string }
---@return planecut.Labels
local function pipeline(depth, chosen)
  local without, cells = chosen.without, depth:reduce()
  local function merge(segments, method)
    method = method or without:find("best") and "transitive" or "best"
    return segments:relabel(cells:graph(segments, { max_sigmas = 3 }):merge { method = method })
  end
  local segments = cells:eri():meanshift(without == "meanshift" and { radius = 0, join = 0.8 } or nil)
  local graph = cells:graph(segments)
  if without == "cuts and merges" then return depth:refine(segments:relabel(graph:components())) end
  segments = segments:relabel(graph:merge { tolerance = without:find("best") and 0 or 0.3 })
  segments = without:find("cuts") and merge(segments) or segments:relabel(cells:graph(segments):ncut())
  segments = without == "refinement" and merge(segments) or cells:refine(merge(cells:refine(segments)))
  segments = without == "warp" and segments or merge(segments, "warp")
  segments = without == "bridge" and segments or cells:bridge(segments)
  return depth:refine(without == "curvature" and segments or cells:drop_curved(segments))
end

local inputs = { table.unpack(arg) }
for _, kind in ipairs(#arg == 0 and { "hallway", "stairway", "obstacles", "desk" } or {}) do
  for _, sensor in ipairs { "tof", "kinect", "stereo" } do
    local depth, truth = pc.simulate.image(pc.scenes[kind](), { sensor = sensor, warp = 0.004 })
    inputs[#inputs + 1] = { data = depth, truth = truth }
  end
end

local left_out = {
  "nothing",
  "meanshift",
  "cuts",
  "best-first",
  "cuts and best-first",
  "cuts and merges",
  "refinement",
  "warp",
  "bridge",
  "curvature",
}
local pipelines = { planes = { pipeline, without = left_out } }
local report = pc.experiment { inputs = inputs, pipelines = pipelines, pictures = 0 }
print(report:table { columns = { "f1", "coverage", "curved", "ms" } })
