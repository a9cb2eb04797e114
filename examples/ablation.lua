-- What each stage of pc.planes is worth: the pipeline with one of them left out, or made simpler.
-- lua5.4 examples/ablation.lua [FOLDER...]
local pc = require "planecut"

local planes = pc.pipeline "planes"
local pipelines = {
  ["all stages"] = planes,
  ["no mean shift"] = planes:replace("superpixels", function(state)
    state.labels = state.features:meanshift { radius = 0, join = 0.8 } -- only the fill is left
  end),
  ["merges for cuts"] = { planes, method = "msd" },
}
for _, name in ipairs { "merge", "ncut", "refine", "join", "classify" } do
  pipelines["no " .. name] = planes:without(name)
end

local inputs = { table.unpack(arg) }
for _, kind in ipairs(#arg == 0 and { "hallway", "stairway", "obstacles", "desk" } or {}) do
  for _, sensor in ipairs { "tof", "kinect", "stereo" } do
    local depth, truth = pc.simulate.image(pc.scenes[kind](), { sensor = sensor, warp = 0.004 })
    inputs[#inputs + 1] = { data = depth, truth = truth }
  end
end

local report = pc.experiment { inputs = inputs, pipelines = pipelines, pictures = 0 }
print(report:table { columns = { "f1", "coverage", "curved", "ms" } })
