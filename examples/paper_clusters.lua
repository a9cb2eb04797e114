-- Liu and Siegwart's order, literally: sample by density, vote, then sweep with their distance.
-- pc.clusters votes first, which gives better normals.
local pc = require "planecut"

local cloud, truth = pc.scenes.patches { k = 4, count = 8000 }

local sample = cloud:sample { method = "density", count = 2500 }
local voted = sample:vote { method = "ball" }
local sweep = voted:sweep { k_max = 10, restarts = 20, offset = 0 }
local labels = cloud:carry(sweep.labels, sample)

print(("K = %d, adjusted Rand index %.2f"):format(sweep.k, pc.metrics.ari(truth, labels)))
