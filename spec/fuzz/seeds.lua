-- Writes a folder of seeds for each reader: lua5.4 spec/fuzz/seeds.lua FOLDER
local lfs = require "lfs"
local pc = require "planecut"
local samples = require "spec.support.samples"

local function place(reader, name)
  lfs.mkdir(arg[1] .. "/" .. reader)
  return ("%s/%s/%s"):format(arg[1], reader, name)
end

local function save(reader, name, bytes)
  local file <close> = assert(io.open(place(reader, name), "wb"))
  assert(file:write(bytes))
end

local depth, truth = pc.simulate.image(pc.scenes.desk(), { width = 4, height = 3, min_size = 1 })
local plain = depth:cloud()
local rich =
  plain:vote():without("plate"):coloured(truth.labels):with("time", ("\1"):rep(16 * #plain), { type = "u64" })
local crs = samples.las_record("LASF_Projection", 2112, "WKT")
local extras = samples.las_record("LASF_Spec", 4, samples.las_extra("height", 4, "\1", 0.01), true)
local ENCODINGS = {
  pcd = { "binary", "ascii", "binary_compressed" },
  ply = { "binary", "ascii", "binary_big_endian" },
  vtk = { "binary", "ascii" },
  npy = { "binary" },
  csv = { "ascii" },
}
for reader, encodings in pairs(ENCODINGS) do
  for _, encoding in ipairs(encodings) do
    assert(plain:write(place(reader, encoding .. "-plain." .. reader), { encoding = encoding }))
    assert(
      rich
        :without(reader == "ply" and "time" or "ball")
        :write(place(reader, encoding .. "." .. reader), { encoding = encoding })
    )
  end
end
assert(rich:write(place("csv", "rich.xyz")))
assert(depth:write(place("png", "depth.png"), { depth_scale = 1000 }))
assert(depth:write(place("npy", "depth.npy")))
assert(truth.labels:write(place("csv", "labels.txt")))
save("csv", "people", '\xEF\xBB\xBFScan 1\r\n\r\n"name";"X (m)";y;z\r\n2\r\nP1;1,5;2;3\r\n;;;\r\nP2;4;5;6e0\r\n')
save(
  "png",
  "palette",
  samples.png({ width = 2, height = 1, bits = 8, kind = 3 }, { "\0\1" }, samples.png_chunk("PLTE", "abcdef"))
)
save("vtk", "modern", samples.VTK_51)
save("ply", "mesh", samples.PLY_MESH)
save("las", "old", samples.las(2, { { 1, 2, 3 }, { 4, 5, 6 } }))
save("las", "new", samples.las(4, { { 1, 2, 3 }, { 4, 5, 6 } }))
assert(rich:write(place("las", "ours.las")))
save("las", "records", samples.las_file(4, 6, { ("\1"):rep(32) }, { crs }, { extras }))
save("ptx", "scans", samples.PTX:rep(2))
save("obj", "mesh", samples.OBJ)
save("points3D.txt", "model", samples.COLMAP)
save("csv", "times", 't,x,y,z,stamp,note\n1700000000123456789,1,2,3,1700000000.123456789,"a ""b"""\n')
save("csv", "matrix", ",0,1,2,3\n" .. ("0,1000,,3000,2\n"):rep(3))
save("pgm", "binary", "P5\n# note\n2 1\n65535\nabcd")
save("pgm", "plain", "P2 2 1 4000 1000 2000")
save("pgm", "floats", "PF\n1 1\n-1.0\n" .. ("<fff"):pack(1, 1, 1))
save("pgm", "raw", ("\0\1"):rep(12))
save("bin", "scan.bin", ("<ffffffff"):pack(1, 2, 3, 0.5, 4, 5, 6, 1))
save("dat", "wall", samples.swissranger(3, 2))
save(
  "npz",
  "labels",
  samples.npz("label", samples.npy("{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }", ("<i4i4"):pack(1, 2)))
)
