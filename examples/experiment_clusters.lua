-- The experiments of Liu and Siegwart: the NIC and CEF sweeps, then adapted k-means against plain
-- k-means and spectral clustering at the K that the sweep chose.
-- lua5.4 examples/experiment_clusters.lua [PLOT.svg [CLOUD]]
local pc = require "planecut"

local room = arg[2] and assert(pc.cloud.read(arg[2])) or pc.simulate.cloud(pc.scenes.hallway())
local sweep = room:vote():drop_strays():sample({ count = 2588 }):sweep()
print(" K  median NIC  median CEF")
for k, run in ipairs(sweep.runs) do
  print(("%2d  %10.3f  %10.4f%s"):format(k, run.median.nic, run.median.cef, k == sweep.k and "  chosen" or ""))
end
assert(not arg[1] or pc.draw(arg[1], sweep))

local inputs, chosen_k = {}, {}
for seed = 1, 3 do
  for _, kind in ipairs { "hallway", "obstacles" } do
    local cloud, truth = pc.simulate.cloud(pc.scenes[kind] { seed = seed }, { count = 6000, seed = seed, strays = 0 })
    local voted = cloud:vote()
    inputs[#inputs + 1], chosen_k[voted] = { data = voted, truth = truth }, pc.clusters(cloud).k
  end
end

local pipelines = {}
for _, name in ipairs { "adapted_kmeans", "kmeans", "spectral" } do
  pipelines[name] = function(cloud)
    return pc.baselines[name](cloud, { k = chosen_k[cloud] })
  end
end
local report = pc.experiment {
  inputs = inputs,
  pipelines = pipelines,
  measure = function(result, input)
    local cloud, labels = input.data, result.labels
    return { nic = cloud:nic(labels), cef = cloud:cef(labels), ari = pc.metrics.ari(input.truth, labels) }
  end,
}
print(report:table { columns = { "nic", "cef", "ari", "ms" } })
