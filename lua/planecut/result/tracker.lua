-- Matches the planes of two frames, finds the motion between them, and keeps ids along a sequence.
local core = require "planecut.core"
local floors = require "planecut.result.floor"
local motion_of = require "planecut.result.motion"
local options = require "planecut.base.options"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local tracking = {}

local ANGLE = 12 -- degrees that a plane may turn between frames
local GAP = 0.06 -- how far it may move along its normal, over its distance from the scene's middle or sensor
local MEMORY = 5 -- frames

local MATCH_RULES = { angle = options.positive, gap = options.positive, transform = options.transform }
local TRACKER_RULES = { angle = options.positive, gap = options.positive, memory = options.integer(0) }
local STEP_RULES = { transform = options.transform }

---@alias planecut.Planes planecut.Result|planecut.Plane[]

---The planes that have an equation, and each one's place among all.
---@param given any
---@param caller string
---@param position integer
---@return planecut.Plane[] planes
---@return integer[] places
local function check_planes(given, caller, position)
  local kind, planes, places = options.kind(given), {}, {}
  local list = kind == "Result" and given.planes or not kind and given
  options.expect(type(list) == "table", caller, position, "result or list of planes", given, 1)
  for place, plane in ipairs(list) do
    options.expect(options.kind(plane) == "Plane", caller, position, "result or list of planes", plane, 1)
    if plane.normal then
      planes[#planes + 1], places[#places + 1] = plane, place
    end
  end
  return planes, places
end

---The sensor's place or else that of the first plane, and the planes' mean distance from there.
---@param planes planecut.Plane[]
---@return planecut.Vector pivot
---@return number scale
local function pivot_of(planes)
  local result, sum, weight = values.result_of(planes[1]), 0, 0
  local sensor = result and floors.sensor(result)
  local pivot = sensor or planes[1] and planes[1].centroid or { 0, 0, 0 }
  for _, plane in ipairs(planes) do
    local at, count = plane.centroid, plane.count or 1
    local distance = at and math.sqrt((at[1] - pivot[1]) ^ 2 + (at[2] - pivot[2]) ^ 2 + (at[3] - pivot[3]) ^ 2)
      or math.abs(vector.dot(plane.normal, pivot) + plane.d)
    sum, weight = sum + count * math.max(distance, 30 * (plane.rms or 0)), weight + count
  end
  return pivot, math.max(sum / math.max(weight, 1), 1e-12)
end

---@param planes planecut.Plane[]
---@param matrix? number[][]
---@return planecut.Plane[]
local function moved(planes, matrix)
  if not matrix then return planes end
  local list = {}
  for k, plane in ipairs(planes) do
    list[k] = values.transform(plane, matrix)
  end
  return list
end

---@param before planecut.Plane[]
---@param after planecut.Plane[]
---@param chosen table
---@return integer[] places for each plane after, that of its match before, or 0
local function pair_up(before, after, chosen)
  local _, scale = pivot_of(after)
  return core.match(before, after, chosen.angle or ANGLE, chosen.gap or GAP * scale, scale)
end

---For each label of `after` that has a match, the label of the same plane in `before`. In a list, a
---plane's place stands for its label.
---@param before planecut.Planes
---@param after planecut.Planes
---@param given? { angle?: number, gap?: number, transform?: number[][] }
---@return table<integer, integer>
function tracking.match(before, after, given)
  local old, old_places = check_planes(before, "match", 1)
  local new, new_places = check_planes(after, "match", 2)
  local chosen, matches = options.check("match", given, MATCH_RULES), {}
  for k, place in ipairs(pair_up(moved(old, chosen.transform), new, chosen)) do
    matches[new_places[k]] = old_places[place]
  end
  return matches
end

---The rigid motion that takes `before` onto `after`. Along free directions it follows `transform`.
---@param before planecut.Planes
---@param after planecut.Planes
---@param given? { angle?: number, gap?: number, transform?: number[][] }
---@return planecut.Motion
function tracking.motion(before, after, given)
  local old, new = check_planes(before, "motion", 1), check_planes(after, "motion", 2)
  local chosen = options.check("motion", given, MATCH_RULES)
  old = moved(old, chosen.transform)
  local from, to = {}, {}
  for k, place in ipairs(pair_up(old, new, chosen)) do
    if place > 0 then
      from[#from + 1], to[#to + 1] = old[place], new[k]
    end
  end
  local pivot, scale = pivot_of(new)
  return motion_of(from, to, pivot, scale, chosen.transform)
end

---Sets the ids, and returns the traces that are left: the planes, and then those lost lately.
---@param traces table[]
---@param planes planecut.Plane[]
---@param matches integer[]
---@param state table
---@return table[]
local function pass_ids(traces, planes, matches, state)
  local kept, taken = {}, {}
  for k, plane in ipairs(planes) do
    local trace = traces[matches[k]]
    state.last_id = state.last_id + (trace and 0 or 1)
    plane.id = trace and trace.id or state.last_id
    taken[plane.id], state.seen[plane.id] = true, state.frame
    kept[k] = {
      normal = plane.normal,
      d = plane.d,
      centroid = plane.centroid,
      count = plane.count,
      rms = plane.rms,
      id = plane.id,
    }
  end
  for _, trace in ipairs(traces) do
    if state.frame - state.seen[trace.id] > state.memory then
      state.seen[trace.id] = nil
    elseif not taken[trace.id] then
      kept[#kept + 1] = trace
    end
  end
  return kept
end

---Returns a function that sets `id` on the planes of each result in turn, and `last_floor` on the result.
---A plane that is lost for up to `memory` frames keeps its id. `transform` takes the last frame's points
---into this one's.
---@param given? { angle?: number, gap?: number, memory?: integer }
---@return fun(result: planecut.Result, step?: { transform?: number[][] }): planecut.Result
function tracking.tracker(given)
  local chosen, traces, last = options.check("tracker", given, TRACKER_RULES), {}, nil
  local state = { frame = 0, last_id = 0, seen = {}, memory = chosen.memory or MEMORY, placed = 1 }
  return function(result, step)
    options.expect(options.kind(result) == "Result", "track", 1, "result", result)
    local transform, planes = options.check("track", step, STEP_RULES).transform, values.defined(result)
    local before = moved(traces, transform)
    local matches = pair_up(before, planes, chosen)
    state.frame = state.frame + 1
    if last then
      local floor, placed = floors.carry(last, transform, before, planes, matches)
      state.placed = placed and state.frame or state.placed
      result.last_floor = state.frame - state.placed <= state.memory and floor or nil
    end
    traces, last = pass_ids(before, planes, matches, state), result
    return result
  end
end

return tracking
