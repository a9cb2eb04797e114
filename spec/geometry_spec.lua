local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

local COS, SIN = math.cos(math.rad(30)), math.sin(math.rad(30))

-- A table of 1.2 by 0.6 m, turned by 30 degrees, with a square hole of 0.2 m.
local function table_as_image()
  local scene = { eye = { 0.1, -0.9, 1.4 }, target = { 0, 0, 0 } }
  local parts = { { -0.35, 0, 0.5, 0.6 }, { 0.35, 0, 0.5, 0.6 }, { 0, 0.2, 0.2, 0.2 }, { 0, -0.2, 0.2, 0.2 } }
  for k, part in ipairs(parts) do
    local centre = { COS * part[1] - SIN * part[2], SIN * part[1] + COS * part[2], 0 }
    scene[k] = { box = centre, size = { part[3], part[4], 1e-4 }, turn = 30 }
  end
  return (pc.simulate.image(scene))
end

local function table_as_cloud(count)
  local uniform, normal = require "planecut.sim.random"(count)
  return pc.cloud.new(h.fill(count, function()
    local x, y
    repeat
      x, y = uniform(-0.6, 0.6), uniform(-0.3, 0.3)
    until math.max(math.abs(x), math.abs(y)) > 0.1
    return { 500000 + COS * x - SIN * y, 5500000 + SIN * x + COS * y, 300 + 0.002 * normal() }
  end))
end

describe("the outline of a table with a hole", function()
  for name, data in pairs {
    image = table_as_image(),
    ["sparse cloud"] = table_as_cloud(4000),
    cloud = table_as_cloud(60000),
  } do
    it("has 4 corners, one hole and 0.68 square metres, in a " .. name, function()
      local plane = pc.planes(data).planes[1]
      local outline, rectangle = plane:outline(), plane:rectangle()
      assert.are.same({ 4, 1, 4, 0 }, { #outline.points, #outline.holes, #outline.holes[1], #outline.islands })
      h.near({ 0.68, 0.68, 0.72 }, { outline.area, plane:area(), plane:hull().area }, 0.02)
      h.near({ 1.2, 0.6, 0 }, { rectangle.length, rectangle.width, plane:distance(rectangle.centre) }, 0.02)
      local a, b, c = table.unpack(outline.points)
      h.at_least(0, vector.dot(plane.normal, vector.cross(vector.add(b, -1, a), vector.add(c, -1, b))))
      h.at_least(10, #plane:outline({ tolerance = 0.0005 }).points)
    end)
  end

  it("says what is missing without GEOS, and still has an area", function()
    local code = [[
      local plane = pc.planes((pc.simulate.image(pc.scenes.desk(), { sensor = "tof" }))).planes[1]
      print(plane:area() > 0, pcall(plane.outline, plane))]]
    h.succeed(
      ("unset LD_PRELOAD; mkdir -p %s && cp %s/planecut/[ck]*.so %s"):format(
        h.path "bare/planecut",
        h.BUILD,
        h.path "bare/planecut"
      )
    )
    assert.matches(
      "^true\tfalse\toutlines need GEOS",
      h.succeed(("LUA_CPATH='%s/?.so' %s"):format(h.path "bare", h.script(code)))
    )
  end)
end)

describe("outlines", function()
  it("have the rectangle of least area, which is not the narrowest", function()
    local uniform = require "planecut.sim.random"(3)
    local rhombus = pc.cloud.new(h.fill(20000, function()
      local u, v = uniform(0, 1), uniform(0, 1)
      return { u + 0.8 * v, 0.6 * v * (1 - 0.5 * u), 0 }
    end))
    local plane, least = pc.result(rhombus, rhombus:inside()).planes[1], math.huge
    for step = 1, 900 do
      local area, angle = 1, math.rad(step / 10)
      for _, axis in ipairs { { math.cos(angle), math.sin(angle), 0 }, { -math.sin(angle), math.cos(angle), 0 } } do
        local corners = plane:hull().points
        local places = h.fill(#corners, function(k)
          return vector.dot(axis, corners[k])
        end)
        area = area * (math.max(table.unpack(places)) - math.min(table.unpack(places)))
      end
      least = math.min(least, area)
    end
    h.at_most(least + 1e-9, plane:rectangle().area)
    h.at_least(0.99 * least, plane:rectangle().area)
  end)

  it("keep an island inside a hole, and mend a ring that crosses itself", function()
    local function square(half, area)
      return { -half, -half, half, -half, half, half, -half, half, area = area }
    end
    local geos = require("planecut.result.outlines").geos()
    for _, make in ipairs { geos.outline, geos.triangles } do
      local area = 0
      for _, polygon in
        ipairs(make { square(3, 36), square(2, -16), square(1, 4), { 5, 0, 7, 2, 7, 0, 5, 2, area = 2 } })
      do
        area = area + polygon.area
      end
      h.near(26, area, 1e-9)
    end
  end)

  -- Speckled labels give rings that touch and cross, and slivers between them.
  it("are all written, however ragged", function()
    local uniform, depth = require "planecut.sim.random"(5), table_as_image():reduce { step = 8 }
    local frames = {
      pc.result(
        depth,
        pc.labels.new(
          h.fill(#depth, function(i)
            return depth:get(i) > 0 and (uniform(0, 1) < 0.62 and 1 or 2) or 0
          end),
          { width = depth:size() }
        )
      ),
      h.DATA and pc.planes(h.frame "samples/outline-fault"),
    }
    for _, result in ipairs(frames) do
      assert(result:write_outlines(h.path "ragged.ply"))
      local counts = pc.cloud.read(h.path "ragged.ply"):labels():counts()
      for label, plane in ipairs(result.planes) do
        assert.are.equal(#plane:outline().points > 0, (counts[label] or 0) > 0)
      end
      h.at_least(3, counts[1])
    end
  end)
end)

describe("a plane", function()
  local scene = pc.scenes.desk()
  local result = pc.planes((pc.simulate.image(scene)))
  local floor = result:floor()
  local desk = result:find({ normal = floor.normal, min_height = 0.5, min_area = 0.5 })[1]

  it("is found by direction, height and area", function()
    h.near(scene.eye[3], floor.d, 0.01)
    h.near({ 0.75, 0 }, { floor:gap(desk), floor:angle(desk) / 100 }, 0.01)
    assert.are_not.equal(1, floor.label)
    h.near(90, floor:angle(result:find({ perpendicular = floor.normal })[1]), 1)
    assert.are.same({}, result:find { parallel = vector.scale(-1, floor.normal), above = desk, min_height = 1 })
  end)

  it("gives its points, the rest, and distances", function()
    assert.are.same({ desk.count, #result:cloud():crop() - desk.count }, { #desk:points(), #desk:rest() })
    h.near(floor:distance { desk:points():point(7) }, floor:distances(desk:points())[7], 1e-9)
    assert.are.equal(#result.labels, #floor:distances())
    local low, high = desk:points():transform(floor:level()):bounds()
    h.near({ 0.75, 0.75 }, { low[3], high[3] }, 0.03)
    assert.matches("^Plane %d+: normal", tostring(desk))
  end)

  it("knows its neighbours, and they know it", function()
    for _, other in ipairs(desk:neighbours()) do
      local mutual = false
      for _, back in ipairs(other:neighbours()) do
        mutual = mutual or back == desk
      end
      assert.is_true(mutual)
    end
    h.at_least(4, #desk:neighbours())
  end)

  it("is grouped with its other pieces", function()
    local size = { 0.6, 0.6, 0.001 }
    local tables = { { box = { -0.8, 0, 0.5 }, size = size }, { box = { 0.8, 0, 0.5 }, size = size }, h.FLOOR }
    tables.eye, tables.target = { 0, -1, 3 }, { 0, 0, 0 }
    local groups = pc.planes((pc.simulate.image(tables))):coplanar()
    assert.are.same({ 2, 1, 2 }, { #groups, #groups[1], #groups[2] })
  end)

  it("has a covariance that agrees with its deviation", function()
    local covariance, tilt = desk:covariance(), vector.basis(desk.normal)[1]
    local function variance(v)
      local sum = 0
      for k = 0, 15 do
        sum = sum + v[k // 4 + 1] * covariance[k // 4 + 1][k % 4 + 1] * v[k % 4 + 1]
      end
      return sum
    end
    h.near(0, variance { desk.normal[1], desk.normal[2], desk.normal[3], 0 }, 1e-15)
    h.near(0, desk:deviation(desk), 1e-9)
    -- Moving one deviation of the height at the centroid is a deviation of at least 1.
    local height = math.sqrt(variance { desk.centroid[1], desk.centroid[2], desk.centroid[3], 1 })
    h.near(1.5, desk:deviation { normal = desk.normal, d = desk.d + height }, 0.5)
    h.at_least(7.81, desk:deviation { normal = vector.unit(vector.add(desk.normal, 0.02, tilt)), d = desk.d })
  end)
end)

describe("a result", function()
  local depth = assert(pc.image.read("examples/data/desk.depth.png", { camera = "examples/data/desk.json" }))

  it("keeps the fields of an organized cloud", function()
    local plane = pc.planes(depth:cloud():with("intensity", depth:values())).planes[1]
    assert.are.equal(plane.count, #plane:points():field("intensity"))
  end)
end)
