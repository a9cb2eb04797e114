-- A job for the host: both pipelines, and cuts that need ARPACK.
local pc = require "planecut"

local depth = pc.simulate.image(pc.scenes.obstacles(), { width = 96, height = 72 })
local cloud = pc.scenes.patches { k = 2, count = 240 }

local function ring(count)
  local edges = {}
  for node = 1, count do
    edges[node] = { node, node % count + 1, 1 + node % 3 }
  end
  return pc.graph.new(count, edges)
end
local small, large = ring(40), ring(420)

return function()
  local planes, of_cloud = pc.planes(depth), pc.planes(cloud)
  local clusters = pc.clusters(cloud, { k_max = 3, restarts = 2 })
  local cut = small:ncut { segments = 2, solver = "arpack" }
  local outline = planes.planes[1]:outline()
  return ("ok %d %a %a %d %d %d %s"):format(
    #planes.planes,
    planes.planes[1].d,
    of_cloud.planes[1].d,
    #outline.points,
    clusters.k,
    large:ncut({ threshold = 0.01 }):counts()[1],
    table.concat(cut:values())
  )
end
