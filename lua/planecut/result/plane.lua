-- The planes of a result, as objects.
local core = require "planecut.core"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local vector = require "planecut.base.vector"

---normal . p + d = 0. A region whose points define no plane has only `label` and `count`.
---@class planecut.Plane
---@field label integer
---@field normal planecut.Vector of unit length, facing the sensor
---@field d number
---@field centroid planecut.Vector
---@field count integer pixels or points
---@field rms number their distance from the plane
---@field id? integer given by a tracker
local Plane = {}

local TOLERANCE = { tolerance = options.positive }

---@param plane any
---@param caller string
---@param position? integer
local function check_plane(plane, caller, position)
  local valid = type(plane) == "table" and options.vector.test(plane.normal) and options.number.test(plane.d)
  options.expect(valid, caller, position or 1, "plane", plane, 1)
end

---@param plane any
---@param caller string
---@param position? integer
local function check_fitted(plane, caller, position)
  check_plane(plane, caller, position)
  options.expect(options.vector.test(plane.centroid), caller, position or 1, "plane with a centroid", plane, 1)
end

---The result lives in the metatable, so that a plane's own fields stay plain data.
---@param plane any
---@param caller string
---@return planecut.Result
local function result_of(plane, caller)
  local metatable = type(plane) == "table" and getmetatable(plane) or {}
  options.expect(metatable.result and plane.normal, caller, 1, "plane of a result", plane, 1)
  return metatable.result
end

---@return planecut.Cloud
function Plane:points()
  local result = result_of(self, "points")
  return result:cloud():select(result.labels, self.label)
end

---Every valid point that is not on this plane.
---@return planecut.Cloud
function Plane:rest()
  local result, others = result_of(self, "rest"), {}
  for label = 0, #result.planes do
    others[#others + 1] = label ~= self.label and label or nil
  end
  return result:cloud():select(result.labels, others):crop()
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
  local result, kind = result_of(self, "distances"), options.kind(data)
  options.expect(data == nil or kind == "Image" or kind == "Cloud", "distances", 2, "range image or cloud", data)
  data = data or result:cloud()
  local cloud = kind == "Image" and data:cloud() or data --[[@as planecut.Cloud]]
  return core.heights(cloud, self:level()[3])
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

---The planes that share a border with this one, longest border first.
---@return planecut.Plane[]
function Plane:neighbours()
  local result = result_of(self, "neighbours")
  local edges = result:remember("edges", function()
    local all = result.source:graph(result.labels, { max_sigmas = 1e30 }):edges()
    table.sort(all, function(a, b)
      return a.border > b.border or a.border == b.border and (a[1] < b[1] or a[1] == b[1] and a[2] < b[2])
    end)
    return all
  end)
  local found = {}
  for _, edge in ipairs(edges) do
    if edge[1] == self.label or edge[2] == self.label then
      found[#found + 1] = result.planes[edge[1] + edge[2] - self.label]
    end
  end
  return found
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
  for _, ring in ipairs(outlines.rings(result_of(self, "area"))[self.label]) do
    area = area + ring.area
  end
  return math.max(area, 0)
end

---@param given? { tolerance?: number }
---@return planecut.Polygon
function Plane:outline(given)
  local result = result_of(self, "outline")
  return outlines.polygon(result, self, "outline", options.check("outline", given, TOLERANCE).tolerance)
end

---@return planecut.Polygon
function Plane:hull()
  return outlines.polygon(result_of(self, "hull"), self, "hull")
end

---The oriented rectangle around it, with its `centre`, `length` and `width`.
---@return planecut.Polygon
function Plane:rectangle()
  local rectangle = outlines.polygon(result_of(self, "rectangle"), self, "rectangle")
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
  local covariance = result:remember(plane, function()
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
  local adjugate = { vector.cross(c[2], c[3]), vector.cross(c[3], c[1]), vector.cross(c[1], c[2]) }
  return vector.dot(offset, vector.apply(adjugate, offset)) / vector.dot(c[1], adjugate[1])
end

---@param plane planecut.Plane
---@return string
local function describe(plane)
  if not plane.normal then return ("Plane %d: undefined, %d points"):format(plane.label, plane.count) end
  local x, y, z = table.unpack(plane.normal)
  local format = "Plane %d: normal (%.3f, %.3f, %.3f), d %.4g, %d points, rms %.2g"
  return format:format(plane.label, x, y, z, plane.d, plane.count, plane.rms)
end

---Makes the plain planes of a result into objects.
---@param result planecut.Result
return function(result)
  local metatable = { __index = Plane, __tostring = describe, __name = "planecut.Plane", result = result }
  for _, plane in ipairs(result.planes) do
    setmetatable(plane, metatable)
  end
end
