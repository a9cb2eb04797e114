-- What surfaces, objects and outlines cost, as multiples of pc.planes on the same data.
local pc = require "planecut"
local tools = require "bench.tools"

local function ratios(data)
  local result = pc.planes(data)
  local floor = result:floor() or result.planes[1] or pc.plane.new { 0, 0, 1, 0 }
  local function time(work)
    return tools.times(work)[1]
  end
  local planes = time(function()
    pc.planes(data)
  end)
  local surfaces = time(function()
    pc.surfaces(data)
  end)
  local objects = time(function()
    result:objects(floor)
  end)
  local outlines = time(function() -- a result remembers them, so this includes the fit of a new one
    for _, plane in ipairs(pc.result(result.source, result.labels).planes) do
      plane:outline()
    end
  end)
  return surfaces / planes, objects / planes, outlines / planes
end

local row = tools.table("Times pc.planes: median, worst", "Inputs", "pc.surfaces", "objects", "All outlines")
for _, set in ipairs { { "real/sensors", pc.simulate.image }, { "real/scans", pc.simulate.cloud } } do
  local columns = { {}, {}, {} }
  for k, input in ipairs(tools.inputs(table.unpack(set))) do
    columns[1][k], columns[2][k], columns[3][k] = ratios(input.data)
  end
  local count = #columns[1]
  for k, column in ipairs(columns) do
    table.sort(column)
    columns[k] = ("%.1f, %.1f"):format(column[count // 2 + 1], column[count])
  end
  row(tools.DATA and set[1] or "simulated", count, table.unpack(columns))
end

-- The error of the worst of a box's three sides, in millimetres; infinite if it is not found as a box.
local function box_error(distance, seed)
  local uniform = require "planecut.sim.random"(seed)
  local size = { uniform(0.25, 0.5), uniform(0.15, 0.24), uniform(0.1, 0.4) }
  local result = pc.planes((pc.simulate.image({
    { box = { 0, 2, 1.5 }, size = { 6, 8, 3 } },
    { box = { uniform(-0.2, 0.2), distance, size[3] / 2 }, size = size, turn = uniform(0, 180) },
    eye = { 0, 0, 1.2 },
    target = { 0, distance, 0.1 },
  }, { seed = seed })))
  for _, object in ipairs((result:objects(result:floor()))) do
    local errors = require("planecut.base.vector").add(object.size, -1, size)
    if object.kind == "box" then
      return 1e3 * math.max(math.abs(errors[1]), math.abs(errors[2]), math.abs(errors[3]))
    end
  end
  return math.huge
end

row = tools.table("40 boxes under the simulated Kinect, metres away", "Median error, mm", "90th percentile, mm")
for distance = 1, 3 do
  local errors = {}
  for seed = 1, 40 do
    errors[seed] = box_error(distance, seed)
  end
  table.sort(errors)
  row(distance, errors[20], errors[36])
end

-- Two leaning pipes and a ball. Returns how many are found with a radius within 5%, and how many round surfaces in all.
local function round_things(sensor, seed)
  local uniform, radii = require "planecut.sim.random"(seed), {}
  local scene = { { box = { 0, 1, 1.3 }, size = { 4, 4, 2.6 } }, eye = { 0, 0, 1.2 }, target = { 0, 2, 1 } }
  for k, kind in ipairs { "cylinder", "cylinder", "sphere" } do
    radii[k] = uniform(0.06, 0.14)
    local size = { 2 * radii[k], 2 * radii[k], kind == "sphere" and 2 * radii[k] or uniform(0.4, 0.9) }
    scene[k + 1] = { [kind] = { (k - 2) * 0.48, uniform(1.2, 1.6), 1 }, size = size, tilt = uniform(-30, 30) }
  end
  local data = sensor == "scan" and pc.simulate.cloud(scene, { count = 300000, seed = seed })
    or pc.simulate.image(scene, { sensor = sensor, seed = seed })
  local found, round = 0, 0
  for _, surface in ipairs(pc.surfaces(data).surfaces) do
    round = round + (surface.radius and 1 or 0)
    for k, radius in pairs(radii) do
      if scene[k + 1][surface.kind] and math.abs(surface.radius / radius - 1) < 0.05 then
        found, radii[k] = found + 1, nil
        break
      end
    end
  end
  return found, round
end

row = tools.table("60 simulated pipes and balls, 1.2 to 1.6 m away", "Found", "Other round surfaces")
for _, sensor in ipairs { "kinect", "laser", "tof", "stereo", "scan" } do
  local found, others = 0, 0
  for seed = 1, 20 do
    local right, round = round_things(sensor, seed)
    found, others = found + right, others + round - right
  end
  row(sensor, found, others)
end
