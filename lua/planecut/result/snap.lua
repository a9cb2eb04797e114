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

---The one spot where a plane's two creases meet, if that is near a point.
---@param corners table<string, planecut.Spot|false>
---@param plane planecut.Plane
---@param a planecut.Crease
---@param b planecut.Crease
---@param point planecut.Vector
---@return planecut.Spot?
local function corner_near(corners, plane, a, b, point)
  if math.abs(vector.dot(a.along, b.along)) > math.cos(math.rad(MIN_ANGLE)) then return nil end
  local second, third = a[a[1] == plane and 2 or 1], b[b[1] == plane and 2 or 1]
  local labels = { plane.label, second.label, third.label }
  table.sort(labels)
  local key = table.concat(labels, " ")
  corners[key] = corners[key] or plane:intersect(second, third) or false
  local corner = corners[key]
  if not corner or distance(corner, point) > CORNER_REACH * math.max(a.growth, b.growth) then return nil end
  for _, crease in ipairs { a, b } do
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
    local foot = place >= crease.low and place <= crease.high and vector.add(crease.point, place, crease.along)
    local grows = may_grow
      and foot
      and vector.dot(vector.add(foot, -1, point), vector.add(point, -1, plane.centroid)) > 0
    if foot and distance(foot, point) <= (grows and crease.growth or crease.reach) then
      near[#near + 1] = { crease = crease, foot = foot, distance = distance(foot, point), order = order }
    end
  end
  table.sort(near, function(a, b)
    return a.distance < b.distance or a.distance == b.distance and a.order < b.order
  end)
  for k = 2, #near do
    local corner = corner_near(corners, plane, near[1].crease, near[k].crease, point)
    if corner then return corner end
  end
  return near[1] and spot_on(near[1].crease, near[1].foot) or point
end

---Whether the spots between two places of a ring make only a shallow notch in a crease that both are on.
---@param ring planecut.Spot[]
---@param from integer
---@param to integer past the end if it wraps around
---@param creases planecut.Crease[]
---@return boolean
local function is_notch(ring, from, to, creases)
  for _, crease in ipairs(creases) do
    local shallow = ring[from][crease] and ring[(to - 1) % #ring + 1][crease]
    for k = from + 1, shallow and to - 1 or 0 do
      local spot = ring[(k - 1) % #ring + 1]
      local foot = vector.add(crease.point, place_along(crease, spot), crease.along)
      shallow = shallow and distance(spot, foot) <= NOTCH_REACH * crease.reach
    end
    if shallow then return true end
  end
  return false
end

---@param ring planecut.Spot[]
---@param snapped integer[] the places of the spots that are on creases
---@param creases planecut.Crease[]
---@return planecut.Spot[]
local function fill_notches(ring, snapped, creases)
  if #snapped < 2 then return ring end
  local kept = {}
  for k, from in ipairs(snapped) do
    local to = snapped[k + 1] or snapped[1] + #ring
    for place = from, to > from + 1 and is_notch(ring, from, to, creases) and from or to - 1 do
      kept[#kept + 1] = ring[(place - 1) % #ring + 1]
    end
  end
  return kept
end

---Leaves out the corners at which a ring turns inwards, unless two other planes meet there.
---@param ring planecut.Spot[]
---@param normal planecut.Vector that it runs anticlockwise around
---@return planecut.Spot[]
local function fill_bays(ring, normal)
  local kept = {}
  for k, spot in ipairs(ring) do
    local before, after = kept[#kept] or ring[#ring], ring[k + 1] or kept[1] or spot
    local turn = vector.dot(normal, vector.cross(vector.add(spot, -1, before), vector.add(after, -1, spot)))
    kept[#kept + 1] = (turn > 0 or spot.is_corner and spot ~= before) and spot or nil
  end
  return #kept < #ring and fill_bays(kept, normal) or kept
end

---@param corners table<string, planecut.Spot|false>
---@param sheet planecut.Sheet
---@param ring planecut.Vector[]
---@return planecut.Spot[]
local function snap_ring(corners, sheet, ring)
  local plane, creases = sheet.plane, sheet.creases
  local snapped, places, whole, kept = {}, {}, {}, {}
  for k, point in ipairs(ring) do
    snapped[k] = snap(corners, plane, creases, point)
    places[#places + 1] = snapped[k] ~= point and k or nil
  end
  snapped = fill_notches(snapped, places, creases)
  if sheet.is_shell then
    snapped = fill_bays(snapped, plane.normal)
    for k, spot in ipairs(snapped) do
      snapped[k] = spot.is_corner and spot or snap(corners, plane, creases, spot, true)
    end
    snapped = fill_bays(snapped, plane.normal)
  end
  for k, spot in ipairs(snapped) do
    local after = snapped[k % #snapped + 1]
    whole[#whole + 1] = spot ~= after and spot or nil
    if spot.crease and after.crease then -- the outline may have cut a corner off
      local middle = vector.scale(0.5, vector.add(spot, 1, after))
      whole[#whole + 1] = corner_near(corners, plane, spot.crease, after.crease, middle)
    end
  end
  for k, spot in ipairs(whole) do -- a spot between two others on its crease is no corner
    local before, after = kept[#kept] or whole[#whole], whole[k + 1] or kept[1] or spot
    local needless = spot == before or spot.crease and before[spot.crease] and after[spot.crease]
    kept[#kept + 1] = not needless and spot or nil
  end
  return kept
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
