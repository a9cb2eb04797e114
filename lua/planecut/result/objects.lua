-- Finds the things that stand on a plane: connected points above it that come close to its own.
local core = require "planecut.core"
local options = require "planecut.base.options"
local vector = require "planecut.base.vector"

local objects = {}

objects.RULES = {
  min_height = options.positive,
  max_height = options.positive,
  gap = options.positive,
  min_size = options.integer(1),
}

local CLEAR_SIGMAS = 4 -- the plane's rms errors above which a point is off it
local GAP = 0.035 -- between two objects, over the side of a square of the plane's area
local STRUCTURE = 0.2 -- a plane with this share of the support's area is a wall, not an object
local TURNS = 90 -- tried for a box, over a quarter of a circle

local MEASURED, TURNED = 10000, 500 -- points of an object that give its box its size, and its turn

---An upright box: `axes` are its length, its width and the plane's normal.
---@class planecut.Object
---@field label integer
---@field count integer
---@field centre planecut.Vector
---@field size planecut.Vector
---@field axes planecut.Vector[]

---@param points planecut.Cloud
---@param axes planecut.Vector[]
---@return planecut.Vector low
---@return planecut.Vector high
local function bounds_along(points, axes)
  local low, high = points:transform(vector.into_frame(axes, { 0, 0, 0 })):bounds()
  return assert(low), assert(high)
end

---The box with the smallest footprint around levelled points.
---@param points planecut.Cloud
---@param outline planecut.Cloud a sample of them
---@return planecut.Vector[] axes
---@return planecut.Vector low
---@return planecut.Vector high
local function tightest_box(points, outline)
  local best, least
  for turn = 0, TURNS - 1 do
    local angle = turn / TURNS * math.pi / 2
    local axes = vector.basis({ 0, 0, 1 }, { math.cos(angle), math.sin(angle), 0 })
    local low, high = bounds_along(outline, axes)
    local area = (high[1] - low[1]) * (high[2] - low[2])
    if not least or area < least then
      best, least = axes, area
    end
  end
  local low, high = bounds_along(points, best)
  if high[1] - low[1] < high[2] - low[2] then best = vector.basis({ 0, 0, 1 }, best[2]) end
  return best, bounds_along(points, best)
end

---@param points planecut.Cloud levelled
---@param plane planecut.Plane
---@param label integer
---@return planecut.Object
local function describe(points, plane, label)
  local core_points = points:sample({ count = MEASURED, method = "random" }):drop_strays()
  core_points = #core_points > 0 and core_points or points
  local axes, low, high = tightest_box(core_points, core_points:sample { count = TURNED, method = "random" })
  local level, centre = vector.basis(plane.normal), vector.scale(-plane.d, plane.normal)
  low[3] = 0
  for k, axis in ipairs(axes) do
    axes[k] = vector.add(vector.add(vector.scale(axis[1], level[1]), axis[2], level[2]), axis[3], level[3])
    centre = vector.add(centre, (low[k] + high[k]) / 2, axes[k])
  end
  return { label = label, count = #points, centre = centre, size = vector.add(high, -1, low), axes = axes }
end

---A wall is large, or is fairly large and meets a large one.
---@param plane planecut.Plane
---@param support planecut.Plane
---@return boolean
local function is_structure(plane, support)
  local least = STRUCTURE * support:area()
  local area = plane.normal and plane:area() or 0
  for _, other in ipairs(area > least / 4 and area <= least and plane:neighbours() or {}) do
    area = other ~= support and math.max(area, other:area()) or area
  end
  return area > least
end

---1 for each point that belongs neither to the plane nor to the structure around it.
---@param result planecut.Result
---@param plane planecut.Plane
---@return planecut.Labels
local function loose_points(result, plane)
  local structure = {}
  for label, other in ipairs(result.planes) do
    structure[label] = (other == plane or is_structure(other, plane)) and 1 or 0
  end
  return result:cloud():inside():mask(result.labels:relabel(core.labels.new(structure)), { invert = true })
end

---Labels the connected groups of points that come near the support, and gives the others 0.
---@param points planecut.Cloud
---@param support planecut.Cloud
---@param gap number between groups
---@param near number
---@return planecut.Labels
local function standing_groups(points, support, gap, near)
  local sample = points:sample({ method = "voxel", spacing = gap / 2 }):drop_strays()
  local groups = sample:affinity({ lambda = 0, sigma = gap }):components { min_weight = math.exp(-1) }
  local feet = groups:mask(sample:carry(support:inside(), support, { distance = near })):counts()
  local standing = {}
  for group = 1, #groups:counts() do
    standing[group] = (feet[group] or 0) > 0 and group or 0
  end
  return points:carry(groups:relabel(core.labels.new(standing)), sample, { distance = gap })
end

---@param result planecut.Result
---@param plane planecut.Plane
---@param chosen table
---@return planecut.Object[]
---@return planecut.Labels
function objects.on(result, plane, chosen)
  local cloud, huge = result:cloud(), math.huge
  local gap = chosen.gap or math.max(GAP * math.sqrt(plane:area()), CLEAR_SIGMAS * plane.rms, 1e-9)
  local low = chosen.min_height or math.max(CLEAR_SIGMAS * plane.rms, gap / 4)
  local support = plane:points():sample({ method = "voxel", spacing = gap / 2 }):transform(plane:level())

  -- Most points are structure, so only the rest are levelled and searched.
  local loose = loose_points(result, plane)
  local levelled = cloud:select(loose):transform(plane:level())
  local slab = levelled:inside { min = { -huge, -huge, low }, max = { huge, huge, chosen.max_height or huge } }
  local above = levelled:select(slab)
  local groups = standing_groups(above, support, gap, low + 1.5 * gap)
  local labels, found = groups:rank { min_size = chosen.min_size or math.max(#cloud // 1000, 40) }, {}
  for label = 1, #labels:counts() do
    found[label] = describe(above:select(labels, label), plane, label)
  end
  return found, cloud:carry(levelled:carry(labels, slab), loose)
end

return objects
