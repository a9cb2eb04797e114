-- Matches the planes of two frames, and keeps their ids along a sequence.
local options = require "planecut.base.options"
local vector = require "planecut.base.vector"

local tracking = {}

local ANGLE = 12 -- degrees that a plane may turn between frames
local GAP = 0.06 -- how far it may move along its normal, over its distance from the scene's middle or sensor
local SLIDE = 0.3 -- the weight of its centroid's move, which only tells coplanar pieces apart

local MATCH_RULES = { angle = options.positive, gap = options.positive, transform = options.transform }
local TRACKER_RULES = { angle = options.positive, gap = options.positive, memory = options.integer(0) }

---@class planecut.Trace
---@field normal planecut.Vector
---@field centroid planecut.Vector
---@field count integer
---@field id? integer
---@field seen? integer

---@param plane planecut.Plane|planecut.Trace
---@param matrix? number[][]
---@return planecut.Trace
local function moved(plane, matrix)
  local trace = { normal = plane.normal, centroid = plane.centroid, count = plane.count }
  trace.id, trace.seen = plane.id, plane.seen
  if matrix then
    trace.normal = vector.apply(matrix, plane.normal)
    trace.centroid = vector.add(vector.apply(matrix, plane.centroid), 1, { matrix[1][4], matrix[2][4], matrix[3][4] })
  end
  return trace
end

---The mean distance of a result's planes from its sensor or, without one, from its largest plane.
---@param result planecut.Result
---@return number
local function scale_of(result)
  local planes, sum, weight = result:find(), 0, 0
  local sensor = options.kind(result.source) == "Image" and { 0, 0, 0 } or result.source:viewpoint()
  for _, plane in ipairs(planes) do
    local distance = vector.length(vector.add(plane.centroid, -1, sensor or planes[1].centroid))
    sum, weight = sum + plane.count * math.max(distance, 30 * plane.rms), weight + plane.count
  end
  return math.max(sum / math.max(weight, 1), 1e-12)
end

---The cheapest pairs first, each plane once.
---@param traces table<integer, planecut.Trace>
---@param result planecut.Result
---@param chosen table
---@return table<integer, integer> matches the key of a trace, by label
local function pair_up(traces, result, chosen)
  local scale, options_by_cost = scale_of(result), {}
  for _, plane in ipairs(result:find()) do
    for key, old in pairs(traces) do
      local slide = vector.add(plane.centroid, -1, old.centroid)
      local turn = vector.angle(old.normal, plane.normal) / (chosen.angle or ANGLE)
      local gap = math.abs(vector.dot(vector.add(old.normal, 1, plane.normal), slide)) / 2 / (chosen.gap or GAP * scale)
      if turn <= 1 and gap <= 1 then
        local cost = turn + gap + SLIDE * (vector.length(slide) / scale + math.abs(math.log(plane.count / old.count)))
        options_by_cost[#options_by_cost + 1] = { cost = cost, label = plane.label, key = key }
      end
    end
  end
  table.sort(options_by_cost, function(a, b)
    return a.cost < b.cost or a.cost == b.cost and (a.label < b.label or a.label == b.label and a.key < b.key)
  end)
  local matches, taken = {}, {}
  for _, pair in ipairs(options_by_cost) do
    if not matches[pair.label] and not taken[pair.key] then
      matches[pair.label], taken[pair.key] = pair.key, true
    end
  end
  return matches
end

---For each label of `after` that has a match, the label of the same plane in `before`.
---@param before planecut.Result
---@param after planecut.Result
---@param given? { angle?: number, gap?: number, transform?: number[][] }
---@return table<integer, integer>
function tracking.match(before, after, given)
  options.expect(options.kind(before) == "Result", "match", 1, "result", before)
  options.expect(options.kind(after) == "Result", "match", 2, "result", after)
  local chosen, traces = options.check("match", given, MATCH_RULES), {}
  for _, plane in ipairs(before:find()) do
    traces[plane.label] = moved(plane, chosen.transform)
  end
  return pair_up(traces, after, chosen)
end

---Returns a function that sets `id` on the planes of each result in turn. A plane that is lost for
---up to `memory` frames keeps its id. `transform` takes the last frame's points into this one's.
---@param given? { angle?: number, gap?: number, memory?: integer }
---@return fun(result: planecut.Result, step?: { transform?: number[][] }): planecut.Result
function tracking.tracker(given)
  local chosen, traces, frame, last_id = options.check("tracker", given, TRACKER_RULES), {}, 0, 0
  return function(result, step)
    options.expect(options.kind(result) == "Result", "track", 1, "result", result)
    local transform = options.check("track", step, { transform = options.transform }).transform
    frame = frame + 1
    for id, trace in pairs(traces) do
      traces[id] = frame - trace.seen <= (chosen.memory or 5) + 1 and moved(trace, transform) or nil
    end
    local matches = pair_up(traces, result, chosen)
    for _, plane in ipairs(result:find()) do
      last_id = last_id + (matches[plane.label] and 0 or 1)
      plane.id = matches[plane.label] or last_id
      traces[plane.id] = moved(plane)
      traces[plane.id].seen = frame
    end
    return result
  end
end

return tracking
