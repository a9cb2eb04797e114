-- Writes meshes as PLY and OBJ. A face lists its vertices from 1, anticlockwise, and has a `label`.
local core = require "planecut.core"
local text = require "planecut.base.text"

local mesh = {}

local ROUNDING = 1e-6 -- of the mesh's size: floats, which every tool reads, serve if they move nothing farther
local LOOK = "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty int label\n"
local HEADER = [[
ply
format binary_little_endian 1.0
comment planecut %s
element vertex %d
property %s x
property %s y
property %s z
%selement face %d
property list uchar int vertex_indices
%send_header
]]

---@param vertices planecut.Vector[]
---@return boolean
local function needs_doubles(vertices)
  local size, reach = 0, 0
  for _, vertex in ipairs(vertices) do
    for k = 1, 3 do
      size, reach = math.max(size, math.abs(vertex[k] - vertices[1][k])), math.max(reach, math.abs(vertex[k]))
    end
  end
  return reach * 2 ^ -24 > ROUNDING * size
end

---Each face's colour and label, packed.
---@param faces planecut.Face[]
---@return string[]
local function looks_of(faces)
  local labels, looks = {}, {}
  for k, face in ipairs(faces) do
    labels[k] = face.label
  end
  local colours = #faces > 0 and core.paint(core.labels.new(labels)):pack("u8") or ""
  for k, label in ipairs(labels) do
    looks[k] = colours:sub(3 * k - 2, 3 * k) .. ("<i4"):pack(label)
  end
  return looks
end

---Faces that share no vertices, as outlines do, keep their looks on the vertices.
---@param vertices planecut.Vector[]
---@param faces planecut.Face[]
---@param name "model"|"outlines"
---@return string
function mesh.ply(vertices, faces, name)
  local shared, type = name == "model", needs_doubles(vertices) and "double" or "float"
  local looks, points, lists = looks_of(faces), {}, {}
  for k, vertex in ipairs(vertices) do
    points[k] = (type == "double" and "<ddd" or "<fff"):pack(table.unpack(vertex))
  end
  for k, face in ipairs(faces) do
    lists[#lists + 1] = string.char(#face)
    for _, index in ipairs(face) do
      lists[#lists + 1] = ("<i4"):pack(index - 1)
      if not shared then points[index] = points[index] .. looks[k] end
    end
    lists[#lists + 1] = shared and looks[k] or nil
  end
  local header = HEADER:format(name, #vertices, type, type, type, shared and "" or LOOK, #faces, shared and LOOK or "")
  return header .. table.concat(points) .. table.concat(lists)
end

---Each plane is a group.
---@param vertices planecut.Vector[]
---@param faces planecut.Face[]
---@return string
function mesh.obj(vertices, faces)
  local lines = { "# planecut model" }
  for _, v in ipairs(vertices) do
    local x, y, z = text.number("%.15g", v[1]), text.number("%.15g", v[2]), text.number("%.15g", v[3])
    lines[#lines + 1] = ("v %s %s %s"):format(x, y, z)
  end
  for k, face in ipairs(faces) do
    if k == 1 or face.label ~= faces[k - 1].label then lines[#lines + 1] = "g plane_" .. face.label end
    lines[#lines + 1] = "f " .. table.concat(face, " ")
  end
  return table.concat(lines, "\n") .. "\n"
end

return mesh
