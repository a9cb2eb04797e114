-- What a pipeline returns: labels, their planes, and ways to search them.
local adopt_planes = require "planecut.result.plane"
local core = require "planecut.core"
local objects = require "planecut.result.objects"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local vector = require "planecut.base.vector"

---@class planecut.Result
---@field planes planecut.Plane[] largest first
---@field labels planecut.Labels for each pixel or point: its plane's place in `planes`, or 0
---@field source planecut.Image|planecut.Cloud what was segmented
---@field noise? planecut.Noise of the cells that the decisions were made on
---@field superpixels? planecut.Labels from the baselines that make them
---@field times? planecut.Times
local Result = {}

local RESULT = {
  __index = Result,
  __name = "planecut.Result",
  __tostring = function(result)
    return ("Result of %d planes in %s"):format(#result.planes, result.source)
  end,
}

local angle_rule = options.rule("an angle from 0 to 180 degrees", function(value)
  return options.not_negative.test(value) and value <= 180
end)
local direction = options.rule("a direction { x, y, z }", function(value)
  return options.vector.test(value) and vector.length(value) > 0
end)

local FIND_RULES = {
  normal = direction,
  parallel = direction,
  perpendicular = direction,
  angle = angle_rule,
  above = options.plane,
  min_height = options.number,
  max_height = options.number,
  min_area = options.not_negative,
  max_area = options.not_negative,
}
local ANGLE = 10 -- degrees
local MAX_TILT, MIN_FLOOR = 65, 0.01 -- a floor's degrees from `up`; its share of the planar points
local LOOK_DOWN = 0.35 -- cameras pitch down more than up, so `up` leans towards the camera
local COPLANAR_ANGLE, COPLANAR_SIGMAS = 5, 4

local memories = setmetatable({}, { __mode = "k" })

---Works something out once for this result. For the library's own use.
---@param key any
---@param compute fun(): any
---@return any
function Result:remember(key, compute)
  memories[self] = memories[self] or {}
  memories[self][key] = memories[self][key] or compute()
  return memories[self][key]
end

---The source as a cloud, in the labels' order.
---@return planecut.Cloud
function Result:cloud()
  options.expect(getmetatable(self) == RESULT, "cloud", 1, "result", self)
  return self:remember("cloud", function()
    return options.kind(self.source) == "Image" and self.source:cloud() or self.source
  end)
end

---@param plane planecut.Plane
---@param wanted table
---@return boolean
local function matches(plane, wanted)
  local angle, height = wanted.angle or ANGLE, wanted.above and wanted.above:distance(plane.centroid)
  local low, high = wanted.min_height or 0, wanted.max_height or math.huge
  local sized = wanted.min_area or wanted.max_area
  return (not wanted.normal or vector.angle(plane.normal, wanted.normal) <= angle)
    and (not wanted.parallel or math.abs(vector.angle(plane.normal, wanted.parallel) - 90) >= 90 - angle)
    and (not wanted.perpendicular or math.abs(vector.angle(plane.normal, wanted.perpendicular) - 90) <= angle)
    and (not height or plane ~= wanted.above and height >= low and height <= high)
    and (not sized or plane:area() >= (wanted.min_area or 0) and plane:area() <= (wanted.max_area or math.huge))
end

---The planes that meet every condition, largest first.
---@param given? table
---@return planecut.Plane[]
function Result:find(given)
  options.expect(getmetatable(self) == RESULT, "find", 1, "result", self)
  local wanted, found = options.check("find", given, FIND_RULES), {}
  if (wanted.min_height or wanted.max_height) and not wanted.above then
    wanted.above = self:floor() or error("heights need a floor, and there is none: pass the option 'above'", 2)
  end
  for _, plane in ipairs(self.planes) do
    found[#found + 1] = plane.normal and matches(plane, wanted) and plane or nil
  end
  return found
end

---Up in an image is towards its first row.
---@param source planecut.Image|planecut.Cloud
---@return planecut.Vector
local function default_up(source)
  if options.kind(source) == "Cloud" then return { 0, 0, 1 } end
  local cells = source:reduce():cloud()
  local width, height = cells:size()
  local eye, up, ahead = assert(cells:viewpoint()), { 0, 0, 0 }, { 0, 0, 0 }
  for i = 1, width * (height - 1), 7 do
    local upper, lower = vector.add({ cells:point(i) }, -1, eye), vector.add({ cells:point(i + width) }, -1, eye)
    if vector.dot(upper, lower) > 0 then -- and so neither is NaN
      upper, lower = vector.unit(upper), vector.unit(lower)
      up, ahead = vector.add(up, 1, vector.add(upper, -1, lower)), vector.add(ahead, 1, upper)
    end
  end
  return vector.add(vector.unit(up), -LOOK_DOWN, vector.unit(ahead))
end

---@param plane planecut.Plane
---@param other planecut.Plane
---@return boolean
local function is_below(plane, other)
  return other:distance(plane.centroid) < -COPLANAR_SIGMAS * (other.rms + plane.rms)
end

---The lowest sizeable plane that faces up, or nil. It is often not the largest.
---@param given? { up?: planecut.Vector }
---@return planecut.Plane?
function Result:floor(given)
  options.expect(getmetatable(self) == RESULT, "floor", 1, "result", self)
  local up = options.check("floor", given, { up = direction }).up or default_up(self.source)
  local total, level, floor = 0, nil, nil
  for _, plane in ipairs(self.planes) do
    total = total + plane.count
  end
  ---@param plane planecut.Plane
  ---@return boolean?
  local function sizeable(plane)
    return plane.normal and plane.count >= MIN_FLOOR * total and vector.angle(plane.normal, up) <= MAX_TILT
  end
  for _, plane in ipairs(self.planes) do -- a smaller plane must be clearly more level
    if sizeable(plane) and (not level or vector.angle(plane.normal, up) < vector.angle(level.normal, up) - ANGLE) then
      level = plane
    end
  end
  for _, plane in ipairs(level and self:find { normal = level.normal } or {}) do
    if sizeable(plane) and (not floor or is_below(plane, floor)) then floor = plane end
  end
  return floor
end

---Groups the pieces of each plane, such as a floor on both sides of a table. Every plane is in one group.
---@param given? { angle?: number, gap?: number }
---@return planecut.Plane[][]
function Result:coplanar(given)
  options.expect(getmetatable(self) == RESULT, "coplanar", 1, "result", self)
  local chosen, groups = options.check("coplanar", given, { angle = angle_rule, gap = options.not_negative }), {}
  ---@param plane planecut.Plane
  ---@param first planecut.Plane
  ---@return boolean
  local function joins(plane, first)
    local apart = vector.length(vector.add(plane.centroid, -1, first.centroid))
    local gap = chosen.gap or COPLANAR_SIGMAS * math.max(first.rms, plane.rms) + 0.005 * apart
    return plane:angle(first) <= (chosen.angle or COPLANAR_ANGLE) and math.abs(first:distance(plane.centroid)) <= gap
  end
  for _, plane in ipairs(self:find()) do
    local place = 1
    while groups[place] and not joins(plane, groups[place][1]) do
      place = place + 1
    end
    groups[place] = groups[place] or {}
    table.insert(groups[place], plane)
  end
  return groups
end

---@param result planecut.Result
---@param plane any
---@return boolean
local function owns(result, plane)
  return type(plane) == "table" and result.planes[plane.label] == plane
end

---The things that stand on a plane.
---@param plane planecut.Plane
---@param given? table
---@return planecut.Object[] objects largest first
---@return planecut.Labels labels for each pixel or point: its object's place in that list, or 0
function Result:objects(plane, given)
  options.expect(getmetatable(self) == RESULT, "objects", 1, "result", self)
  options.expect(owns(self, plane), "objects", 2, "plane of this result", plane)
  return objects.on(self, plane, options.check("objects", given, objects.RULES))
end

---The source as a cloud with the fields `label` and `colour`, for a viewer.
---@return planecut.Cloud
function Result:coloured()
  options.expect(getmetatable(self) == RESULT, "coloured", 1, "result", self)
  return require("planecut.pictures").coloured(self:cloud(), self.labels)
end

---Writes outlines as a PLY mesh of coloured triangles.
---@param path string
---@param planes? planecut.Plane[] by default, all
---@return true? written
---@return string? message
function Result:write_outlines(path, planes)
  options.expect(getmetatable(self) == RESULT, "write_outlines", 1, "result", self)
  options.expect(type(path) == "string", "write_outlines", 2, "string", path)
  options.expect(planes == nil or type(planes) == "table", "write_outlines", 3, "list of planes", planes)
  for _, plane in ipairs(planes or {}) do
    options.expect(owns(self, plane), "write_outlines", 3, "planes of this result", plane)
  end
  if not path:lower():find("%.ply$") then return nil, path .. ": outlines are written as .ply" end
  return core.write_text(path, outlines.mesh(self, planes or self.planes))
end

---The result of any labels: fits their planes.
---@param source planecut.Image|planecut.Cloud
---@param labels planecut.Labels
---@return planecut.Result
return function(source, labels)
  local kind = options.kind(source)
  options.expect(kind == "Image" or kind == "Cloud", "result", 1, "range image or cloud", source)
  local fitting = options.kind(labels) == "Labels" and #labels == #source
  options.expect(fitting, "result", 2, "one label for each pixel or point", labels)
  local result = setmetatable({ source = source, labels = labels, planes = source:fit(labels) }, RESULT)
  adopt_planes(result)
  return result
end
