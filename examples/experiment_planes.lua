-- The experiments of Hegde, Ye and Anderson: ENC against MSD and USF on their three kinds of scene.
-- lua5.4 examples/experiment_planes.lua [SHEET.png [FOLDER]]
local pc = require "planecut"

local inputs = {}
for seed = 1, 5 do
  for _, kind in ipairs { "hallway", "stairway", "obstacles" } do
    local depth, truth = pc.simulate.image(pc.scenes[kind] { seed = seed }, { sensor = "tof", seed = seed })
    inputs[#inputs + 1] = { name = kind .. " " .. seed, data = depth, truth = truth }
  end
end

local report = pc.experiment {
  inputs = arg[2] or inputs,
  pipelines = {
    ENC = pc.baselines.enc,
    MSD = pc.baselines.msd,
    USF = { pc.baselines.usf, radius = 3, distance = 0.03 },
    planecut = pc.planes,
  },
  pictures = 3,
  -- The computational reduction factor: pairs of pixels over pairs of superpixels.
  measure = function(result)
    local pixels, nodes = #result.labels, result.superpixels and #result.superpixels:counts()
    return { superpixels = nodes, crf = nodes and pixels * (pixels - 1) / (nodes * (nodes - 1)) }
  end,
}
print(report:table { columns = { "sqi", "f1", "superpixels", "crf", "ms" } })
assert(not arg[1] or report:write(arg[1]))
