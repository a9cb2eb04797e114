-- Liu and Siegwart's method, literally, on an indoor scan. pc.clusters departs from it at every step.
local pc = require "planecut"

local cloud, truth = pc.simulate.cloud(pc.scenes.hallway(), { count = 20000, strays = 0 })

local sample = cloud:sample { method = "density", count = 2500 }
local voted = sample:vote { method = "ball" }
local sweep = voted:sweep {
  signed = true, -- eq. 8
  offset = 0, -- eq. 6 has no such term
  start = "random",
  restarts = 20,
  k_max = 10,
  rule = "valley", -- of the differences of the median NIC
}
local labels = cloud:carry(sweep.labels, sample)

print(("K = %d, adjusted Rand index %.2f"):format(sweep.k, pc.metrics.ari(truth, labels)))
