-- The experiments of Liu and Siegwart, in their own forms: the NIC and CEF sweeps, how often the valley
-- shows the true K, and adapted k-means against plain k-means and spectral clustering.
-- lua5.4 examples/experiment_clusters.lua [PLOT.svg [CLOUD]]
local pc = require "planecut"

local SAMPLE = 2588 -- points, as in their indoor scan

local function paper_sweep(cloud, k_max)
  local voted = cloud:sample({ method = "density", count = math.min(SAMPLE, #cloud) }):vote { method = "ball" }
  return voted:sweep { k_max = k_max, signed = true, offset = 0, start = "random", rule = "valley" }
end

local sweep = paper_sweep(arg[2] and assert(pc.cloud.read(arg[2])) or pc.simulate.cloud(pc.scenes.hallway()), 15)
print(" K  median NIC  median CEF")
for k, run in ipairs(sweep.runs) do
  print(("%2d  %10.3f  %10.4f%s"):format(k, run.median.nic, run.median.cef, k == sweep.k and "  chosen" or ""))
end
assert(not arg[1] or pc.draw(arg[1], sweep))

local right, scenes = { valley = 0, clusters = 0 }, 0
for k = 2, 7 do
  for seed = 1, 3 do
    local cloud = pc.scenes.patches { k = k, count = 150 * k, seed = seed }
    right.valley = right.valley + (paper_sweep(cloud, 10).k == k and 1 or 0)
    right.clusters = right.clusters + (pc.clusters(cloud, { k_max = 10 }).k == k and 1 or 0)
    scenes = scenes + 1
  end
end
print(("\nK of %d scenes of patches: valley %d right, pc.clusters %d\n"):format(scenes, right.valley, right.clusters))

local inputs = {}
for seed = 1, 3 do
  for _, kind in ipairs { "hallway", "obstacles" } do
    local cloud, truth = pc.simulate.cloud(pc.scenes[kind] { seed = seed }, { count = 6000, seed = seed, strays = 0 })
    inputs[#inputs + 1] = { data = cloud, truth = truth, voted = cloud:vote { method = "ball" } }
  end
end

local pipelines = { ["pc.clusters"] = pc.clusters }
for _, name in ipairs { "adapted_kmeans", "kmeans", "spectral" } do
  pipelines[name] = function(cloud)
    return pc.baselines[name](cloud, { k = 7, count = SAMPLE }) -- the K of their comparison
  end
end
local report = pc.experiment {
  inputs = inputs,
  pipelines = pipelines,
  pictures = 0,
  measure = function(result, input)
    return {
      nic = input.voted:nic(result.labels, { signed = true }),
      cef = input.voted:cef(result.labels),
      ari = pc.metrics.ari(input.truth, result.labels),
    }
  end,
}
print(report:table { columns = { "planes", "nic", "cef", "ari", "ms" } })
