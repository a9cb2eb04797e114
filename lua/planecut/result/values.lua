-- Planes as values: how they are made, moved and joined. Callers have checked the arguments.
local core = require "planecut.core"
local options = require "planecut.base.options"
local remember = require "planecut.result.remember"
local vector = require "planecut.base.vector"

local values = { methods = {} } -- planecut.result.plane fills in the methods

local NUMBERS = { "d", "count", "rms", "confidence", "label", "id" }
local SCATTER = "ddddddd" -- a pc_scatter
local MIN_PROBES = 8 -- that show a plane's extent; a smaller plane is probed alone
local COPLANAR_ANGLE, SIGMAS, WARP = 5, 4, 0.005 -- degrees; rms errors; a share of the distance

---@param plane planecut.Plane
---@return string
local function describe(plane)
  local name = plane.label and ("Plane %s"):format(plane.label) or "Plane"
  if not plane.normal then return ("%s: undefined, %d points"):format(name, plane.count) end
  local x, y, z = table.unpack(plane.normal)
  local fit = plane.count and plane.rms and (", %.0f points, rms %.2g"):format(plane.count, plane.rms) or ""
  return ("%s: normal (%.3f, %.3f, %.3f), d %.4g%s"):format(name, x, y, z, plane.d, fit)
end

---The result lives in the metatable, so that a plane's own fields stay plain data.
---@param result? planecut.Result
---@return metatable
local function metatable_for(result)
  return { __index = values.methods, __tostring = describe, __name = "planecut.Plane", result = result }
end

local LOOSE = metatable_for(nil)

---Makes the plain planes of a result into objects.
---@param result planecut.Result
function values.adopt(result)
  local metatable = metatable_for(result)
  for _, plane in ipairs(result.planes) do
    setmetatable(plane, metatable)
  end
end

---@param plane any
---@return planecut.Result?
function values.result_of(plane)
  local metatable = getmetatable(plane)
  return type(metatable) == "table" and metatable.result or nil
end

---@param value any
---@return boolean
function values.has_equation(value)
  return type(value) == "table" and options.vector.test(value.normal) and options.number.test(value.d)
end

---@param value any
---@return boolean
function values.is_plane(value)
  return options.kind(value) == "Plane" and values.has_equation(value)
end

---A result's planes that have an equation.
---@param result planecut.Result
---@return planecut.Plane[]
function values.defined(result)
  local planes = {}
  for _, plane in ipairs(result.planes) do
    planes[#planes + 1] = plane.normal and plane or nil
  end
  return planes
end

---A plane's fields in a new plain table.
---@param plane table
---@return table
function values.copy(plane)
  local copy = { normal = plane.normal and vector.scale(1, plane.normal) }
  copy.centroid = plane.centroid and vector.scale(1, plane.centroid)
  for _, name in ipairs(NUMBERS) do
    copy[name] = plane[name]
  end
  return copy
end

---@param fields any
---@return planecut.Plane?
function values.parse(fields)
  if type(fields) ~= "table" then return nil end
  if #fields == 4 then fields = { normal = { fields[1], fields[2], fields[3] }, d = fields[4] } end
  local valid = options.vector.test(fields.normal) and (fields.centroid == nil or options.vector.test(fields.centroid))
  for _, name in ipairs(NUMBERS) do
    valid = valid and (fields[name] == nil or options.number.test(fields[name]))
  end
  local length = valid and (fields.d or fields.centroid) and vector.length(fields.normal) or 0
  if not (length > 0 and length < math.huge) then return nil end
  local plane = values.copy(fields)
  plane.d = (plane.d or -vector.dot(plane.normal, plane.centroid)) / length
  plane.normal = vector.unit(plane.normal)
  return setmetatable(plane, LOOSE)
end

---@param plane planecut.Plane
---@return integer[]
function values.labels(plane)
  local labels = {}
  for k, piece in ipairs(plane.pieces or { plane }) do
    labels[k] = piece.label
  end
  return labels
end

---Whether `piece` is the plane itself, or was joined into it.
---@param plane planecut.Plane
---@param piece planecut.Plane|planecut.Curve
---@return boolean
function values.holds(plane, piece)
  if not plane.pieces then return plane == piece end
  return remember(plane, "set", function()
    local set = {}
    for _, own in ipairs(plane.pieces) do
      set[own] = true
    end
    return set
  end)[piece] == true
end

---Whether a piece's centroid is within `gap` of a plane or, by default, within their noise.
---@param piece planecut.Plane
---@param plane planecut.Plane
---@param gap? number
---@return boolean
function values.lies_on(piece, plane, gap)
  local apart = vector.length(vector.add(piece.centroid, -1, plane.centroid or vector.scale(-plane.d, plane.normal)))
  gap = gap or SIGMAS * math.max(piece.rms, plane.rms or 0) + WARP * apart
  return math.abs(vector.dot(plane.normal, piece.centroid) + plane.d) <= gap
end

---1 for each pixel or point of a plane.
---@param result planecut.Result
---@param plane planecut.Plane
---@return planecut.Labels
function values.mask(result, plane)
  local map = {}
  for label, other in ipairs(result.surfaces or result.planes) do
    map[label] = values.holds(plane, other) and 1 or 0
  end
  return result.labels:relabel(core.labels.new(map))
end

---@param result planecut.Result
---@param plane planecut.Plane
---@return planecut.Cloud
function values.points(result, plane)
  local members = remember(result, "members", function()
    return core.members(result.labels)
  end)
  local indices = values.labels(plane) --[[@as any[] ]]
  for k, label in ipairs(indices) do
    indices[k] = members[label]
  end
  return core.take(result:cloud(), table.concat(indices))
end

---@param result planecut.Result
---@param plane planecut.Plane
---@return planecut.Vector[] covariance of some of its points
local function scatter_of(result, plane)
  local packed = remember(result, "scatters", function()
    return core.scatters(result.source, result.labels)
  end)
  local at = plane.label * SCATTER:packsize() + 1
  if SCATTER:unpack(packed, at) < MIN_PROBES and not plane.pieces and options.kind(result.source) == "Cloud" then
    local points = values.points(result, plane)
    packed, at = core.scatters(points, points:inside()), SCATTER:packsize() + 1
  end
  local _, xx, xy, xz, yy, yz, zz = SCATTER:unpack(packed, at)
  return { { xx, xy, xz }, { xy, yy, yz }, { xz, yz, zz } }
end

---Two vectors in a plane whose squares add up to the covariance of its points: its extent, in a form
---that turns with it. False if that is not known.
---@param plane planecut.Plane
---@return planecut.Vector[]|false
function values.arms(plane)
  return remember(plane, "arms", function()
    local result = values.result_of(plane)
    if not result then return false end
    local scatter, axes = scatter_of(result, plane), vector.basis(plane.normal)
    local across = vector.apply(scatter, axes[1])
    local uu, uv = vector.dot(across, axes[1]), vector.dot(across, axes[2])
    local vv = vector.dot(vector.apply(scatter, axes[2]), axes[2])
    if not (uu > 0 and uu * vv > uv * uv) then return false end
    local first = vector.combine(axes, { math.sqrt(uu), uv / math.sqrt(uu), 0 })
    return { first, vector.scale(math.sqrt(vv - uv * uv / uu), axes[2]) }
  end)
end

---The arms of a plane, or else those of a disc.
---@param plane planecut.Plane
---@param length number
---@return planecut.Vector[]
function values.arms_or(plane, length)
  local arms = values.arms(plane)
  if arms then return arms end
  local axes = vector.basis(plane.normal)
  return { vector.scale(length, axes[1]), vector.scale(length, axes[2]) }
end

---@param plane planecut.Plane
---@param matrix number[][]
---@return planecut.Plane
function values.transform(plane, matrix)
  local moved, cofactors, determinant = values.copy(plane), vector.cofactors(matrix)
  local normal = vector.scale(1 / determinant, vector.apply(cofactors, plane.normal))
  local stretch = 1 / vector.length(normal)
  moved.normal, moved.rms = vector.scale(stretch, normal), plane.rms and stretch * plane.rms
  moved.d = stretch * plane.d - vector.dot(moved.normal, { matrix[1][4], matrix[2][4], matrix[3][4] })
  moved.centroid = plane.centroid and vector.move(matrix, plane.centroid)
  return setmetatable(moved, LOOSE)
end

---@param planes planecut.Plane[]
---@param angle? number
---@param gap? number
---@return planecut.Plane[][]
function values.coplanar(planes, angle, gap)
  local groups, by_first = {}, {}
  for k, first in ipairs(core.coplanar(planes, angle or COPLANAR_ANGLE, gap)) do
    if first == k then
      by_first[k] = {}
      groups[#groups + 1] = by_first[k]
    end
    table.insert(by_first[first], planes[k])
  end
  return groups
end

---Each plane once, with joined ones taken apart, and the one with the most points first.
---@param planes planecut.Plane[]
---@return planecut.Plane[]
local function pieces_of(planes)
  local pieces, listed = {}, {}
  for _, plane in ipairs(planes) do
    for _, piece in ipairs(plane.pieces or { plane }) do
      pieces[#pieces + 1] = not listed[piece] and piece or nil
      listed[piece] = true
      if (pieces[#pieces].count or 0) > (pieces[1].count or 0) then
        pieces[1], pieces[#pieces] = pieces[#pieces], pieces[1]
      end
    end
  end
  return pieces
end

---The least-squares plane of the pieces' points, from their moments. Pieces of unknown extent count as
---wide, so that their normals are averaged.
---@param planes planecut.Plane[]
---@return planecut.Plane
function values.join(planes)
  local pieces = pieces_of(planes)
  local first, result = pieces[1], values.result_of(pieces[1])
  if #pieces == 1 then return first end
  local origin, offsets, weights = first.centroid or vector.scale(-first.d, first.normal), {}, {}
  local total, count, squares, mean, width = 0, 0, 0, { 0, 0, 0 }, 0
  for k, piece in ipairs(pieces) do
    local foot = vector.add(origin, -vector.dot(piece.normal, origin) - piece.d, piece.normal)
    local rms, least = piece.rms or 0, first.rms or 0
    offsets[k] = vector.add(piece.centroid or foot, -1, origin)
    weights[k] = math.max(piece.count or 1, 1) * (least > 0 and rms > least and (least / rms) ^ 2 or 1)
    total, count, squares = total + weights[k], count + (piece.count or 0), squares + weights[k] * rms * rms
    mean, width = vector.add(mean, weights[k], offsets[k]), math.max(width, vector.length(offsets[k]))
    result = values.result_of(piece) == result and result or nil
  end
  mean = vector.scale(1 / total, mean)
  local scatter = vector.zero_matrix()
  for k, piece in ipairs(pieces) do
    vector.add_square(scatter, weights[k] / total, vector.add(offsets[k], -1, mean))
    for _, arm in ipairs(values.arms_or(piece, result and 0 or 100 * width + 1e-9)) do
      vector.add_square(scatter, weights[k] / total, arm)
    end
  end
  local axes, plane = vector.eigen(scatter), values.copy(first)
  local normal = axes[2].value > 1e-12 * axes[3].value and axes[1] or first.normal
  plane.normal = vector.scale(vector.dot(normal, first.normal) < 0 and -1 or 1, normal)
  plane.centroid, plane.count = vector.add(origin, 1, mean), first.count and count
  plane.d = -vector.dot(plane.normal, plane.centroid)
  plane.rms = first.rms and math.sqrt(squares / total + (result and math.max(axes[1].value, 0) or 0))
  plane.pieces = result and pieces
  remember(plane, "arms", function()
    local middle, long = math.sqrt(math.max(axes[2].value, 0)), math.sqrt(axes[3].value)
    return result ~= nil and { vector.scale(middle, axes[2]), vector.scale(long, axes[3]) }
  end)
  return setmetatable(plane, result and getmetatable(first) or LOOSE)
end

return values
