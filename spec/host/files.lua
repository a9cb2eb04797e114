-- A job for the host: every reader and writer, on the fuzzer's seeds in PLANECUT_SEEDS.
local pc = require "planecut"

local folder = assert(os.getenv "PLANECUT_SEEDS") .. "/"
local CLOUDS =
  { "pcd/ascii.pcd", "pcd/binary_compressed.pcd", "ply/ascii.ply", "ply/mesh", "vtk/binary.vtk", "vtk/modern" }
table.move({ "npy/binary.npy", "csv/ascii.csv", "las/new", "bin/scan.bin", "dat/wall" }, 1, 5, #CLOUDS + 1, CLOUDS)

return function()
  local count = #assert(pc.labels.read(folder .. "npz/labels")) + #assert(pc.labels.read(folder .. "csv/labels.txt"))
  for _, name in ipairs(CLOUDS) do
    count = count + #assert(pc.cloud.read(folder .. name))
  end
  local depth = assert(pc.image.read(folder .. "png/depth.png", { camera = { fov = 60, depth_scale = 1000 } }))
  assert(pc.draw(folder .. "out.png", depth, { size = 16 }))
  assert(depth:cloud():write(folder .. "out.pcd", { encoding = "binary_compressed" }))
  return "ok " .. count
end
