-- Extended normalized cuts (Hegde, Ye and Anderson), for range images and for clouds.
local options = require "planecut.base.options"
local result_of = require "planecut.result"
local stopwatch = require "planecut.base.stopwatch"

local RULES = { method = options.one_of("enc", "msd"), min_size = options.integer(1) }
local ROUGH = { max_sigmas = 3 } -- a whole wall is rougher than a superpixel of it
local SURFACES = { max_scatter = 0.2 } -- foliage gets no normal
local OBVIOUS = { tolerance = 0.3 } -- joins that need no cut to decide them
local WARP = { method = "warp" }

---@param cells planecut.Image|planecut.Cloud
---@param segments planecut.Labels
---@param how? planecut.MergeOptions
---@return planecut.Labels
local function merge(cells, segments, how)
  return segments:relabel(cells:graph(segments, ROUGH):merge(how))
end

---@param data planecut.Image|planecut.Cloud
---@param given? { method?: "enc"|"msd", min_size?: integer }
---@return planecut.Result
return function(data, given)
  local kind = options.kind(data)
  options.expect(kind == "Image" or kind == "Cloud", "planes", 1, "range image or cloud", data)
  local chosen = options.check("planes", given, RULES)
  local size = { min_size = chosen.min_size }
  local lap, times = stopwatch()
  ---@type any
  local source = kind == "Cloud" and data:image() or data -- an organized cloud is a range image

  local cells = lap("reduce", source:reduce(size))
  local segments
  if options.kind(cells) == "Image" then
    segments = lap("meanshift", lap("eri", cells:eri()):meanshift())
  else
    segments = lap("patches", lap("vote", cells:vote(SURFACES)):patches())
  end
  local graph = lap("graph", cells:graph(segments))
  if chosen.method == "msd" then
    segments = lap("merge", segments:relabel(graph:merge()))
  else
    segments = lap("merge", segments:relabel(graph:merge(OBVIOUS)))
    segments = lap("ncut", segments:relabel(cells:graph(segments):ncut()))
  end
  segments = lap("merge", merge(cells, lap("refine", cells:refine(segments))))
  segments = lap("merge", merge(cells, lap("refine", cells:refine(segments)), WARP))
  if options.kind(cells) == "Image" then segments = lap("merge", cells:bridge(segments)) end
  segments = lap("curvature", cells:drop_curved(segments))
  local labels = lap("carry", source:refine(segments, size))

  local result = lap("fit", result_of(source, labels))
  if source ~= data then result:remember("cloud", function()
    return data
  end) end -- keeps its fields
  result.noise, result.times = cells:noise(), times
  return result
end
