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

local sample = scans[1].data:vote():sample { count = 6000, method = "random" }
local ours = tools.median(function()
  sample:sweep { k_max = 15, restarts = 20, pairs = math.huge }
end)
local theirs = tools.peer("python", "sweep", sample)
row("cloud:sweep(), exact NIC", #sample, ours, "scikit-learn, SciPy", theirs, theirs / ours)

row = tools.table("Points", "pc.planes, ms", "pc.clusters, ms", "Peak memory of the process, bytes a point")
for _, count in ipairs { 1000000, 10000000 } do
  local cloud = pc.simulate.cloud(pc.scenes.obstacles(), { count = count })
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
  row(#cloud, planes, clusters, status:read("a"):match "VmHWM:%s*(%d+)" * 1024 / #cloud)
end
