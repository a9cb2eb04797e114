-- Normals, planes and the sweep on unorganized clouds, beside PCL, CGAL, Open3D and scikit-learn.
local pc = require "planecut"
local tools = require "bench.tools"

local SCANS = 4 -- spread over the folder
local JOBS = {
  { "cloud:vote()", "vote", { "PCL normals", "cpp", "normals" }, { "Open3D normals", "python", "normals" } },
  { "pc.planes(cloud)", pc.planes, { "PCL region growing", "cpp", "regions" }, { "CGAL RANSAC", "cpp", "ransac" } },
}

local scans = tools.inputs("synthetic/lidar", pc.simulate.cloud)

local function mean_over_scans(time)
  local sum = 0
  for k = 1, SCANS do
    sum = sum + time(scans[k * #scans // SCANS].data)
  end
  return sum / SCANS
end

local row = tools.table("Job", "Points", "planecut, ms", "Peer", "Peer, ms", "Ratio")
for _, job in ipairs(JOBS) do
  local ours = mean_over_scans(function(cloud)
    return tools.median(function()
      return (cloud[job[2]] or job[2])(cloud)
    end)
  end)
  for _, peer in ipairs { table.unpack(job, 3) } do
    local theirs = mean_over_scans(function(cloud)
      return tools.peer(peer[2], peer[3], cloud)
    end)
    row(job[1], #scans[1].data, ours, peer[1], theirs, theirs / ours)
  end
end

for _, name in ipairs(tools.DATA and { "city", "office", "street" } or {}) do
  local cloud = assert(pc.cloud.read(("%s/real/scans/%s.ply"):format(tools.DATA, name)))
  local ours, theirs = tools.median(function()
    pc.planes(cloud)
  end), tools.peer("cpp", "regions", cloud)
  row("pc.planes, real " .. name, #cloud, ours, "PCL region growing", theirs, theirs / ours)
end

local sample = scans[1].data:vote():sample { count = 6000, method = "random" }
local ours = tools.median(function()
  sample:sweep { k_max = 15, restarts = 20, pairs = math.huge }
end)
local theirs = tools.peer("python", "sweep", sample)
row("cloud:sweep(), exact NIC", #sample, ours, "scikit-learn, SciPy", theirs, theirs / ours)

---Five by four rooms on two floors, each scanned from inside.
local function building(count)
  local scene, eyes = { eye = { 0, 0, 0 }, target = { 0, 1, 0 } }, {}
  for index = 0, 39 do
    local centre = { index % 5 * 5.2, index // 5 % 4 * 4.2, index // 20 * 2.9 }
    scene[#scene + 1] = { box = centre, size = { 5, 4, 2.7 } }
    eyes[#eyes + 1] = { centre[1] + 0.4, centre[2] - 0.3, centre[3] }
  end
  return pc.simulate.cloud(scene, { count = count, eyes = eyes, min_size = 200 })
end

row =
  tools.table("Points", "Faces found", "pc.planes, ms", "pc.clusters, ms", "Peak memory of the process, bytes a point")
for _, count in ipairs { 1000000, 10000000 } do
  local cloud, truth = building(count)
  local function time(pipeline)
    return tools.median(function()
      pipeline(cloud)
      collectgarbage()
    end)
  end
  collectgarbage()
  assert(io.open("/proc/self/clear_refs", "w")):write("5"):close() -- resets the peak
  local planes, clusters = time(pc.planes), time(pc.clusters)
  local status <close> = assert(io.open "/proc/self/status")
  row(
    #cloud,
    pc.metrics.hoover(truth, pc.planes(cloud)).recall,
    planes,
    clusters,
    status:read("a"):match "VmHWM:%s*(%d+)" * 1024 / #cloud
  )
end
