-- A model: outlines whose corners have moved onto the lines and corners where their planes meet.
local core = require "planecut.core"
local mesh = require "planecut.result.mesh"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local vector = require "planecut.base.vector"

local REACH = 0.06 -- of the side of a square of the smaller plane's area: outlines stop that short of an edge
local SIGMAS = 4 -- and this many rms errors more
local MIN_ANGLE = 20 -- degrees; where flatter planes meet is too uncertain
local CORNER_REACH, NOTCH_REACH = 2, 3 -- times as far: to a corner, and across a notch where points were missed
local MIN_RING = (2 * REACH) ^ 2 -- of a plane's area: a smaller hole or island is left out
local MAX_CORNERS = 255 -- of a face in a PLY file

---@class planecut.Face
---@field [integer] integer places in `vertices`, anticlockwise from the normal's side
---@field label integer

---@class planecut.Model
---@field vertices planecut.Vector[]
---@field faces planecut.Face[] convex; a plane of another shape is made of triangles
local Model = {}

local MODEL = {
  __index = Model,
  __name = "planecut.Model",
  __tostring = function(model)
    return ("Model of %d faces on %d vertices"):format(#model.faces, #model.vertices)
  end,
}

---Writes `.obj` or `.ply`.
---@param path string
---@return true? written
---@return string? message
function Model:write(path)
  options.expect(getmetatable(self) == MODEL, "write", 1, "model", self)
  options.expect(type(path) == "string", "write", 2, "string", path)
  local write = ({ obj = mesh.obj, ply = mesh.ply })[path:lower():match("%.(%a+)$")]
  if not write then return nil, path .. ": a model is written as .obj or .ply" end
  return core.write_text(path, write(self.vertices, self.faces, "model"))
end

---Where two planes meet, as far along as both reach.
---@class planecut.Crease
---@field [integer] planecut.Plane
---@field point planecut.Vector
---@field along planecut.Vector
---@field low number
---@field high number
---@field reach number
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

---@param a planecut.Plane
---@param b planecut.Plane
---@param rings table<planecut.Plane, planecut.Vector[][]>
---@param gap? number
---@return planecut.Crease?
local function crease_of(a, b, rings, gap)
  if a:angle(b) < MIN_ANGLE then return nil end
  local crease = { a, b, low = -math.huge, high = math.huge, spots = {} }
  crease.point, crease.along = a:intersect(b)
  crease.reach = gap or REACH * math.sqrt(math.min(a:area(), b:area())) + SIGMAS * math.max(a.rms, b.rms)
  for _, plane in ipairs(crease) do
    local low, high = math.huge, -math.huge
    for _, ring in ipairs(rings[plane]) do
      for _, point in ipairs(ring) do
        local place = place_along(crease, point)
        low, high = math.min(low, place), math.max(high, place)
      end
    end
    crease.low, crease.high = math.max(crease.low, low - crease.reach), math.min(crease.high, high + crease.reach)
  end
  return crease
end

---By plane, its creases with the others.
---@param planes planecut.Plane[]
---@param rings table<planecut.Plane, planecut.Vector[][]>
---@param gap? number
---@return table<planecut.Plane, planecut.Crease[]>
local function creases_of(planes, rings, gap)
  local creases, holders = {}, {}
  for _, plane in ipairs(planes) do
    local met = { [plane] = true }
    creases[plane] = {}
    for _, neighbour in ipairs(plane:neighbours()) do
      local other = holders[neighbour] or plane
      local crease = not met[other] and crease_of(other, plane, rings, gap)
      met[other] = true
      for _, own in ipairs(crease or {}) do
        table.insert(creases[own], crease)
      end
    end
    for _, piece in ipairs(plane.pieces or { plane }) do
      holders[piece] = plane
    end
  end
  return creases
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
  if not corner or distance(corner, point) > CORNER_REACH * math.max(a.reach, b.reach) then return nil end
  for _, crease in ipairs { a, b } do
    if not corner[crease] then table.insert(crease.spots, corner) end
    corner[crease] = true
  end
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
---@return planecut.Spot
local function snap(corners, plane, creases, point)
  local near = {}
  for order, crease in ipairs(creases) do
    local place = place_along(crease, point)
    local foot = place >= crease.low and place <= crease.high and vector.add(crease.point, place, crease.along)
    if foot and distance(foot, point) <= crease.reach then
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

---@param corners table<string, planecut.Spot|false>
---@param plane planecut.Plane
---@param creases planecut.Crease[]
---@param ring planecut.Vector[]
---@return planecut.Spot[]
local function snap_ring(corners, plane, creases, ring)
  local snapped, places, whole, kept = {}, {}, {}, {}
  for k, point in ipairs(ring) do
    snapped[k] = snap(corners, plane, creases, point)
    places[#places + 1] = snapped[k] ~= point and k or nil
  end
  snapped = fill_notches(snapped, places, creases)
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

---Whether a ring turns left at each corner, and goes round once.
---@param flat number[] x, y, x, y, ...
---@return boolean
local function is_convex(flat)
  local count, total = #flat // 2, 0
  for k = 0, count - 1 do
    local a, b, c = 2 * k + 1, 2 * ((k + 1) % count) + 1, 2 * ((k + 2) % count) + 1
    local ux, uy, vx, vy = flat[b] - flat[a], flat[b + 1] - flat[a + 1], flat[c] - flat[b], flat[c + 1] - flat[b + 1]
    local turn = math.atan(ux * vy - uy * vx, ux * vx + uy * vy)
    total = total + (turn > 0 and turn or math.huge)
  end
  return total < 3 * math.pi
end

---A plane's faces, as lists of spots.
---@param plane planecut.Plane
---@param rings planecut.Spot[][] each with the sign of its `area`
---@return planecut.Spot[][]
local function faces_of(plane, rings)
  local axes, origin = outlines.frame(plane)
  local flats, spots, faces = {}, {}, {}
  for r, ring in ipairs(rings) do
    flats[r] = { area = ring.area }
    for k, spot in ipairs(ring) do
      local x, y = table.unpack(vector.apply(axes, vector.add(spot, -1, origin)))
      flats[r][2 * k - 1], flats[r][2 * k], spots[("dd"):pack(x, y)] = x, y, spot
    end
  end
  if #rings == 1 and #rings[1] <= MAX_CORNERS and is_convex(flats[1]) then return rings end
  for k, triangle in ipairs(outlines.geos().triangles(flats)) do
    faces[k] = {}
    for corner = 1, 3 do
      local x, y = triangle[1][2 * corner - 1], triangle[1][2 * corner]
      local key = ("dd"):pack(x, y)
      spots[key] = spots[key] or vector.add(origin, 1, vector.combine(axes, { x, y, 0 }))
      faces[k][corner] = spots[key]
    end
  end
  return faces
end

---@param result planecut.Result
---@param planes planecut.Plane[]
---@param gap? number
---@return planecut.Model
return function(result, planes, gap)
  local model, rings, corners, places = setmetatable({ vertices = {}, faces = {} }, MODEL), {}, {}, {}
  for _, plane in ipairs(planes) do
    rings[plane] = outlines.lift(plane, outlines.rings(result, plane))
  end
  local creases = creases_of(planes, rings, gap)
  for _, plane in ipairs(planes) do
    local snapped = {}
    for r, ring in ipairs(rings[plane]) do
      local spots = snap_ring(corners, plane, creases[plane], ring) --[[@as table]]
      spots.area = outlines.rings(result, plane)[r].area
      snapped[#snapped + 1] = #spots >= 3 and (r == 1 or math.abs(spots.area) > MIN_RING * plane:area()) and spots
        or nil
    end
    for _, spots in ipairs(faces_of(plane, snapped)) do
      local face = { label = plane.label }
      for k, spot in ipairs(spots) do
        places[spot] = places[spot] or #model.vertices + 1
        model.vertices[places[spot]], face[k] = { spot[1], spot[2], spot[3] }, places[spot]
      end
      table.insert(model.faces, face)
    end
  end
  return model
end
