-- Moves the corners of outlines onto the lines and corners where their planes meet.
local vector = require "planecut.base.vector"

local REACH = 0.06 -- of the side of a square of the smaller plane's area: outlines stop that short of an edge
local SIGMAS = 4 -- and this many rms errors more
local GROWTH = 0.5 -- of that side for the larger plane: how far two planes of a shell may grow to meet
local MIN_ANGLE = 20 -- degrees; where flatter planes meet is too uncertain
local CORNER_REACH, NOTCH_REACH = 2, 3 -- times as far: to a corner, and across a notch where points were missed

---Where two planes meet, as far along as both reach.
---@class planecut.Crease
---@field [integer] planecut.Plane
---@field point planecut.Vector
---@field along planecut.Vector
---@field low number
---@field high number
---@field reach number within which an outline moves onto it
---@field growth number the same, if that makes the outline larger
---@field spots planecut.Spot[] that outlines have put on it

---A vertex, with the creases that it lies on as keys.
---@alias planecut.Spot table

---@param a planecut.Vector
---@param b planecut.Vector
---@return number
local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

---@param crease planecut.Crease
---@param point planecut.Vector
---@return number
local function place_along(crease, point)
  return vector.dot(crease.along, point) - vector.dot(crease.along, crease.point)
end

---A plane on its way into a model.
---@class planecut.Sheet
---@field plane planecut.Plane
---@field is_shell? boolean
---@field rings table[] lists of spots, largest first, each with its signed `area`
---@field creases planecut.Crease[]

---@param a planecut.Sheet
---@param b planecut.Sheet
---@param gap? number
local function add_crease(a, b, gap)
  if a.plane:angle(b.plane) < MIN_ANGLE then return end
  local crease = { a.plane, b.plane, low = -math.huge, high = math.huge, spots = {} }
  local side, other = math.sqrt(a.plane:area()), math.sqrt(b.plane:area())
  crease.reach = gap or REACH * math.min(side, other) + SIGMAS * math.max(a.plane.rms, b.plane.rms)
  crease.growth = math.max(crease.reach, a.is_shell and b.is_shell and GROWTH * math.max(side, other) or 0)
  crease.point, crease.along = a.plane:intersect(b.plane)
  for _, sheet in ipairs { a, b } do
    local low, high = math.huge, -math.huge
    for _, ring in ipairs(sheet.rings) do
      for _, point in ipairs(ring) do
        low = math.min(low, place_along(crease, point))
        high = math.max(high, place_along(crease, point))
      end
    end
    crease.low = math.max(crease.low, low - crease.growth)
    crease.high = math.min(crease.high, high + crease.growth)
    table.insert(sheet.creases, crease)
  end
end

---Between planes that touch, and between any two of the shell.
---@param sheets planecut.Sheet[]
---@param gap? number
local function add_creases(sheets, gap)
  local holders, shell = {}, {}
  for _, sheet in ipairs(sheets) do
    local others, met = table.move(shell, 1, sheet.is_shell and #shell or 0, 1, {}), {}
    for _, neighbour in ipairs(sheet.plane:neighbours()) do
      others[#others + 1] = holders[neighbour]
    end
    for _, other in ipairs(others) do
      if not met[other] then add_crease(other, sheet, gap) end
      met[other] = true
    end
    for _, piece in ipairs(sheet.plane.pieces or { sheet.plane }) do
      holders[piece] = sheet
    end
    shell[#shell + 1] = sheet.is_shell and sheet or nil
  end
end

---The one spot where a plane's two creases meet, unless they are nearly parallel.
---@param corners table<string, planecut.Spot|false>
---@param plane planecut.Plane
---@param a planecut.Crease
---@param b planecut.Crease
---@return planecut.Spot|false
local function corner_of(corners, plane, a, b)
  if math.abs(vector.dot(a.along, b.along)) > math.cos(math.rad(MIN_ANGLE)) then return false end
  local second, third = a[a[1] == plane and 2 or 1], b[b[1] == plane and 2 or 1]
  local labels = { plane.label, second.label, third.label }
  table.sort(labels)
  local key = table.concat(labels, " ")
  corners[key] = corners[key] or plane:intersect(second, third) or false
  return corners[key]
end

---Notes that an outline uses a corner.
---@param corner planecut.Spot
---@param ... planecut.Crease that it lies on
---@return planecut.Spot corner
local function claim(corner, ...)
  for _, crease in ipairs { ... } do
    if not corner[crease] then table.insert(crease.spots, corner) end
    corner[crease] = true
  end
  corner.is_corner = true
  return corner
end

---The spot on a crease for a point, which the other plane may have made already.
---@param crease planecut.Crease
---@param foot planecut.Vector
---@return planecut.Spot
local function spot_on(crease, foot)
  local best, least = nil, crease.reach
  for _, spot in ipairs(crease.spots) do
    if distance(spot, foot) < least then
      best, least = spot, distance(spot, foot)
    end
  end
  if best then return best end
  local spot = { foot[1], foot[2], foot[3], [crease] = true, crease = crease }
  table.insert(crease.spots, spot)
  return spot
end

---How far a point of a plane's outline may move onto a crease. A stray beyond the other plane may move farther.
---@param crease planecut.Crease
---@param plane planecut.Plane
---@param point planecut.Vector
---@param may_grow? boolean
---@return number
local function reach_for(crease, plane, point, may_grow)
  local other = crease[crease[1] == plane and 2 or 1]
  local height, usual = vector.dot(other.normal, point) + other.d, other:distance(plane.centroid)
  if height * usual < 0 then return (may_grow and 2 or 1) * NOTCH_REACH * crease.reach end
  return may_grow and math.abs(height) < math.abs(usual) and crease.growth or crease.reach
end

---@param corners table<string, planecut.Spot|false>
---@param plane planecut.Plane
---@param creases planecut.Crease[]
---@param point planecut.Vector
---@param may_grow? boolean
---@return planecut.Spot
local function snap(corners, plane, creases, point, may_grow)
  local near = {}
  for order, crease in ipairs(creases) do
    local place = place_along(crease, point)
    local foot = vector.add(crease.point, place, crease.along)
    local apart = place >= crease.low and place <= crease.high and distance(foot, point) or math.huge
    local reach = apart <= NOTCH_REACH * crease.growth and reach_for(crease, plane, point, may_grow) or 0
    if apart <= math.max(reach, CORNER_REACH * crease.reach) then
      near[#near + 1] = { crease = crease, foot = foot, distance = apart, order = order, reach = reach }
    end
  end
  table.sort(near, function(a, b)
    return a.distance < b.distance or a.distance == b.distance and a.order < b.order
  end)
  if not (near[1] and near[1].distance <= near[1].reach) then return point end
  for k = 2, #near do
    local a, b = near[1].crease, near[k].crease
    local corner = corner_of(corners, plane, a, b)
    if corner and distance(corner, point) <= CORNER_REACH * math.max(near[1].reach, near[k].reach) then
      return claim(corner, a, b)
    end
  end
  return spot_on(near[1].crease, near[1].foot)
end

---@param crease planecut.Crease
---@param spot planecut.Spot
---@return boolean
local function is_shallow(crease, spot)
  local foot = vector.add(crease.point, place_along(crease, spot), crease.along)
  return distance(spot, foot) <= NOTCH_REACH * crease.reach
end

---A wall that runs on along the ceiling also does along the floor. Returns the spot that makes its end square.
---@param sheet planecut.Sheet
---@param from planecut.Spot
---@param to planecut.Spot on a crease that is parallel to the first one's
---@return planecut.Spot[]?
local function squared_end(sheet, from, to)
  for _, pair in ipairs { { from, to }, { to, from } } do
    local crease, other = pair[1].crease, pair[2].crease
    local foot = vector.add(crease.point, place_along(crease, pair[2]), crease.along)
    local turn = vector.cross(vector.add(foot, -1, from), vector.add(to, -1, foot))
    local is_shell = crease.growth > crease.reach and other.growth > other.reach
    if is_shell and vector.dot(sheet.plane.normal, turn) > 0 then return { spot_on(crease, foot) } end
  end
end

---What a stretch of a ring becomes, between two spots on creases. Where points were missed, it makes a
---shallow notch in one crease, or cuts off the corner of two.
---@param corners table<string, planecut.Spot|false>
---@param sheet planecut.Sheet
---@param from planecut.Spot
---@param between planecut.Spot[]
---@param to planecut.Spot
---@return planecut.Spot[]
local function mend(corners, sheet, from, between, to)
  local function is_along(a, b)
    for _, spot in ipairs(between) do
      if not (is_shallow(a, spot) or is_shallow(b, spot)) then return false end
    end
    return true
  end
  for _, crease in ipairs(sheet.creases) do
    if from[crease] and to[crease] and is_along(crease, crease) then return {} end
  end
  local a, b = from.crease, to.crease
  local corner = a and b and is_along(a, b) and corner_of(corners, sheet.plane, a, b)
  if not corner then return a and b and #between == 0 and squared_end(sheet, from, to) or between end
  local reach = NOTCH_REACH * math.max(a.reach, b.reach)
  local nearer, farther = distance(corner, from), distance(corner, to)
  local is_small = math.min(nearer, farther) <= reach and math.max(nearer, farther) <= NOTCH_REACH * reach
  local grows = #between == 0 and (nearer + farther) / 2 <= CORNER_REACH * math.min(a.growth, b.growth)
  return (is_small or grows) and { claim(corner, a, b) } or between
end

---@param corners table<string, planecut.Spot|false>
---@param sheet planecut.Sheet
---@param ring planecut.Spot[]
---@return planecut.Spot[]
local function mend_ring(corners, sheet, ring)
  local places, mended = {}, {}
  for k, spot in ipairs(ring) do
    places[#places + 1] = (spot.crease or spot.is_corner) and k or nil
  end
  if #places < 2 then return ring end
  for k, from in ipairs(places) do
    local to, between = places[k + 1] or places[1] + #ring, {}
    for place = from + 1, to - 1 do
      between[#between + 1] = ring[(place - 1) % #ring + 1]
    end
    between = mend(corners, sheet, ring[from], between, ring[(to - 1) % #ring + 1])
    mended[#mended + 1] = ring[from]
    table.move(between, 1, #between, #mended + 1, mended)
  end
  return mended
end

---Leaves out the spots that a test calls needless, given those before and after them, until none is.
---@param ring planecut.Spot[]
---@param is_needless fun(before: planecut.Spot, spot: planecut.Spot, after: planecut.Spot): any
---@return planecut.Spot[]
local function without(ring, is_needless)
  local kept = {}
  for k, spot in ipairs(ring) do
    local before, after = kept[#kept] or ring[#ring], ring[k + 1] or kept[1] or spot
    kept[#kept + 1] = spot ~= before and not is_needless(before, spot, after) and spot or nil
  end
  return #kept < #ring and without(kept, is_needless) or kept
end

---@param corners table<string, planecut.Spot|false>
---@param sheet planecut.Sheet
---@param ring planecut.Vector[]
---@return planecut.Spot[]
local function snap_ring(corners, sheet, ring)
  local function is_bay(before, spot, after) -- it turns inwards, and no other planes meet there
    local turn = vector.cross(vector.add(spot, -1, before), vector.add(after, -1, spot))
    return not spot.is_corner and vector.dot(sheet.plane.normal, turn) <= 0
  end
  local function is_straight(before, spot, after)
    return spot.crease and before[spot.crease] and after[spot.crease]
  end
  local spots = {}
  for k, point in ipairs(ring) do
    spots[k] = snap(corners, sheet.plane, sheet.creases, point)
  end
  if sheet.is_shell then
    spots = without(spots, is_bay)
    for k, spot in ipairs(spots) do
      spots[k] = spot.is_corner and spot or snap(corners, sheet.plane, sheet.creases, spot, true)
    end
    spots = without(spots, is_bay)
  end
  return without(mend_ring(corners, sheet, spots), is_straight)
end

---Changes the sheets' rings. Those that meet then share their spots.
---@param sheets planecut.Sheet[]
---@param gap? number
return function(sheets, gap)
  local corners = {}
  add_creases(sheets, gap)
  for _, sheet in ipairs(sheets) do
    local rings = {}
    for _, ring in ipairs(sheet.rings) do
      local spots = snap_ring(corners, sheet, ring) --[[@as table]]
      spots.area = ring.area
      rings[#rings + 1] = #spots >= 3 and spots or nil
    end
    sheet.rings = rings
  end
end
