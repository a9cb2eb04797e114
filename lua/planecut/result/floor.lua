-- Finds the surface that supports a scene: first which way is level, and then the lowest level plane.
local core = require "planecut.core"
local options = require "planecut.base.options"
local remember = require "planecut.result.remember"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local floors = {}

local MIN_SHARE = 0.01 -- of the planar points
local MAX_TILT = 65 -- degrees from a known `up`
local MIN_PITCH, STEEP, MAX_PITCH = -35, 70, 110 -- degrees by which a camera looks down
local MAX_ROLL, USUAL_ROLL = 45, 25 -- degrees
local PARALLEL = math.cos(math.rad(12))
local MIN_CORNER = 60 -- degrees between a floor and a wall
local WARP_ANGLE = 6 -- degrees by which a depth camera may bend a floor
local WEIGHED = 8 -- the largest planes that could be level, and as many others
local MIN_RESTING, MIN_CONTENTS = 0.005, 0.02 -- shares of the scene: on a floor seen from above, and in a bin
local DROP = 0.25 -- of a plane's radius: a small plane that is less far below it is a ditch, and not a floor
local PEER = 1 / 3 -- of a plane's points: a plane with as many is not small
local STEP = 0.1 -- of the sensor's height: a rise of the floor that is no error of tracking

---A group of coplanar pieces, which its largest stands for.
---@class planecut.Candidate
---@field pieces planecut.Plane[]
---@field plane planecut.Plane
---@field count integer
---@field roll? number degrees by which it is less level than the sensor's pitch explains
---@field steep? boolean it is level only if the camera looks straight down
---@field support? { on: number, behind: number, resting: number, bounds: boolean }

---@param result planecut.Result
---@return planecut.Vector?
function floors.sensor(result)
  if options.kind(result.source) == "Cloud" then return result.source:viewpoint() end
  return (select(3, core.view(result.source)))
end

---Returns the test of whether a normal could point up. Only a cloud's up is known: a camera is seldom
---rolled, but it may have any pitch.
---@param result planecut.Result
---@param up? planecut.Vector
---@return fun(normal: planecut.Vector): number?, boolean? roll and steep
local function level_test(result, up)
  local last, ahead = result.last_floor, nil
  if not up and options.kind(result.source) == "Image" then
    up, ahead = core.view(result.source)
  end
  up = up or { 0, 0, 1 }
  local is_camera = ahead and vector.length(ahead) > 0.5 -- a scanner looks all around
  local right = is_camera and vector.unit(vector.cross(ahead --[[@as planecut.Vector]], up))
  return function(normal)
    if last and vector.dot(normal, last.normal) > PARALLEL and ahead then return 0 end
    if not right then return vector.angle(normal, up) <= MAX_TILT and vector.angle(normal, up) or nil end
    local roll = math.abs(vector.angle(normal, right) - 90)
    local pitch = math.deg(math.atan(vector.dot(normal, vector.cross(right, up)), vector.dot(normal, up)))
    if roll <= MAX_ROLL and pitch >= MIN_PITCH and pitch <= (last and STEEP or MAX_PITCH) then
      return roll, pitch > STEEP
    end
  end
end

---The largest planes, each weighed against the scene.
---@param result planecut.Result
---@param up? planecut.Vector
---@return planecut.Candidate[]
local function candidates_of(result, up)
  local all, total, test = {}, 0, level_test(result, up)
  for k, pieces in ipairs(values.coplanar(values.defined(result))) do
    local count = 0
    for _, piece in ipairs(pieces) do
      count = count + piece.count
    end
    all[k], total = { pieces = pieces, plane = pieces[1], count = count }, total + count
  end
  local kept, planes, room = {}, {}, { [true] = 2 * WEIGHED, [false] = WEIGHED }
  for _, candidate in ipairs(all) do
    if candidate.count >= MIN_SHARE * total then
      candidate.roll, candidate.steep = test(candidate.plane.normal)
      local level = candidate.roll ~= nil
      room[level] = room[level] - 1
      if room[level] >= 0 then
        kept[#kept + 1], planes[#planes + 1] = candidate, candidate.plane
      end
    end
  end
  for k, support in ipairs(core.supports(result.source, result.labels, planes)) do
    kept[k].support = support
  end
  return kept
end

---@param a planecut.Candidate
---@param b planecut.Candidate
---@return boolean
local function is_parallel(a, b)
  return vector.dot(a.plane.normal, b.plane.normal) > PARALLEL
end

---@param candidates planecut.Candidate[]
---@param worth fun(candidate: planecut.Candidate): number|false|nil
---@return planecut.Candidate?
local function best_of(candidates, worth)
  local best, most = nil, 0
  for _, candidate in ipairs(candidates) do
    local value = worth(candidate) or 0
    if value > most then
      best, most = candidate, value
    end
  end
  return best
end

---A bin's near wall looks like a floor, and its floor like a wall. But its contents lie on its floor, and
---its wall has a rim, or faces another. Two planes far from a right angle are no floor and wall, so there
---the contents alone decide.
---@param bottom planecut.Candidate
---@param wall planecut.Candidate
---@param candidates planecut.Candidate[]
---@return boolean
local function is_bin(bottom, wall, candidates)
  if vector.angle(bottom.plane.normal, wall.plane.normal) < MIN_CORNER then
    return bottom.support.resting > math.max(MIN_CONTENTS, wall.support.resting)
  end
  local enclosed = not wall.support.bounds
  for _, other in ipairs(candidates) do
    enclosed = enclosed or vector.dot(other.plane.normal, wall.plane.normal) < -0.5
  end
  return enclosed and bottom.support.resting > math.max(MIN_CONTENTS, 5 * wall.support.resting)
end

---A plane that is level: the one with the most points in planes parallel to it, the least roll, and the
---least below it.
---@param candidates planecut.Candidate[]
---@return planecut.Candidate?
local function most_level(candidates)
  local level = best_of(candidates, function(candidate)
    if not candidate.roll or candidate.steep then return false end
    local count, support = candidate.count, assert(candidate.support)
    for _, other in ipairs(candidates) do
      count = count + (is_parallel(candidate, other) and other.count or 0)
    end
    return count * math.exp(-(candidate.roll / USUAL_ROLL) ^ 2) * support.on / (support.on + support.behind)
  end)
  local bottom = best_of(candidates, function(candidate)
    local support = assert(candidate.support)
    return candidate.steep
      and support.resting > MIN_RESTING
      and support.resting * support.on ^ 2 / (support.on + support.behind)
  end)
  return bottom and (not level or is_bin(bottom, level, candidates)) and bottom or level
end

---@param plane planecut.Plane
---@param point planecut.Vector
---@return number
local function height_over(plane, point)
  return vector.dot(plane.normal, point) + plane.d
end

---@param lower planecut.Candidate
---@param upper planecut.Candidate
---@return boolean
local function supports(lower, upper)
  local low, high = lower.plane, upper.plane
  local drop = math.min(-height_over(high, low.centroid), height_over(low, high.centroid))
  if drop <= 0 or lower.count >= PEER * upper.count then return drop > 0 end
  local arms = values.arms_or(high, 0)
  return drop > DROP * math.sqrt(vector.dot(arms[1], arms[1]) + vector.dot(arms[2], arms[2]))
end

---Whether two pieces meet in a slight bend. Across a step, their common plane would tilt more than either.
---@param piece planecut.Candidate
---@param floor planecut.Candidate
---@return boolean
local function is_warped_from(piece, floor)
  local a, b = piece.plane, floor.plane
  local angle = vector.angle(a.normal, b.normal)
  if angle >= WARP_ANGLE then return false end
  local reach = math.rad(angle) * vector.length(vector.add(a.centroid, -1, b.centroid)) + a.rms + b.rms
  local both = math.abs(height_over(a, b.centroid)) < reach and values.join { a, b } -- no fit spans a higher step
  return both
    and math.max(vector.angle(both.normal, a.normal), vector.angle(both.normal, b.normal)) < angle
    and math.abs(height_over(both, a.centroid)) < a.rms
    and math.abs(height_over(both, b.centroid)) < b.rms
end

---@param result planecut.Result
---@param up? planecut.Vector
---@return planecut.Plane?
local function seen_floor(result, up)
  local candidates = candidates_of(result, up)
  local level = most_level(candidates)
  local floor = level
    and best_of(candidates, function(candidate)
      return is_parallel(candidate, level) and candidate.count
    end)
  if not (level and floor) then return nil end
  for _, candidate in ipairs(candidates) do
    if is_parallel(candidate, level) and supports(candidate, floor) then floor = candidate end
  end
  local pieces = {}
  for _, candidate in ipairs(candidates) do
    if candidate == floor or options.kind(result.source) == "Image" and is_warped_from(candidate, floor) then
      table.move(candidate.pieces, 1, #candidate.pieces, #pieces + 1, pieces)
    end
  end
  return values.join(pieces)
end

---Whether a plane stands above the last floor, as a table does. A sensor that is back at its usual
---height over the plane has climbed onto it.
---@param plane planecut.Plane
---@param last planecut.Plane
---@param sensor planecut.Vector
---@return boolean
local function is_raised(plane, last, sensor)
  local over_last, usual =
    height_over(last, sensor), remember(last, "usual height", function()
      return height_over(last, sensor)
    end)
  local change = math.abs(height_over(plane, sensor) - usual)
  local climbed = change < math.min(STEP * usual, math.abs(over_last - usual))
  return vector.dot(plane.normal, last.normal) > PARALLEL
    and height_over(last, plane.centroid) > STEP * over_last
    and not climbed
end

---@param result planecut.Result
---@param up? planecut.Vector
---@return planecut.Plane?
function floors.find(result, up)
  local state, last = remember(result, "floor", table.pack), result.last_floor
  if not (state.known and state.last == last and not state.up and not up) then
    local floor = seen_floor(result, up)
    local hidden = last and (not floor or is_raised(floor, last, floors.sensor(result) or { 0, 0, 0 }))
    state.known, state.last, state.up, state.floor = true, last, up, hidden and last or floor
  end
  if state.floor and state.floor.pieces then state.floor.id = state.floor.pieces[1].id end
  return state.floor
end

---The floor of one frame in the next. It keeps its distance from the first matched plane that is parallel
---to it, which is the floor itself while that is seen.
---@param result planecut.Result the earlier frame
---@param transform? number[][]
---@param before planecut.Plane[] its planes, under the transform
---@param after planecut.Plane[]
---@param matches integer[] for each plane after, its place before
---@return planecut.Plane? floor
---@return boolean placed whether anything showed where it went
function floors.carry(result, transform, before, after, matches)
  local state = remember(result, "floor", table.pack)
  local old = state.known and state.floor or floors.find(result)
  if not old then return nil, false end
  local floor, anchor = transform and values.transform(old, transform) or old, nil
  for k, place in ipairs(matches) do
    local trace = before[place]
    if trace and vector.dot(trace.normal, floor.normal) > PARALLEL and (not anchor or trace.id == old.id) then
      anchor = k
    end
  end
  local fields = { normal = floor.normal, d = floor.d, rms = floor.rms, id = old.id, count = 0 }
  if anchor then
    local trace, plane = before[matches[anchor]], after[anchor]
    fields.normal = vector.unit(vector.add(vector.add(plane.normal, 1, floor.normal), -1, trace.normal))
    local spot = vector.add(trace.centroid, -height_over(plane, trace.centroid), plane.normal)
    fields.d = height_over(floor, trace.centroid) - vector.dot(fields.normal, spot)
  end
  local carried = assert(values.parse(fields))
  remember(carried, "usual height", function()
    return remember(old, "usual height", function()
      return height_over(old, floors.sensor(result) or { 0, 0, 0 })
    end)
  end)
  return carried, anchor ~= nil or transform ~= nil
end

return floors
