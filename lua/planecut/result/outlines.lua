-- The outlines of a result's planes: traced in C, and made into valid polygons by GEOS.
local core = require "planecut.core"
local mesh = require "planecut.result.mesh"
local options = require "planecut.base.options"
local remember = require "planecut.result.remember"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local outlines = {}

---Corners in the data's frame. Seen from the normal's side, `points` run anticlockwise.
---@class planecut.Polygon
---@field points planecut.Vector[]
---@field holes planecut.Vector[][]
---@field area number
---@field islands planecut.Polygon[] smaller pieces of the same plane, largest first
---@field centre? planecut.Vector
---@field length? number
---@field width? number

local NO_PLANE = { normal = { 0, 0, 1 }, d = 0 }

---@param plane planecut.Plane
---@return planecut.Vector[] axes
---@return planecut.Vector origin on the plane
function outlines.frame(plane)
  local centroid = plane.centroid or { 0, 0, 0 }
  return vector.basis(plane.normal), vector.add(centroid, -vector.dot(plane.normal, centroid) - plane.d, plane.normal)
end

---@param plane planecut.Plane
---@return string packed
function outlines.chart(plane)
  local axes, origin = outlines.frame(plane.normal and plane or NO_PLANE --[[@as planecut.Plane]])
  return ("ddd"):pack(table.unpack(axes[1]))
    .. ("ddd"):pack(table.unpack(axes[2]))
    .. ("ddd"):pack(table.unpack(axes[3]))
    .. ("ddd"):pack(table.unpack(origin))
end

---@param a { area: number }
---@param b { area: number }
---@return boolean
local function larger(a, b)
  return math.abs(a.area) > math.abs(b.area)
end

---For each plane, the simplified rings of the label at its place, largest first.
---@param source planecut.Image|planecut.Cloud
---@param labels planecut.Labels
---@param planes planecut.Plane[]
---@param tolerance? number
---@return planecut.Ring[][]
local function trace(source, labels, planes, tolerance)
  local charts, by_label = {}, {}
  for label, plane in ipairs(planes) do
    charts[label], by_label[label] = outlines.chart(plane), {}
  end
  for _, ring in ipairs(core.rings(source, labels, table.concat(charts), tolerance)) do
    table.insert(by_label[ring.label], ring)
  end
  for _, rings in ipairs(by_label) do
    table.sort(rings, larger)
  end
  return by_label
end

---All of a result's planes are traced in one pass, and a joined plane in one of its own.
---@param result planecut.Result
---@param plane planecut.Plane
---@param tolerance? number
---@return planecut.Ring[]
function outlines.rings(result, plane, tolerance)
  return remember(plane.pieces and plane or result, tolerance or "rings", function()
    if not plane.pieces then return trace(result.source, result.labels, result.planes, tolerance) end
    local points = options.kind(result.source) == "Cloud" and values.points(result, plane)
    return trace(
      points or result.source,
      points and points:inside() or values.mask(result, plane),
      { plane },
      tolerance
    )
  end)[plane.pieces and 1 or plane.label]
end

---@return table
function outlines.geos()
  return remember(outlines, "geos", core.load_geos)
end

---Rings along a plane's own axes, as corners in the data's frame.
---@param plane planecut.Plane
---@param rings number[][]
---@return planecut.Vector[][]
function outlines.lift(plane, rings)
  local axes, origin = outlines.frame(plane)
  local lifted = {}
  for r, ring in ipairs(rings) do
    lifted[r] = {}
    for i = 1, #ring // 2 do
      lifted[r][i] = vector.add(vector.add(origin, ring[2 * i - 1], axes[1]), ring[2 * i], axes[2])
    end
  end
  return lifted
end

---@param plane planecut.Plane
---@param shapes table[] lists of rings with an `area`, the outer ring first
---@return planecut.Polygon[] polygons largest first
local function polygons_of(plane, shapes)
  local polygons = {}
  for k, rings in ipairs(shapes) do
    local lifted = outlines.lift(plane, rings)
    polygons[k] = { points = table.remove(lifted, 1), holes = lifted, area = rings.area, islands = {} }
  end
  table.sort(polygons, larger)
  return polygons
end

---The largest polygon, with the others as its islands. It is empty if the plane has no area.
---@param result planecut.Result
---@param plane planecut.Plane
---@param tolerance? number
---@return planecut.Polygon
function outlines.outline(result, plane, tolerance)
  local polygons = polygons_of(plane, outlines.geos().outline(outlines.rings(result, plane, tolerance)))
  local largest = table.remove(polygons, 1) or { points = {}, holes = {}, area = 0, islands = {} }
  largest.islands = polygons
  return largest
end

---@param rings planecut.Ring[]
---@return planecut.Ring hull
---@return planecut.Ring rectangle
function outlines.hull_of(rings)
  local corners = {}
  for _, ring in ipairs(rings) do
    if ring.area > 0 then table.move(ring, 1, #ring, #corners + 1, corners) end
  end
  return core.hull(corners)
end

---@param result planecut.Result
---@param plane planecut.Plane
---@return planecut.Polygon hull
---@return planecut.Polygon rectangle
function outlines.hull(result, plane)
  local hull, rectangle = outlines.hull_of(outlines.rings(result, plane))
  local function polygon(ring)
    return polygons_of(plane, { { ring, area = ring.area } })[1]
  end
  return polygon(hull), polygon(rectangle)
end

---Outlines as a PLY mesh of coloured triangles.
---@param result planecut.Result
---@param planes planecut.Plane[]
---@return string
function outlines.ply(result, planes)
  local vertices, faces = {}, {}
  for _, plane in ipairs(planes) do
    for _, triangle in ipairs(outlines.geos().triangles(outlines.rings(result, plane))) do
      faces[#faces + 1] = { #vertices + 1, #vertices + 2, #vertices + 3, label = plane.label }
      table.move(outlines.lift(plane, triangle)[1], 1, 3, #vertices + 1, vertices)
    end
  end
  return mesh.ply(vertices, faces, "outlines")
end

return outlines
