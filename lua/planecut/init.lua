local core = require "planecut.core"
local pc = {labels=core.labels, graph=core.graph, clock=core.clock, threads=core.threads, instruction_set=core.instruction_set, image={}}
pc.planes = require "planecut.planes"
function pc.image.read(p,o)
  if not o then return core.image.read(p) end
  local j=require"dkjson".decode(io.open(o.camera):read"a")
  return core.image.read(p,{camera={fx=j.fx,fy=j.fy,cx=j.cx,cy=j.cy},depth_scale=j.depth_scale})
end
pc.image.from_points=core.image.from_points
return pc
