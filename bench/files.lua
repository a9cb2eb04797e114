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

local survey = scan:transform { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 0 } }
row = tools.table("A survey of a million points", "Read, ms", "Label and write, ms")
for _, extension in ipairs { "las", package.searchpath("planecut.laszip", package.cpath) and "laz" } do
  local path = tools.scratch("million." .. extension)
  assert(survey:write(path))
  local input, labels = assert(pc.cloud.read(path)), pc.planes(survey).labels
  local read = tools.median(function()
    assert(pc.cloud.read(path))
  end)
  local write = tools.median(function()
    assert(input:with("label", labels):write(path))
  end)
  row(extension, read, write)
  os.remove(path)
end
