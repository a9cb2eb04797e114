local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

local ROOM = { box = { 0, 0, 1.3 }, size = { 6, 5, 2.6 } }

local function scanned(...)
  return pc.planes((pc.simulate.cloud { eye = { -1, -0.5, 1.4 }, target = { -1, 2, 1.4 }, ROOM, ... }))
end

-- What the faces enclose, if they look inwards, and whether each edge is walked once in each direction.
local function volume_of(model)
  local volume, edges, closed = 0, {}, true
  for _, face in ipairs(model.faces) do
    for k, vertex in ipairs(face) do
      local after = face[k % #face + 1]
      edges[vertex .. " " .. after] = after .. " " .. vertex
      volume = volume
        - vector.dot(model.vertices[face[1]], vector.cross(model.vertices[vertex], model.vertices[after])) / 6
    end
  end
  for _, back in pairs(edges) do
    closed = closed and edges[back] ~= nil
  end
  return volume, closed
end

local function assert_closed(volume, model)
  local enclosed, closed = volume_of(model)
  h.near(volume, enclosed, 0.1)
  assert.is_true(closed)
end

describe("a model", function()
  local result = scanned()
  local model = result:model()

  it("of a room is 6 faces on 8 vertices", function()
    assert.are.equal("Model of 6 faces on 8 vertices", tostring(model))
    assert_closed(78, model)
  end)

  it("that is filled has a long room's far corners, where the points are sparse", function()
    local uniform = require "planecut.sim.random"(2)
    for seed = 1, 10 do
      local room = { box = ROOM.box, size = { uniform(6, 9), uniform(3, 6), 2.6 }, turn = uniform(0, 90) }
      local scan = pc.simulate.cloud(
        { room, eye = { 0.5, 0, 1.4 }, target = { 0, 3, 1.4 } },
        { count = 30000, seed = seed }
      )
      assert_closed(room.size[1] * room.size[2] * 2.6, pc.planes(scan):model { fill = true })
    end
  end)

  it("of an L-shaped room is closed, filled or not", function()
    local bent = scanned { box = { 2, 1.75, 1.3 }, size = { 2.5, 2, 2.6 } }
    for _, fill in ipairs { false, true } do
      assert.are.equal(12, #bent:model({ fill = fill }).vertices)
      assert_closed((30 - 2.25 * 1.75) * 2.6, bent:model { fill = fill })
    end
  end)

  it("fills in the floor and walls that furniture hides, if asked to", function()
    local furnished = scanned(
      { box = { -1, 1.9, 0.5 }, size = { 1.5, 0.8, 1 } },
      { box = { 1, -1, 0.4 }, size = { 1, 1, 0.8 }, turn = 20 }
    )
    local shell = furnished:find { min_area = 5 }
    assert_closed(78, furnished:model { planes = shell, fill = true })
    assert.is_false((select(2, volume_of(furnished:model { planes = shell }))))
  end)

  it("is written as OBJ and PLY, with shared vertices", function()
    assert(model:write(h.path "room.obj"))
    local obj = h.load(h.path "room.obj")
    assert.are.same({ 8, 6 }, { select(2, obj:gsub("\nv ", "")), (select(2, obj:gsub("\nf %d %d %d %d", ""))) })
    assert(model:write(h.path "room.ply"))
    h.near(model.vertices, pc.cloud.read(h.path "room.ply"):points(), 1e-6)
    h.fails("written as .obj or .ply", model:write(h.path "room.stl"))
  end)

  it("keeps its millimetres far from the origin", function()
    local far = pc.planes(result.source:transform { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 0 } }):model()
    assert(far:write(h.path "far.ply"))
    assert.are.equal(8, #far.vertices)
    h.near(far.vertices, pc.cloud.read(h.path "far.ply"):points(), 1e-6)
  end)

  it("is drawn from outside as its floor and two far walls", function()
    local picture, colours, count = pc.picture(model, { size = 64 }), {}, 0
    for i = 1, #picture do
      local colour = table.concat({ picture:get(i) }, " ")
      count = count + (colours[colour] and 0 or 1)
      colours[colour] = true
    end
    assert.are.equal(4, count) -- with the background
  end)

  it("of no planes is empty", function()
    local empty = pc.planes(pc.cloud.new {}):model { fill = true }
    assert(empty:write(h.path "empty.ply"))
    assert(pc.draw(h.path "empty.png", empty))
    assert.are.same({ vertices = {}, faces = {} }, empty)
  end)
end)
