-- The outlines of a result's planes: traced in C, and made into valid polygons by GEOS.
local core = require "planecut.core"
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

local NO_PLANE = { normal = { 0, 0, 1 }, centroid = { 0, 0, 0 }, d = 0 }

---@param plane planecut.Plane
---@return planecut.Vector[] axes
---@return planecut.Vector origin on the plane
local function frame_of(plane)
  local height = vector.dot(plane.normal, plane.centroid) + plane.d
  return vector.basis(plane.normal), vector.add(plane.centroid, -height, plane.normal)
end

---@param plane planecut.Plane
---@return string packed
function outlines.chart(plane)
  local axes, origin = frame_of(plane.normal and plane or NO_PLANE --[[@as planecut.Plane]])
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

---By label: the simplified rings, largest first. All planes are traced in one pass.
---@param result planecut.Result
---@param tolerance? number
---@return table[][]
function outlines.rings(result, tolerance)
  return result:remember(tolerance or "rings", function()
    local charts, by_label = {}, {}
    for _, plane in ipairs(result.planes) do
      charts[plane.label], by_label[plane.label] = outlines.chart(plane), {}
    end
    for _, ring in ipairs(core.rings(result.source, result.labels, table.concat(charts), tolerance)) do
      table.insert(by_label[ring.label], ring)
    end
    for _, rings in ipairs(by_label) do
      table.sort(rings, larger)
    end
    return by_label
  end)
end

---@return table
local function geos()
  local loaded, module = pcall(require, "planecut.geos")
  local missing = "outlines need GEOS 3.10 or later (Debian's libgeos-dev): install it, then build planecut again"
  if not loaded then error(("%s\n(%s)"):format(missing, tostring(module):match("[^\n]*")), 0) end
  return module
end

---@param result planecut.Result
---@param plane planecut.Plane
---@param operation "outline"|"hull"|"rectangle"|"triangles"
---@param tolerance? number
---@return planecut.Polygon[]
function outlines.polygons(result, plane, operation, tolerance)
  local axes, origin = frame_of(plane)
  local polygons = {}
  for k, rings in ipairs(geos()[operation](outlines.rings(result, tolerance)[plane.label])) do
    local lifted = {}
    for r, ring in ipairs(rings) do
      lifted[r] = {}
      for i = 1, #ring // 2 do
        lifted[r][i] = vector.add(vector.add(origin, ring[2 * i - 1], axes[1]), ring[2 * i], axes[2])
      end
    end
    polygons[k] = { points = table.remove(lifted, 1), holes = lifted, area = rings.area, islands = {} }
  end
  table.sort(polygons, larger)
  return polygons
end

---The largest polygon, with the others as its islands. It is empty if the plane has no area.
---@param result planecut.Result
---@param plane planecut.Plane
---@param operation "outline"|"hull"|"rectangle"
---@param tolerance? number
---@return planecut.Polygon
function outlines.polygon(result, plane, operation, tolerance)
  local polygons = outlines.polygons(result, plane, operation, tolerance)
  local largest = table.remove(polygons, 1) or { points = {}, holes = {}, area = 0 }
  largest.islands = polygons
  return largest
end

local MESH_HEADER = [[
ply
format binary_little_endian 1.0
element vertex %d
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
property int label
element face %d
property list uchar int vertex_indices
end_header
]]

---Outlines as a PLY mesh of coloured triangles.
---@param result planecut.Result
---@param planes planecut.Plane[]
---@return string
function outlines.mesh(result, planes)
  local vertices, faces, labels = {}, {}, {}
  for k, plane in ipairs(planes) do
    labels[k] = plane.label
  end
  local colours = #planes > 0 and core.paint(core.labels.new(labels)):pack("u8") or ""
  for k, plane in ipairs(planes) do
    local look = colours:sub(3 * k - 2, 3 * k) .. ("<i4"):pack(plane.label)
    for _, triangle in ipairs(plane.normal and outlines.polygons(result, plane, "triangles") or {}) do
      faces[#faces + 1] = ("<Bi4i4i4"):pack(3, #vertices, #vertices + 1, #vertices + 2)
      for _, corner in ipairs(triangle.points) do
        vertices[#vertices + 1] = ("<ddd"):pack(table.unpack(corner)) .. look
      end
    end
  end
  return MESH_HEADER:format(#vertices, #faces) .. table.concat(vertices) .. table.concat(faces)
end

return outlines
