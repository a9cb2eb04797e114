-- Accuracy on the labelled and real data that PLANECUT_DATA names.
local h = require "spec.support.helpers"
local pc = require "planecut"

if not h.DATA then return end

local function scores(folder, given)
  given = given or {}
  given.inputs, given.pipelines, given.pictures = h.DATA .. "/" .. folder, given.pipelines or { ours = pc.planes }, 0
  local report = pc.experiment(given)
  assert.are.same({}, report.failures)
  return report.summary[1].scores, report
end

local function scan(name)
  return assert(pc.cloud.read(h.DATA .. "/real/clouds/" .. name))
end

describe("the data sets #unsanitized", function()
  for folder, least in pairs { tof = 0.98, kinect = 0.985, stereo = 0.97, rough = 0.955, lidar = 0.99 } do
    it("give an F1 of " .. least .. " on synthetic/" .. folder, function()
      local measured = scores("synthetic/" .. folder)
      h.at_least(least, measured.f1)
      h.at_least(0.97, measured.coverage)
      h.at_most(folder == "rough" and 0.12 or 0.05, measured.curved)
    end)
  end

  for folder, goal in pairs {
    sensors = { f1 = 0.94, coverage = 0.98, curved = 0.15 },
    nyu = { f1 = 0.86 },
    roofs = { f1 = 0.98 },
    ["sparse-roofs"] = { f1 = 0.88 },
    cad = { f1 = 0.9, curved = 0.05 },
    street = { coverage = 0.95, curved = 0.07 },
  } do
    it("keep their scores on real/" .. folder, function()
      local measured = scores("real/" .. folder)
      for name, limit in pairs(goal) do
        (name == "curved" and h.at_most or h.at_least)(limit, measured[name])
      end
    end)
  end

  it("give the real sets' regions", function()
    h.at_least(0.82, scores("real/abw").recall)
    local fine = scores("real/abw", { grid = { min_size = 50 }, min_size = 50 })
    h.at_least(0.9, fine.recall)
    h.at_least(0.93, fine.precision)
    h.at_least(0.89, scores("real/synpeb").recall)
    h.at_least(0.992, scores("real/mosd").table_iou)
  end)

  it("let a tuned USF find three quarters of ABW", function()
    local usf = { pc.baselines.usf, radius = 3, angle = 35, distance = 0.0015, gap = 0.02, min_size = 50 }
    h.at_least(0.75, scores("real/abw", { pipelines = { usf = usf } }).recall)
  end)

  it("put the truth inside the 95% region about 95% of the time", function()
    for _, sensor in ipairs { "tof", "kinect", "stereo" } do
      local function measure(result, input)
        local sizes, inside, all = input.truth.labels:counts(), 0, 0
        for _, cell in ipairs(input.truth.labels:overlaps(result.labels)) do
          local expected, plane = input.truth.planes[cell[1]], result.planes[cell[2]]
          if expected and plane and cell[3] > 0.8 * sizes[cell[1]] and cell[3] > 0.7 * plane.count then
            inside, all = inside + (plane:deviation(expected) < 7.81 and 1 or 0), all + 1
          end
        end
        return { inside = inside, all = all }
      end
      local measured = scores("synthetic/" .. sensor, { measure = measure })
      h.near(0.95, measured.inside / measured.all, 0.03)
    end
  end)

  it("give normals within 1.2 degrees, and no worse than a fit on curved points", function()
    local sums, counts = { 0, 0, 0 }, { 0, 0 }
    for path in h.succeed(("ls %s/synthetic/lidar/*.ply"):format(h.DATA)):gmatch("[^\n]+") do
      local stem = path:gsub("%.ply$", "")
      local cloud, labels = assert(pc.cloud.read(stem .. ".ply")), assert(pc.labels.read(stem .. ".truth.npz"))
      local true_normals = require("planecut.core").read_array(stem .. ".truth.npz", "normal")
      local voted, fitted = cloud:vote(), cloud:vote { method = "fit", neighbours = 40 }
      local function error_of(i, x, y, z)
        local a, b, c = table.unpack(true_normals, 3 * i - 2, 3 * i) -- half floats, so not quite of unit length
        local cosine = math.abs(x * a + y * b + z * c) / math.sqrt(a * a + b * b + c * c)
        return math.deg(math.acos(math.min(cosine == cosine and cosine or 0, 1)))
      end
      for i = 1, #cloud do
        if true_normals[3 * i - 2] ~= 0 or true_normals[3 * i - 1] ~= 0 or true_normals[3 * i] ~= 0 then
          sums[1], counts[1] = sums[1] + error_of(i, voted:normal(i)), counts[1] + 1
          if labels:get(i) == 65535 then
            sums[2], sums[3] = sums[2] + error_of(i, voted:normal(i)), sums[3] + error_of(i, fitted:normal(i))
          end
        end
      end
    end
    h.at_most(1.2, sums[1] / counts[1])
    h.at_most(sums[3], sums[2])
  end)

  it("measure every stairway within 5 mm", function()
    for k, truth in ipairs { { 184.8, 295.6 }, { 165.9, 288.2 }, { 163.4, 268.4 }, { 160.7, 313 }, { 187.7, 310.6 } } do
      local stem = ("%s/synthetic/kinect/stairs-%d"):format(h.DATA, k)
      local rise, run = h.succeed(("lua5.4 examples/stairs.lua %s.depth.png %s.json"):format(stem, stem))
        :match("rise (%S+).*run (%S+)")
      h.near(truth, { tonumber(rise), tonumber(run) }, 5)
    end
  end)
end)

describe("real files", function()
  it("reproduce the published saliencies", function()
    local reference = scan "voting-reference.vtk"
    local voted = reference:vote { method = "ball", sigma = 0.5 }
    for _, name in ipairs { "stick", "plate", "ball" } do
      h.near(reference:field(name), voted:field(name), 1e-3)
    end
  end)

  it("show their number of clusters #unsanitized", function()
    assert.are.same({ 2, 4 }, { pc.clusters(scan "planes2.vtk").k, pc.clusters(scan "planes4.vtk").k })
    for _, name in ipairs { "room_scan1.pcd", "cloud.00000.vtk", "winter_sparse.vtk" } do
      h.at_least(2, pc.clusters(scan(name)).k)
    end
  end)

  it("keep their detail where roughness is terrain, not noise", function()
    local terrain = scan "samp11-utm.pcd"
    h.at_least(0.85 * #terrain, #terrain:reduce()) -- less the repeated returns
    h.at_most(0.15, terrain:noise().sigma)
  end)

  -- The share of a street that is road: its largest plane, and the other side of its crown.
  local function road_share(street)
    local first, second = table.unpack(pc.planes(street).planes)
    return (first.count + (first:angle(second) < 5 and second.count or 0)) / #street
  end

  it("give both landings of a stairway's mesh, which lists each corner six times", function()
    local upper, lower = table.unpack(pc.planes(scan "robot-stairs.pcd").planes)
    h.at_least(20000, lower.count)
    h.at_most(0.02, math.max(upper.rms, lower.rms))
    h.near(0.68, upper.centroid[3] - lower.centroid[3], 0.03)
  end)

  it("have a crowned road as two planes at most, and as one if flatness allows", function()
    local street = scan "kitti.bin"
    for seed = 1, 4 do
      h.at_least(0.33, road_share(street:sample { count = 35000, method = "random", seed = seed }))
    end
    h.at_least(35000, pc.planes(street, { flatness = 0.1 }).planes[1].count)
  end)

  it("keep each stair face whole, and make no plane of a tunnel's wall", function()
    local stairs, seen = pc.planes(h.frame "real/frames/kinect2-stairs-1").labels, {}
    for _, row in ipairs { 75, 108, 128, 155, 190, 228, 275, 335, 400 } do
      local label = stairs:get(200, row)
      assert.is_true(label > 0 and not seen[label] and label == stairs:get(320, row + 3), "row " .. row)
      seen[label] = true
    end
    local tunnel = pc.planes(h.frame "real/frames/tunnel").labels
    assert.are.same({ 0, 0, 1 }, { tunnel:get(100, 100), tunnel:get(250, 350), tunnel:get(520, 380) })
  end)

  it("keep the risers of stairs seen from above, which multipath has rounded", function()
    local result = pc.planes(h.frame "real/frames/kinect2-stairs-0")
    for _, row in ipairs { 30, 156, 281 } do
      local riser = assert(result.planes[result.labels:get(260, row)], "row " .. row)
      h.at_least(75, riser:angle(result.planes[1]))
    end
  end)

  it("make one plane of a cluttered desk, and none of a mug or a cushion", function()
    local desk, office = pc.planes(h.frame "real/frames/tum-desk").labels, pc.planes(h.frame "real/frames/tum-office")
    assert.are.same({ 1, 1, 1, 1 }, { desk:get(330, 400), desk:get(100, 380), desk:get(200, 100), desk:get(560, 260) })
    local near, far = office.planes[office.labels:get(190, 330)], office.planes[office.labels:get(400, 270)]
    assert.is_truthy(office:find { on = near }[2] == far or office:find { on = near }[1] == far) -- pieces of one desk
    local room = pc.planes(h.frame "real/frames/icl-living").labels
    assert.are.same({ 0, 0, 0 }, { desk:get(350, 270), desk:get(335, 280), room:get(430, 350) })
  end)

  it("give the same planes in a mirror #unsanitized", function()
    local frames = { "icl-living", "kinect2-stairs-0", "kinect2-stairs-1", "tum-desk", "tum-office", "tunnel" }
    for _, name in ipairs(frames) do
      h.at_least(0.85, h.mirror_f1(h.frame("real/frames/" .. name)))
    end
  end)

  it("keep a street's road at every turn of the scan #unsanitized", function()
    local street, vector = scan "kitti.bin", require "planecut.base.vector"
    for k = 1, 20 do
      local turn = vector.into_frame(vector.basis { math.sin(k), math.cos(k), 1 }, { 0, 0, 0 })
      h.at_least(0.33, road_share(street:transform(turn)))
    end
  end)

  it("show the same large planes in four frames of a still scene", function()
    local function frame(k)
      return pc.planes(assert(pc.image.read(("%s/real/swissranger/Y1_frm_000%d.dat"):format(h.DATA, k))))
    end
    local first = frame(1).labels:rank { min_size = 176 * 144 // 50 }
    for k = 2, 4 do
      assert.are.equal(1, pc.metrics.hoover(first, frame(k)).recall)
    end
  end)

  it("all load", function()
    local count = 0
    for path in h.succeed(("ls %s/formats/* %s/real/clouds/*"):format(h.DATA, h.DATA)):gmatch("[^\n]+") do
      h.at_least(1, #assert(pc.cloud.read(path)):crop())
      count = count + 1
    end
    h.at_least(30, count)
  end)
end)
