-- The rigid motion that takes planes onto their matches, by reweighted least squares: first the turn,
-- from how each pair's extent tilts, and then the shift, from how far each pair lies apart.
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local ROUNDS = 6 -- of reweighting, which also linearise the turn afresh
local FIXING = math.sin(math.rad(15)) -- a plane at a lesser angle to a direction does not fix it
local MIN_TRUST = 0.05 -- a pair whose weight falls below this share is a false match
local WAVINESS = 2e-4 -- the error that no number of points averages out, as a share of the scene's size

---@class planecut.Motion
---@field transform number[][] 4x4, from the earlier frame's points to the later one's
---@field free { translations: planecut.Vector[], rotations: planecut.Vector[] } that no plane fixes
---@field count integer pairs of planes that agree with it

---@param v planecut.Vector
---@param turn planecut.Vector along the axis, as long as the angle in radians
---@return planecut.Vector
local function turned(v, turn)
  local angle = vector.length(turn)
  if angle == 0 then return v end
  local axis = vector.scale(1 / angle, turn)
  local across = vector.cross(axis, v)
  return vector.add(vector.add(v, math.sin(angle), across), 1 - math.cos(angle), vector.cross(axis, across))
end

---Solves row . x = -residual for all rows, along the directions that some trusted plane fixes.
---@param rows { [1]: planecut.Vector, residual: number, pair: table }[]
---@param leverage fun(normal: planecut.Vector, direction: planecut.Vector): number
---@return planecut.Vector solution
---@return planecut.Vector[] free
local function solve(rows, leverage)
  local matrix, gradient, solution, free = vector.zero_matrix(), { 0, 0, 0 }, { 0, 0, 0 }, {}
  for _, row in ipairs(rows) do
    local weight = row.pair.weight * row.pair.trust
    vector.add_square(matrix, weight, row[1])
    gradient = vector.add(gradient, weight * row.residual, row[1])
  end
  for _, direction in ipairs(vector.eigen(matrix)) do
    local fixed = false
    for _, row in ipairs(rows) do
      fixed = fixed or row.pair.trust > MIN_TRUST and leverage(row.pair.target.normal, direction) > FIXING
    end
    if fixed and direction.value > 0 then
      solution = vector.add(solution, -vector.dot(gradient, direction) / direction.value, direction)
    else
      free[#free + 1] = vector.scale(1, direction)
    end
  end
  return solution, free
end

---@param normal planecut.Vector
---@param axis planecut.Vector
---@return number
local function across(normal, axis)
  return vector.length(vector.cross(normal, axis))
end

---@param normal planecut.Vector
---@param direction planecut.Vector
---@return number
local function along(normal, direction)
  return math.abs(vector.dot(normal, direction))
end

---@param matched table[]
---@param rotation planecut.Vector[] the images of x, y and z; changed in place
---@return planecut.Vector[] free
local function improve_rotation(matched, rotation)
  local rows = {}
  for _, pair in ipairs(matched) do
    local normal = vector.combine(rotation, pair.normal)
    pair.squares = 0
    for _, arm in ipairs(pair.arms) do
      rows[#rows + 1] = { vector.cross(normal, arm), residual = vector.dot(normal, arm), pair = pair }
      pair.squares = pair.squares + rows[#rows].residual ^ 2
    end
  end
  local turn, free = solve(rows, across)
  for k = 1, 3 do
    rotation[k] = turned(rotation[k], turn)
  end
  return free
end

---The planes are compared where the later one was seen. Cauchy's weights then discount false matches,
---on a scale that follows the typical misfit down to the noise.
---@param matched table[]
---@param rotation planecut.Vector[]
---@return planecut.Vector shift
---@return planecut.Vector[] free
local function find_shift(matched, rotation)
  local rows, typical, total = {}, 0, 0
  for k, pair in ipairs(matched) do
    local normal = vector.combine(rotation, pair.normal)
    rows[k] = { vector.scale(-1, normal), residual = vector.dot(normal, pair.centroid) + pair.d, pair = pair }
  end
  local shift, free = solve(rows, along)
  for _, row in ipairs(rows) do
    local pair = row.pair
    pair.misfit = (pair.squares + (row.residual + vector.dot(row[1], shift)) ^ 2) / pair.variance
    typical, total = typical + pair.size * pair.trust * pair.misfit, total + pair.size * pair.trust
  end
  for _, pair in ipairs(matched) do
    pair.trust = 1 / (1 + pair.misfit / math.max(typical / total, 1))
  end
  return shift, free
end

---@param before planecut.Plane[] already under the guess
---@param after planecut.Plane[] their matches
---@param pivot planecut.Vector a point that free directions leave in place
---@param scale number the scene's size
---@param guess? number[][]
---@return planecut.Motion
return function(before, after, pivot, scale, guess)
  local matched = {}
  for k, old in ipairs(before) do
    local new = after[k]
    local centroid = new.centroid or vector.add(pivot, -vector.dot(new.normal, pivot) - new.d, new.normal)
    local pair = { target = new, normal = old.normal, d = old.d + vector.dot(old.normal, pivot), trust = 1 }
    pair.centroid, pair.arms =
      vector.add(centroid, -1, pivot), values.arms_or(new, values.result_of(new) and 0 or scale)
    pair.size = math.max(math.min(new.count or 1, old.count or math.huge), 1)
    pair.variance = ((old.rms or 0) ^ 2 + (new.rms or 0) ^ 2) / 8 + (WAVINESS * scale) ^ 2
    pair.weight = pair.size / pair.variance
    matched[k] = pair
  end
  local rotation, shift, free = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, nil, {}
  for _ = 1, ROUNDS do
    free.rotations = improve_rotation(matched, rotation)
    shift, free.translations = find_shift(matched, rotation)
  end
  local count, transform = 0, { {}, {}, {}, { 0, 0, 0, 1 } }
  for _, pair in ipairs(matched) do
    count = count + (pair.trust > MIN_TRUST and 1 or 0)
  end
  guess = guess or { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
  for k = 1, 4 do
    local column = { guess[1][k], guess[2][k], guess[3][k] }
    column = vector.combine(rotation, k == 4 and vector.add(column, -1, pivot) or column)
    if k == 4 then
      column = vector.add(column, 1, vector.add(pivot, 1, shift --[[@as planecut.Vector]]))
    end
    transform[1][k], transform[2][k], transform[3][k] = column[1], column[2], column[3]
  end
  return { transform = transform, free = free, count = count }
end
