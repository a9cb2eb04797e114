-- Agreement with PCL, Open3D, NumPy and scikit-learn, when PLANECUT_PEERS says they are installed.
local h = require "spec.support.helpers"
local pc = require "planecut"

if not os.getenv "PLANECUT_PEERS" then return end

-- Debian's packages belong to the system's Python.
local function python(code, ...)
  return h.succeed(("/usr/bin/python3 -B %s %s"):format(h.save("peer.py", code), table.concat({ ... }, " ")))
end

local READ_WITH_OPEN3D = [[
import sys, numpy as np, open3d as o3d
o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
for path in sys.argv[1:]:
    point = o3d.t.io.read_point_cloud(path).point
    keys = "positions", "label", "colors", "normals"
    np.hstack([point[key].numpy().astype(float) for key in keys]).tofile(path + ".out")
]]

describe("peers #unsanitized", function()
  local points, truth = pc.scenes.patches { count = 90 }
  local utm =
    points:vote():coloured(truth.labels):transform { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 0 } }
  local small = pc.cloud.new(points:pack(nil, "f32"), { type = "f32" }):vote():coloured(truth.labels)
  local FILES = {
    "a.pcd binary",
    "b.pcd ascii",
    "c.pcd binary_compressed",
    "a.ply binary",
    "b.ply ascii",
    "c.ply binary_big_endian",
  }

  local function write(cloud, entry, prefix)
    local name, encoding = entry:match("(%S+) (%S+)")
    assert(cloud:write(h.path(prefix .. name), { encoding = encoding }))
    return h.path(prefix .. name)
  end

  it("Open3D reads our points, labels, colours and normals", function()
    local paths, clouds = {}, {}
    for _, entry in ipairs(FILES) do
      for prefix, cloud in pairs { small = small, utm = utm } do
        paths[#paths + 1], clouds[#paths + 1] = write(cloud, entry, prefix), cloud
      end
    end
    python(READ_WITH_OPEN3D, table.unpack(paths))
    for k, path in ipairs(paths) do
      local row, cloud = { ("d"):rep(10):unpack(h.load(path .. ".out"), 80 * 89 + 1) }, clouds[k]
      h.near({ cloud:point(90) }, { table.unpack(row, 1, 3) }, 1e-6)
      assert.are.same({ 3, table.unpack(cloud:field("colour")[90]) }, { table.unpack(row, 4, 7) }, path)
      h.near({ cloud:normal(90) }, { table.unpack(row, 8, 10) }, 1e-6)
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

    it("Open3D and NumPy read the sample files as we do", function()
      local listing = h.succeed(("ls %s/formats/* %s/real/clouds/*"):format(h.DATA, h.DATA))
      python(h.load "spec/support/read_samples.py", h.path "", (listing:gsub("\n", " ")))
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
