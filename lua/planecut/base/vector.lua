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

---A point under a 3x4 or 4x4 matrix.
---@param matrix number[][]
---@param point planecut.Vector
---@return planecut.Vector
function vector.move(matrix, point)
  local x, y, z = matrix[1], matrix[2], matrix[3]
  return { vector.dot(x, point) + x[4], vector.dot(y, point) + y[4], vector.dot(z, point) + z[4] }
end

---The sum of the axes, each times its coordinate.
---@param axes planecut.Vector[]
---@param at planecut.Vector
---@return planecut.Vector
function vector.combine(axes, at)
  return vector.add(vector.add(vector.scale(at[1], axes[1]), at[2], axes[2]), at[3], axes[3])
end

---The rows of a 3x3 matrix's cofactors, and its determinant. Their ratio is the inverse, transposed.
---@param rows planecut.Vector[]
---@return planecut.Vector[] cofactors
---@return number determinant
function vector.cofactors(rows)
  local cofactors = { vector.cross(rows[2], rows[3]), vector.cross(rows[3], rows[1]), vector.cross(rows[1], rows[2]) }
  return cofactors, vector.dot(rows[1], cofactors[1])
end

---@return planecut.Vector[]
function vector.zero_matrix()
  return { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } }
end

---Adds weight * v v' to a matrix, in place.
---@param matrix planecut.Vector[]
---@param weight number
---@param v planecut.Vector
function vector.add_square(matrix, weight, v)
  for k = 1, 3 do
    local row, factor = matrix[k], weight * v[k]
    row[1], row[2], row[3] = row[1] + factor * v[1], row[2] + factor * v[2], row[3] + factor * v[3]
  end
end

local SWEEPS = 5 -- Jacobi's method converges quadratically: this reaches rounding error

---The unit eigenvectors of a symmetric 3x3 matrix, each with its `value`, by rising value.
---@param matrix planecut.Vector[]
---@return table[]
function vector.eigen(matrix)
  local axes = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
  for step = 0, 3 * SWEEPS - 1 do
    local u, v = axes[step % 3 + 1], axes[(step + 1) % 3 + 1]
    local uu, uv, vv = 0, 0, 0
    for k = 1, 3 do
      local along_u, along_v = vector.dot(matrix[k], u), vector.dot(matrix[k], v)
      uu, uv, vv = uu + u[k] * along_u, uv + u[k] * along_v, vv + v[k] * along_v
    end
    local turn = uv == 0 and 0 or math.atan(2 * uv / (uu - vv)) / 2
    local cos, sin = math.cos(turn), math.sin(turn)
    for k = 1, 3 do
      u[k], v[k] = cos * u[k] + sin * v[k], cos * v[k] - sin * u[k]
    end
  end
  for _, axis in ipairs(axes) do
    axis.value = vector.dot(axis, vector.apply(matrix, axis))
  end
  table.sort(axes, function(a, b)
    return a.value < b.value
  end)
  return axes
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
