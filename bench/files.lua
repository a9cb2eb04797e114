-- Reading a million points, beside Open3D.
local pc = require "planecut"
local tools = require "bench.tools"

local scan = pc.simulate.cloud(pc.scenes.obstacles(), { count = 1000000 })
local cloud = pc.cloud.new(scan:pack(nil, "f32"), { type = "f32" })

local row = tools.table("A million points", "Write, ms", "Read, ms", "Open3D reads, ms", "Ratio")
for _, kind in ipairs { "pcd binary", "pcd binary_compressed", "ply binary", "pcd ascii", "ply ascii", "xyz" } do
  local extension, encoding = kind:match "(%S+) ?(.*)"
  local path = tools.scratch("million." .. extension)
  local write = tools.median(function()
    assert(cloud:write(path, { encoding = encoding ~= "" and encoding or nil }))
  end)
  local ours = tools.median(function()
    assert(pc.cloud.read(path))
    collectgarbage() -- as Python frees each cloud at once
  end)
  local theirs = tools.peer("python", "load", path)
  row(kind, write, ours, theirs, theirs / ours)
  os.remove(path)
end
