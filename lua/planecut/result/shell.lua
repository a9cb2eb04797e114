-- A room's shell: its floor, walls and ceiling. Furniture hides much of them, but little is seen behind them.
local core = require "planecut.core"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

local shells = {}

local MIN_SHELL = 0.01 -- of the planar points
local RECESS = 0.1 -- of the side of a square of a wall's area: how deep a window or a door may lie in it
local MIN_RECESS = 0.015 -- of its area
local MAX_ANGLE = 20 -- degrees between them

---How far a plane lies behind a wall, if it is a recess or a panel in it.
---@param plane planecut.Plane
---@param wall planecut.Plane
---@return number?
local function depth_in(plane, wall)
  local depth = -wall:distance(plane.centroid)
  local is_near = math.abs(depth) < RECESS * math.sqrt(wall:area())
  return is_near and vector.angle(plane.normal, wall.normal) < MAX_ANGLE and depth or nil
end

---The large planes that have little behind them but recesses, each with its pieces joined.
---@param result planecut.Result
---@param planes planecut.Plane[]
---@return planecut.Plane[]
function shells.find(result, planes)
  local total, large, slabs, shell = 0, {}, {}, {}
  for _, plane in ipairs(result.planes) do
    total = total + plane.count
  end
  for _, pieces in ipairs(values.coplanar(planes)) do
    large[#large + 1] = pieces[1].count >= MIN_SHELL * total and values.join(pieces) or nil
  end
  for k, plane in ipairs(large) do
    slabs[k] = values.copy(plane)
    slabs[k].rms = math.max(plane.rms, RECESS * math.sqrt(plane:area()) / 3) -- a point is on it within 3 of these
  end
  for k, support in ipairs(core.supports(result.source, result.labels, slabs)) do
    local is_own = support.bounds
    for _, wall in ipairs(shell) do
      is_own = is_own and not depth_in(large[k], wall)
    end
    shell[#shell + 1] = is_own and large[k] or nil
  end
  return shell
end

---A wall that was filled in must not hide its windows and doors.
---@param wall planecut.Sheet
---@param sheets planecut.Sheet[]
function shells.open_recesses(wall, sheets)
  for _, sheet in ipairs(sheets) do
    local depth = not sheet.is_shell and sheet.rings[1] and depth_in(sheet.plane, wall.plane)
    if depth and depth > 0 and sheet.plane:area() > MIN_RECESS * wall.plane:area() then
      local hole = { area = -1 }
      for k, spot in ipairs(sheet.rings[1]) do
        hole[k] = vector.add(spot, -wall.plane:distance { spot[1], spot[2], spot[3] }, wall.plane.normal)
      end
      table.insert(wall.rings, hole)
    end
  end
end

return shells
