-- The methods of a plane.
local core = require "planecut.core"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local remember = require "planecut.result.remember"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

---normal . p + d = 0. A region whose points define no plane has only `label` and `count`, and a plane
---made from an equation has only `normal` and `d`.
---@class planecut.Plane
---@field label integer
---@field normal planecut.Vector of unit length, facing the sensor
---@field d number
---@field centroid planecut.Vector
---@field count integer pixels or points
---@field rms number their distance from the plane
---@field confidence? number
---@field id? integer given by a tracker
---@field pieces? planecut.Plane[] of a result, that it was joined from; the largest gives it `label` and `id`
local Plane = values.methods
Plane.kind = "plane"

local TOLERANCE = { tolerance = options.positive }
local PARALLEL = 1e-9 -- the sine of an angle that is rounding error
local GRID_CELLS = 128 -- by default, along the side of a square of the plane's area
local GRID_RULES = {
  of = options.rule("a range image or cloud", function(value)
    return options.kind(value) == "Image" or options.kind(value) == "Cloud"
  end),
  spacing = options.positive,
  min_height = options.positive,
  max_height = options.number,
  window = options.rule("{ least x, least y, greatest x, greatest y }", function(value)
    local valid = type(value) == "table" and #value == 4
    for k = 1, 2 do
      valid = valid and options.number.test(value[k]) and options.number.test(value[k + 2]) and value[k] < value[k + 2]
    end
    return valid
  end),
}

---@param plane any
---@param caller string
---@param position? integer
local function check_plane(plane, caller, position)
  options.expect(values.has_equation(plane), caller, position or 1, "plane", plane, 1)
end

---@param plane any
---@param caller string
---@param position? integer
local function check_fitted(plane, caller, position)
  check_plane(plane, caller, position)
  options.expect(options.vector.test(plane.centroid), caller, position or 1, "plane with a centroid", plane, 1)
end

---@param plane any
---@param caller string
---@return planecut.Result
local function result_of(plane, caller)
  local result = values.result_of(plane)
  options.expect(result and plane.normal, caller, 1, "plane of a result", plane, 1)
  return result --[[@as planecut.Result]]
end

---Plain data, as for JSON. `pc.plane.new` takes it back.
---@return table
function Plane:table()
  options.expect(options.kind(self) == "Plane", "table", 1, "plane", self)
  local plain = values.copy(self)
  plain.pieces = self.pieces and values.labels(self)
  return plain
end

---The same plane in another frame. It belongs to no result.
---@param matrix number[][] affine, 3x4 or 4x4
---@return planecut.Plane
function Plane:transform(matrix)
  check_plane(self, "transform")
  local invertible = options.transform.test(matrix) and select(2, vector.cofactors(matrix)) ~= 0
  options.expect(invertible, "transform", 2, "invertible 3x4 or 4x4 matrix", matrix)
  return values.transform(self, matrix)
end

---The line that two planes share, or the corner of three; nil if some are parallel.
---@param second planecut.Plane
---@param third? planecut.Plane
---@return planecut.Vector? point for a line, the one nearest this plane's centroid
---@return planecut.Vector? direction of a line
function Plane:intersect(second, third)
  check_plane(self, "intersect")
  check_plane(second, "intersect", 2)
  if third ~= nil then check_plane(third, "intersect", 3) end
  local origin, along = self.centroid or { 0, 0, 0 }, vector.cross(self.normal, second.normal)
  if vector.length(along) < PARALLEL then return nil end
  along = vector.unit(along)
  local cofactors, determinant = vector.cofactors { self.normal, second.normal, third and third.normal or along }
  if math.abs(determinant) < PARALLEL then return nil end
  local heights = {}
  for k, plane in ipairs { self, second, third } do
    heights[k] = Plane.distance(plane, origin)
  end
  heights[3] = heights[3] or 0
  local point = vector.add(origin, -1 / determinant, vector.combine(cofactors, heights))
  if third then return point end
  return point, along
end

---@return planecut.Cloud
function Plane:points()
  return values.points(result_of(self, "points"), self)
end

---Every valid point that is not on this plane.
---@return planecut.Cloud
function Plane:rest()
  local result = result_of(self, "rest")
  local cloud = result:cloud()
  return cloud:select(cloud:inside():mask(values.mask(result, self), { invert = true }))
end

---Signed: positive on the normal's side.
---@param point planecut.Vector
---@return number
function Plane:distance(point)
  check_plane(self, "distance")
  options.expect(options.vector.test(point), "distance", 2, "{ x, y, z }", point)
  return vector.dot(self.normal, point) + self.d
end

---The signed distance of each pixel or point; NaN for an invalid one.
---@param data? planecut.Image|planecut.Cloud by default, what the plane was found in
---@return number[]
function Plane:distances(data)
  check_plane(self, "distances")
  local kind = options.kind(data)
  options.expect(data == nil or kind == "Image" or kind == "Cloud", "distances", 2, "range image or cloud", data)
  data = data or result_of(self, "distances"):cloud()
  local cloud = kind == "Image" and data:cloud() or data --[[@as planecut.Cloud]]
  return core.heights(cloud, Plane.level(self)[3])
end

---From 0 (parallel) to 90 degrees.
---@param other planecut.Plane
---@return number
function Plane:angle(other)
  check_plane(self, "angle")
  check_plane(other, "angle", 2)
  local angle = vector.angle(self.normal, other.normal)
  return math.min(angle, 180 - angle)
end

---The mean distance of each one's centroid from the other's plane.
---@param other planecut.Plane
---@return number
function Plane:gap(other)
  check_fitted(self, "gap")
  check_fitted(other, "gap", 2)
  return (math.abs(Plane.distance(self, other.centroid)) + math.abs(Plane.distance(other, self.centroid))) / 2
end

---By label: the length of its border with each other label.
---@param result planecut.Result
---@return table<integer, table<integer, number>>
local function borders_of(result)
  return remember(result, "borders", function()
    local borders = {}
    for _, edge in ipairs(result.source:graph(result.labels, { max_sigmas = 1e30 }):edges()) do
      for k = 1, 2 do
        borders[edge[k]] = borders[edge[k]] or {}
        borders[edge[k]][edge[3 - k]] = edge.border
      end
    end
    return borders
  end)
end

---The planes that share a border with this one, longest border first.
---@return planecut.Plane[]
function Plane:neighbours()
  local result, lengths, found = result_of(self, "neighbours"), {}, {}
  for _, own in ipairs(values.labels(self)) do
    for label, length in pairs(borders_of(result)[own] or {}) do
      lengths[label] = (lengths[label] or 0) + length
    end
  end
  for _, own in ipairs(values.labels(self)) do
    lengths[own] = nil
  end
  for label in pairs(lengths) do
    found[#found + 1] = result.planes[label]
  end
  table.sort(found, function(a, b)
    return lengths[a.label] > lengths[b.label] or lengths[a.label] == lengths[b.label] and a.label < b.label
  end)
  return found
end

---A map of the data over this plane, seen from the normal's side: each cell's greatest height or, with
---`min_height`, 1 where something is farther than that from the plane and 0 where it is free.
---@param given? table
---@return planecut.Image grid NaN where nothing was seen
---@return number[][] placing takes { column, row, height } into the data's frame
function Plane:grid(given)
  check_plane(self, "grid")
  local chosen = options.check("grid", given, GRID_RULES)
  if not (values.result_of(self) or chosen.of and chosen.spacing) then
    error("a plane of no result needs the options 'of' and 'spacing' for a grid", 2)
  end
  local spacing = chosen.spacing or math.sqrt(self:area()) / GRID_CELLS
  if spacing == 0 then error("a plane without area needs the option 'spacing' for a grid", 2) end
  local foot, axes = vector.scale(-self.d, self.normal), vector.basis(self.normal)
  local chart = outlines.chart(assert(values.parse { self.normal[1], self.normal[2], self.normal[3], self.d }))
  local data = chosen.of or result_of(self, "grid").source
  local grid, window = core.grid(data, chart, spacing, chosen.min_height, chosen.max_height, chosen.window)
  local corner = vector.add(foot, 1, vector.combine(axes, { window[1] - spacing / 2, window[4] + spacing / 2, 0 }))
  local placing = { [4] = { 0, 0, 0, 1 } }
  for k = 1, 3 do
    placing[k] = { spacing * axes[1][k], -spacing * axes[2][k], axes[3][k], corner[k] }
  end
  return grid, placing
end

---The 4x4 rigid transform that puts this plane at z = 0, with its normal as +z.
---@return number[][]
function Plane:level()
  check_plane(self, "level")
  return vector.into_frame(vector.basis(self.normal), vector.scale(-self.d, self.normal))
end

---Of what was seen of it, less its holes.
---@return number
function Plane:area()
  local area = 0
  for _, ring in ipairs(outlines.rings(result_of(self, "area"), self)) do
    area = area + ring.area
  end
  return math.max(area, 0)
end

---@param given? { tolerance?: number }
---@return planecut.Polygon
function Plane:outline(given)
  local result = result_of(self, "outline")
  return outlines.outline(result, self, options.check("outline", given, TOLERANCE).tolerance)
end

---@return planecut.Polygon
function Plane:hull()
  return (outlines.hull(result_of(self, "hull"), self))
end

---The rectangle of least area around it, with its `centre`, `length` and `width`.
---@return planecut.Polygon
function Plane:rectangle()
  local _, rectangle = outlines.hull(result_of(self, "rectangle"), self)
  local a, b, c = table.unpack(rectangle.points)
  if c then
    local sides = { vector.length(vector.add(a, -1, b)), vector.length(vector.add(b, -1, c)) }
    rectangle.length, rectangle.width = math.max(table.unpack(sides)), math.min(table.unpack(sides))
    rectangle.centre = vector.scale(0.5, vector.add(a, 1, c))
  end
  return rectangle
end

---The covariance of the slopes along the plane's own axes, and of its height at the centroid.
---@param plane planecut.Plane
---@return planecut.Vector[] covariance
---@return planecut.Vector[] axes
local function local_covariance(plane)
  local result, axes = result_of(plane, "covariance"), vector.basis(plane.normal)
  local along_rays = options.kind(result.source) == "Image"
  local covariance = remember(plane, "covariance", function()
    local rows = core.covariance(plane:points(), outlines.chart(plane), along_rays)
    return rows or error("the plane's points lie on a line", 0)
  end)
  return covariance, axes
end

---The 4x4 covariance of (normal, d). It has rank 3, since the normal's length is fixed.
---@return number[][]
function Plane:covariance()
  local inner, axes = local_covariance(self)
  local rows = { [4] = { vector.dot(axes[1], self.centroid), vector.dot(axes[2], self.centroid), -1 } }
  for k = 1, 3 do
    rows[k] = { -axes[1][k], -axes[2][k], 0 }
  end
  local covariance = {}
  for a = 1, 4 do
    covariance[a] = {}
    for b = 1, 4 do
      covariance[a][b] = vector.dot(rows[a], vector.apply(inner, rows[b]))
    end
  end
  return covariance
end

---The squared Mahalanobis distance of another plane. The 95% region ends at 7.81.
---@param other { normal: planecut.Vector, d: number }
---@return number
function Plane:deviation(other)
  check_plane(other, "deviation", 2)
  local c, axes = local_covariance(self)
  local n = vector.apply(axes, other.normal)
  local height = Plane.distance(other, self.centroid) / n[3] - self:distance(self.centroid)
  local offset = { n[1] / n[3], n[2] / n[3], height }
  local cofactors, determinant = vector.cofactors(c)
  return vector.dot(offset, vector.apply(cofactors, offset)) / determinant
end

local MAX_JSON = 1 << 28 -- bytes

---`pc.plane`: planes that do not come straight from a pipeline.
local library = {}

---@param fields table { a, b, c, d }, or `normal` with `d` or `centroid` and any other fields of a plane
---@return planecut.Plane
function library.new(fields)
  local plane = values.parse(fields)
  options.expect(plane, "new", 1, "{ a, b, c, d } or a plane's fields", fields)
  return plane --[[@as planecut.Plane]]
end

---The planes of a JSON file: one plane, a list, or an object with the list `planes`.
---@param path string
---@return planecut.Plane[]? planes
---@return string? message
function library.read(path)
  options.expect(type(path) == "string", "read", 1, "string", path)
  local text, message = core.read_text(path, MAX_JSON)
  if not text then return nil, message end
  local parsed, document, stop, problem = options.unless_interrupted(pcall(require("dkjson").decode, text))
  if not parsed or type(document) ~= "table" then
    return nil, ("%s: is no JSON list or object%s"):format(path, problem and " (" .. problem .. ")" or "")
  elseif text:find("%S", stop) then
    return nil, path .. ": holds more than one JSON value, such as a line for each frame"
  end
  local is_list = getmetatable(document).__jsontype == "array" and type(document[1]) ~= "number"
  local list, planes = type(document.planes) == "table" and document.planes or is_list and document or { document }, {}
  for k = 1, #list do
    planes[k] = values.parse(list[k])
    if not planes[k] then return nil, ("%s: plane %d needs a 'normal' and 'd', or four numbers"):format(path, k) end
  end
  return planes
end

---Several planes refitted as one. Pieces of one result keep their points.
---@param planes planecut.Plane[]
---@return planecut.Plane
function library.join(planes)
  options.expect(type(planes) == "table" and #planes > 0, "join", 1, "list of planes", planes)
  for k = 1, #planes do
    options.expect(values.is_plane(planes[k]), "join", 1, "list of planes", planes[k])
  end
  return values.join(planes)
end

return library
