-- A job for the host: both pipelines, and a cut that needs ARPACK.
local pc = require "planecut"

local depth = pc.simulate.image(pc.scenes.obstacles(), { width = 96, height = 72 })
local cloud = pc.scenes.patches { k = 2, count = 240 }
local edges = {}
for node = 1, 40 do
  edges[node] = { node, node % 40 + 1, 1 + node % 3 }
end

return function()
  local planes, of_cloud = pc.planes(depth), pc.planes(cloud)
  local clusters = pc.clusters(cloud, { k_max = 3, restarts = 2 })
  local cut = pc.graph.new(40, edges):ncut { segments = 2, solver = "arpack" }
  local outline = planes.planes[1]:outline()
  return ("ok %d %a %a %d %d %s"):format(
    #planes.planes,
    planes.planes[1].d,
    of_cloud.planes[1].d,
    #outline.points,
    clusters.k,
    table.concat(cut:values())
  )
end
