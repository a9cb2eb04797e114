-- A model: the outlines of planes, as faces that share the vertices where they meet.
local core = require "planecut.core"
local mesh = require "planecut.result.mesh"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local shells = require "planecut.result.shell"
local snap = require "planecut.result.snap"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local MIN_RING = 0.015 -- of a plane's area: a smaller hole or island would be snapped shut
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
---@param rings table[] lists of spots, each with the sign of its `area`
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

---Small holes and islands are left out. A plane of the shell has no holes, and is in one piece.
---@param result planecut.Result
---@param plane planecut.Plane
---@param is_shell? boolean
---@return planecut.Sheet
local function sheet_of(result, plane, is_shell)
  local kept, least = {}, MIN_RING * plane:area()
  for r, ring in ipairs(outlines.rings(result, plane)) do
    kept[#kept + 1] = (r == 1 or ring.area > least or -ring.area > least and not is_shell) and ring or nil
  end
  if is_shell and #kept > 1 then kept = { (outlines.hull_of(kept)) } end
  local rings = outlines.lift(plane, kept) --[[@as table[] ]]
  for r, ring in ipairs(kept) do
    rings[r].area = ring.area
  end
  return { plane = plane, is_shell = is_shell, rings = rings, creases = {} }
end

---The shell, and then the planes that are no part of it.
---@param result planecut.Result
---@param planes planecut.Plane[]
---@param shell planecut.Plane[]
---@return planecut.Sheet[]
local function sheets_of(result, planes, shell)
  local sheets, used = {}, {}
  for k, plane in ipairs(shell) do
    sheets[k] = sheet_of(result, plane, true)
    for _, label in ipairs(values.labels(plane)) do
      used[label] = true
    end
  end
  for _, plane in ipairs(planes) do
    sheets[#sheets + 1] = not used[plane.label] and sheet_of(result, plane) or nil
  end
  return sheets
end

---@param result planecut.Result
---@param planes planecut.Plane[]
---@param chosen { gap?: number, fill?: boolean }
---@return planecut.Model
return function(result, planes, chosen)
  local model, places = setmetatable({ vertices = {}, faces = {} }, MODEL), {}
  local sheets = sheets_of(result, planes, chosen.fill and shells.find(result, planes) or {})
  snap(sheets, chosen.gap)
  for _, sheet in ipairs(sheets) do
    if sheet.is_shell and sheet.rings[1] then shells.open_recesses(sheet, sheets) end
    for _, spots in ipairs(faces_of(sheet.plane, sheet.rings)) do
      local face = { label = sheet.plane.label }
      for k, spot in ipairs(spots) do
        places[spot] = places[spot] or #model.vertices + 1
        model.vertices[places[spot]] = { spot[1], spot[2], spot[3] }
        face[k] = places[spot]
      end
      table.insert(model.faces, face)
    end
  end
  return model
end
