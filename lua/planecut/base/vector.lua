-- Arithmetic on vectors of three numbers.
local vector = {}

---@alias planecut.Vector number[] x, y, z

---@param a planecut.Vector
---@param b planecut.Vector
---@return number
function vector.dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---@param a planecut.Vector
---@param b planecut.Vector
---@return planecut.Vector
function vector.cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---a + factor * b
---@param a planecut.Vector
---@param factor number
---@param b planecut.Vector
---@return planecut.Vector
function vector.add(a, factor, b)
  return { a[1] + factor * b[1], a[2] + factor * b[2], a[3] + factor * b[3] }
end

---@param factor number
---@param v planecut.Vector
---@return planecut.Vector
function vector.scale(factor, v)
  return { factor * v[1], factor * v[2], factor * v[3] }
end

---@param v planecut.Vector
---@return number
function vector.length(v)
  return math.sqrt(vector.dot(v, v))
end

---@param v planecut.Vector
---@return planecut.Vector
function vector.unit(v)
  return vector.scale(1 / vector.length(v), v)
end

---In degrees.
---@param a planecut.Vector
---@param b planecut.Vector
---@return number
function vector.angle(a, b)
  return math.deg(math.atan(vector.length(vector.cross(a, b)), vector.dot(a, b)))
end

---The product of a matrix, given as rows, and a vector.
---@param rows planecut.Vector[]
---@param v planecut.Vector
---@return planecut.Vector
function vector.apply(rows, v)
  return { vector.dot(rows[1], v), vector.dot(rows[2], v), vector.dot(rows[3], v) }
end

---Right-handed axes whose third is `z`, and whose first lies as close to `hint` (or x) as it can.
---@param z planecut.Vector
---@param hint? planecut.Vector
---@return planecut.Vector[]
function vector.basis(z, hint)
  z, hint = vector.unit(z), vector.unit(hint or { 1, 0, 0 })
  if math.abs(vector.dot(z, hint)) > 0.999 then hint = math.abs(z[2]) < 0.9 and { 0, 1, 0 } or { 0, 0, 1 } end
  local x = vector.unit(vector.add(hint, -vector.dot(hint, z), z))
  return { x, vector.cross(z, x), z }
end

---The 4x4 matrix that takes points into the frame with these axes and this origin.
---@param axes planecut.Vector[]
---@param origin planecut.Vector
---@return number[][]
function vector.into_frame(axes, origin)
  local matrix = { [4] = { 0, 0, 0, 1 } }
  for k, axis in ipairs(axes) do
    matrix[k] = { axis[1], axis[2], axis[3], -vector.dot(axis, origin) }
  end
  return matrix
end

---A camera's axes: x right, y down and z forward.
---@param eye planecut.Vector
---@param target planecut.Vector
---@param up planecut.Vector
---@return planecut.Vector[]
function vector.look_at(eye, target, up)
  local forward = vector.add(target, -1, eye)
  local right = vector.cross(forward, up)
  return vector.basis(forward, vector.length(right) > 0 and right or nil)
end

return vector
