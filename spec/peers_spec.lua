-- Agreement with PCL, Open3D, VTK, LASzip, OpenCV, NumPy and scikit-learn. `make peers` runs these.
local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

if not os.getenv "PLANECUT_PEERS" then return end

-- Debian's packages belong to the system's Python.
local PYTHON = "/usr/bin/python3 -B "

local function python(code, ...)
  return h.succeed(PYTHON .. table.concat({ h.save("peer.py", code), ... }, " "))
end

describe("peers #unsanitized", function()
  local points, truth = pc.scenes.patches { count = 90 }
  local small = points:vote():coloured(truth.labels)
  local utm = small:transform { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 0 } }
  local FILES = {
    "a.pcd binary",
    "b.pcd ascii",
    "c.pcd binary_compressed",
    "a.ply binary",
    "b.ply ascii",
    "c.ply binary_big_endian",
  }
  local VTK_FILES = { "a.vtk binary", "b.vtk ascii" }

  -- Ordinary decimals, with colour of every type.
  local ORDINARY = { small = small, levelled = small:transform(pc.planes(small).planes[1]:level()) }
  for name, text in pairs {
    ["bytes.csv"] = "x,y,z,r,g,b\n0.1,0.2,0.3,255,51,0\n",
    ["wide.csv"] = "x,y,z,red,green,blue\n0.1,0.2,0.3,65535,13107,1\n",
    ["scan.pts"] = "1\n0.1 0.2 0.3 -7 255 51 0\n",
    ["unit.xyzrgb"] = "0.1 0.2 0.3 1 0.2 0\n",
  } do
    ORDINARY[name] = assert(pc.cloud.read(h.save(name, text))):with("label", { 7 }):with("normal", { 0, 0.6, 0.8 })
  end

  local function write(cloud, entry, prefix)
    local name, encoding = entry:match("(%S+) (%S+)")
    assert(cloud:write(h.path(prefix .. name), { encoding = encoding }))
    return h.path(prefix .. name)
  end

  -- Compares what a reader of spec/peers makes of each cloud's last point, in each kind of file.
  local function agree(reader, entries, named_clouds)
    local paths, clouds = {}, {}
    for _, entry in ipairs(entries) do
      for prefix, cloud in pairs(named_clouds) do
        paths[#paths + 1], clouds[#paths + 1] = write(cloud, entry, prefix), cloud
      end
    end
    assert.are.equal("", h.succeed(reader .. " " .. table.concat(paths, " ")):match "ERR.*" or "")
    for k, path in ipairs(paths) do
      local cloud, last = clouds[k], #clouds[k]
      local row = { ("d"):rep(10):unpack(h.load(path .. ".out"), 80 * (last - 1) + 1) }
      local label = reader:find "python" and path:find "%.ply$" and -1 or cloud:field("label")[last]
      h.near({ cloud:point(last) }, { table.unpack(row, 1, 3) }, 1e-6)
      assert.are.same({ label, table.unpack(cloud:field("colour")[last]) }, { table.unpack(row, 4, 7) }, path)
      h.near({ cloud:normal(last) }, { table.unpack(row, 8, 10) }, 1e-6)
    end
  end

  it("PCL's point types get our points, labels, colours and normals", function()
    agree(h.BUILD .. "/peers/pcl", FILES, ORDINARY)
  end)

  it("Open3D and VTK get them too, also from a survey and past holes", function()
    local hole = pc.cloud.new({ 0 / 0, 0 / 0, 0 / 0 }):with("normal", { 0 / 0, 0 / 0, 0 / 0 }, { type = "f32" })
    local clouds = { utm = utm, holed = pc.cloud.concatenate { hole, small } }
    for name, cloud in pairs(ORDINARY) do
      clouds[name] = cloud
    end
    agree(PYTHON .. "spec/peers/read_clouds.py", table.move(FILES, 1, #FILES, 3, { table.unpack(VTK_FILES) }), clouds)
  end)

  it("LASzip finds every attribute of a survey unchanged, and then its labels", function()
    local surveys =
      { h.save("old.las", samples.las(2, { { 1, 2, 3 } })), h.save("new.las", samples.las(4, { { 4, 5, 6 } })) }
    for path in (h.DATA and h.succeed(("ls %s/*/*.la[sz]"):format(h.DATA)) or ""):gmatch "[^\n]+" do
      surveys[#surveys + 1] = path
    end
    local function lines_of(path)
      return h.succeed(("%s/peers/laszip %s"):format(h.BUILD, path)):gmatch "[^\n]+"
    end
    for _, path in ipairs(surveys) do
      for _, out in ipairs { h.path "labelled.las", h.path "labelled.laz" } do
        h.succeed(("lua5.4 bin/planecut planes %s --cloud %s --labels %s"):format(path, out, h.path "labels.txt"))
        local before, after = lines_of(path), lines_of(out)
        assert.are.equal(before(), after(), path)
        for _, label in ipairs(pc.labels.read(h.path "labels.txt"):values()) do
          assert.are.equal(before() .. ("%02x"):rep(4):format(("<I4"):pack(label):byte(1, 4)), after(), path)
        end
        assert.is_nil(before() or after())
      end
    end
  end)

  it("PCL reads ours, and we read what it then writes", function()
    for _, entry in ipairs { "a.vtk binary", "b.vtk ascii", table.unpack(FILES) } do
      local path, out = write(small, entry, ""), h.path "from-pcl.pcd"
      local tool = ({
        pcd = "pcl_convert_pcd_ascii_binary %s %s 2",
        ply = "pcl_ply2pcd %s %s",
        vtk = "pcl_vtk2pcd %s %s",
      })[path:sub(-3)]
      h.succeed("rm -f " .. out .. "; " .. tool:format(path, out))
      local back = assert(pc.cloud.read(out))
      h.near(small:points(), back:points(), 1e-6)
      if not entry:find("vtk") then -- PCL's tool takes only the points from VTK
        assert.are.same(small:field("colour"), back:field("colour"), entry)
        assert.are.same(truth.labels:values(), back:labels():values(), entry)
      end
    end
  end)

  it("NumPy reads our arrays, and scikit-learn gives our scores", function()
    local other = small:kmeans { k = 5, lambda = 0 }
    assert(utm:write(h.path "a.npy") and other:write(h.path "b.npy"))
    local output = python(
      [[
import sys, numpy as np, sklearn.metrics as m
cloud, b = np.load(sys.argv[1]), np.load(sys.argv[2])
a, shared = cloud["label"], m.mutual_info_score
print(repr(float(cloud["y"][-1])), m.adjusted_rand_score(a, b), shared(a, a) + shared(b, b) - 2 * shared(a, b))
]],
      h.path "a.npy",
      h.path "b.npy"
    )
    local y, ari, vi = output:match("(%S+) (%S+) (%S+)")
    h.near(
      { tonumber(y), tonumber(ari), tonumber(vi) },
      { select(2, utm:point(90)), pc.metrics.ari(truth, other), pc.metrics.vi(truth, other) },
      1e-9
    )
  end)

  if h.DATA then
    it("the data's own scorer gives our scores", function()
      for _, folder in ipairs { "synthetic/rough", "synthetic/lidar", "real/abw", "real/mosd" } do
        local path, out = h.DATA .. "/" .. folder, h.path(folder .. "/")
        h.succeed(("lua5.4 bin/planecut planes %s --labels %s"):format(path, out))
        local ours = pc.experiment({ inputs = path, pipelines = { ours = pc.planes }, pictures = 0 }).summary[1].scores
        local output = h.succeed(("/usr/bin/python3 -B %s/../tools/score.py %s %s"):format(h.DATA, path, out))
        assert.matches("%d", output)
        for name, value in output:gsub("worst.*", ""):gmatch("(%S+) ([%d.]+)") do
          h.near(tonumber(value), ours[name], 0.00051)
        end
      end
    end)

    it("OpenCV reads the sample frames as we do, also once it has saved them as TIFF and PFM", function()
      local code = [[
import os, sys
os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
import cv2, numpy as np
depth = np.atleast_3d(cv2.imread(sys.argv[1], cv2.IMREAD_UNCHANGED))[:, :, -1]
np.save(sys.argv[2] + "npy", depth)
assert cv2.imwrite(sys.argv[2] + "tif", depth) and cv2.imwrite(sys.argv[2] + "pfm", depth.astype("f"))
]]
      local how = { camera = { fov = 60 }, depth_scale = 1000 }
      for _, name in ipairs { "d435.exr", "slambook.pgm", "bop.png" } do
        python(code, h.DATA .. "/samples/" .. name, h.path "frame.")
        local theirs = assert(pc.image.read(h.path "frame.npy", how)):pack()
        for _, path in ipairs { h.DATA .. "/samples/" .. name, h.path "frame.tif", h.path "frame.pfm" } do
          assert.is_true(theirs == assert(pc.image.read(path, how)):pack(), path)
        end
      end
    end)

    it("Open3D and NumPy read the sample files as we do", function()
      local listing = h.succeed(("ls %s/formats/* %s/real/clouds/*"):format(h.DATA, h.DATA))
      python(h.load "spec/peers/read_samples.py", h.path "", (listing:gsub("\n", " ")))
      for path in listing:gmatch("[^\n]+") do
        local theirs, ours =
          pc.cloud.new(h.load(h.path(path:match("[^/]*$") .. ".out")), { type = "f64" }), pc.cloud.read(path)
        assert.are.equal(theirs:inside():pack(), ours:inside():pack(), path)
        theirs, ours = theirs:crop(), ours:crop()
        for i = 1, #ours, #ours // 500 + 1 do
          h.near({ theirs:point(i) }, { ours:point(i) }, 1e-5)
        end
      end
    end)
  end
end)
