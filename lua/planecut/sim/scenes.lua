-- Ready scenes for planecut.simulate. Each seed gives another one of its kind.
local core = require "planecut.core"
local options = require "planecut.base.options"
local random = require "planecut.sim.random"
local vector = require "planecut.base.vector"

local scenes = {}

local RULES = { seed = options.integer(0), clutter = options.integer(0, 1000) }

---@class planecut.SceneOptions
---@field seed? integer default 1
---@field clutter? integer how many things without a flat face to add; default 0

-- A heap of clothes, a person, a cushion and a smooth bowl: proportions, and the depth of dents.
local CLUTTER = {
  { kind = "sphere", size = { 1.2, 1, 0.7 }, dents = 0.6 },
  { kind = "sphere", size = { 1.1, 0.8, 2.8 }, dents = 0.4 },
  { kind = "box", size = { 1.1, 0.9, 0.5 }, dents = 0.45 },
  { kind = "sphere", size = { 1, 0.8, 0.5 } },
}

---@param width number
---@param length number
---@param height number
---@return planecut.Shape
local function room(width, length, height)
  return { box = { 0, length / 2 - 1, height / 2 }, size = { width, length, height } }
end

---A shape of some size that stands on a surface.
---@param kind string
---@param x number
---@param y number
---@param base number
---@param size planecut.Vector
---@param turn? number
---@return planecut.Shape
local function standing(kind, x, y, base, size, turn)
  return { [kind] = { x, y, base + size[3] / 2 }, size = size, turn = turn }
end

---Adds things of about some size around the point { x, y, z }, on its level and up to `reach` from it.
---@param scene planecut.Scene
---@param chosen planecut.SceneOptions
---@param around planecut.Vector
---@param reach number
---@param size number
---@return planecut.Scene scene
local function cluttered(scene, chosen, around, reach, size)
  local between = random(~(chosen.seed or 1))
  for k = 0, (chosen.clutter or 0) - 1 do
    local model = CLUTTER[k % #CLUTTER + 1]
    local x, y = around[1] + between(-reach, reach), around[2] + between(-reach, reach) / 2
    local extent = vector.scale(size * between(0.6, 1.4), model.size)
    local base = around[3] - 0.2 * extent[3] -- sunk, so that it rests on the surface in spite of its dents
    scene[#scene + 1] = standing(model.kind, x, y, base, extent, between(0, 360))
    scene[#scene].dents = model.dents
  end
  return scene
end

---A corridor with a pillar and a door: the first scene of Hegde, Ye and Anderson.
---@param given? planecut.SceneOptions
---@return planecut.Scene
function scenes.hallway(given)
  local chosen = options.check("hallway", given, RULES)
  local between = random(chosen.seed or 1)
  local width, length = between(1.8, 2.6), between(5, 6.5)
  local scene = {
    room(width, length, 2.6),
    standing("box", width / 2, between(2.2, 3), 0, { 0.5, 0.5, 2.6 }),
    standing("box", between(-0.4, 0), length - 1, 0, { 0.9, 0.4, 2 }),
    eye = { between(-0.3, 0.3), 0, between(0.9, 1.3) },
    target = { between(-0.5, 0.5), 4, 0.6 },
  }
  return cluttered(scene, chosen, { 0, 3, 0 }, 0.8, 0.55)
end

---Steps between two walls: their second scene.
---@param given? planecut.SceneOptions
---@return planecut.Scene
function scenes.stairway(given)
  local chosen = options.check("stairway", given, RULES)
  local between = random(chosen.seed or 1)
  local rise, run, width = between(0.15, 0.19), between(0.26, 0.32), between(1.3, 1.8)
  local scene = {
    room(width, 5, 3.5),
    eye = { between(-0.2, 0.2), 0, between(1.3, 1.6) },
    target = { between(-0.3, 0.3), 1.7, 0.4 },
    rise = rise,
    run = run,
  }
  for step = 1, 5 do
    scene[#scene + 1] = standing("box", 0, 1.2 + run * (step - 1) + 2, rise * (step - 1), { 3, 4, rise })
  end
  return cluttered(scene, chosen, { 0, 1.2 + run / 2, rise }, 0.3, 0.25)
end

---Two boxes and a bin on a floor: their third scene.
---@param given? planecut.SceneOptions
---@return planecut.Scene
function scenes.obstacles(given)
  local chosen = options.check("obstacles", given, RULES)
  local between = random(chosen.seed or 1)
  ---@param x number
  ---@return planecut.Shape
  local function box(x)
    local size = { between(0.3, 0.45), between(0.3, 0.45), between(0.25, 0.5) }
    return standing("box", x, between(1.6, 2.4), 0, size, between(20, 70))
  end
  local scene = {
    room(between(3, 4), between(4, 4.6), 2.6),
    box(-0.62),
    box(0.62),
    standing("cylinder", 0, between(1.7, 2.4), 0, { 0.32, 0.32, between(0.35, 0.5) }),
    eye = { between(-0.2, 0.2), 0, between(1.1, 1.4) },
    target = { 0, 2.1, 0.2 },
  }
  return cluttered(scene, chosen, { 0, 2.4, 0 }, 1.2, 0.45)
end

---A table with a box, a book, a mug and a ball on it.
---@param given? planecut.SceneOptions
---@return planecut.Scene
function scenes.desk(given)
  local chosen = options.check("desk", given, RULES)
  local between = random(chosen.seed or 1)
  local scene = {
    room(3.5, between(3, 3.6), 2.6),
    standing("box", 0, 1.2, 0.68, { 1.5, 0.8, 0.07 }, between(-12, 12)),
    standing("box", -0.35, 1.3, 0.75, { between(0.15, 0.25), 0.2, between(0.12, 0.25) }, between(20, 70)),
    standing("box", between(-0.1, 0.1), 1, 0.75, { 0.25, 0.18, between(0.04, 0.06) }, between(-30, 30)),
    standing("cylinder", 0.38, between(1, 1.1), 0.75, { 0.13, 0.13, 0.16 }),
    standing("sphere", 0.15, 1.4, 0.75, { 0.2, 0.2, 0.2 }),
    eye = { between(-0.2, 0.2), 0.1, between(1.3, 1.5) },
    target = { 0, 1.2, 0.8 },
  }
  return cluttered(scene, chosen, { 0, 1.2, 0.75 }, 0.6, 0.18)
end

local PATCH_RULES = {
  k = options.integer(1, 64),
  count = options.integer(1, 1 << 24),
  sigma = options.not_negative,
  seed = options.integer(0),
}

local PATCH_SPACING = 1.2 -- between centres, which keeps most patches from crossing

---A random place in a cube that is clear of the others.
---@param others planecut.Vector[]
---@param reach number half the cube's side
---@param between fun(low?: number, high?: number): number
---@return planecut.Vector
local function clear_place(others, reach, between)
  local place = { between(-reach, reach), between(-reach, reach), between(-reach, reach) }
  for _, other in ipairs(others) do
    if vector.length(vector.add(place, -1, other)) <= PATCH_SPACING then return clear_place(others, reach, between) end
  end
  return place
end

---A cloud of k flat patches, about a unit wide, at random places and angles.
---@param given? { k?: integer, count?: integer, sigma?: number, seed?: integer }
---@return planecut.Cloud cloud
---@return planecut.Truth truth
function scenes.patches(given)
  local chosen = options.check("patches", given, PATCH_RULES)
  local between, normal = random(chosen.seed or 1)
  local k = chosen.k or 3
  local points, labels, planes, centres = {}, {}, {}, {}
  for label = 1, k do
    centres[label] = clear_place(centres, k ^ (1 / 3), between)
    local axes = vector.basis { normal(), normal(), normal() }
    local width, length = between(0.4, 0.6), between(0.4, 0.6)
    planes[label] = { normal = axes[3], d = -vector.dot(axes[3], centres[label]), surface = label }
    for _ = 1, ((chosen.count or (500 * k)) + label - 1) // k do
      local u, v = between(-width, width), between(-length, length)
      local flat = vector.add(vector.add(centres[label], u, axes[1]), v, axes[2])
      points[#points + 1] = vector.add(flat, (chosen.sigma or 0.005) * normal(), axes[3])
      labels[#labels + 1] = label
    end
  end
  return core.cloud.new(points), { labels = core.labels.new(labels), planes = planes }
end

return scenes
