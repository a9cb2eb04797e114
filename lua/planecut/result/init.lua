-- What a pipeline returns: labels, their planes, and ways to search them.
local core = require "planecut.core"
local floors = require "planecut.result.floor"
local model_of = require "planecut.result.model"
local options = require "planecut.base.options"
local outlines = require "planecut.result.outlines"
local remember = require "planecut.result.remember"
local values = require "planecut.result.values"
local vector = require "planecut.base.vector"

---@class planecut.Result
---@field planes planecut.Plane[] largest first
---@field labels planecut.Labels for each pixel or point: its plane's place in `planes`, or 0
---@field source planecut.Image|planecut.Cloud what was segmented
---@field noise? planecut.Noise of the cells that the decisions were made on
---@field superpixels? planecut.Labels from the baselines that make them
---@field surfaces? (planecut.Plane|planecut.Curve)[] from `pc.surfaces`: for each label, the planes first
---@field last_floor? planecut.Plane from a tracker: the floor of the frames before, in this one's frame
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
local plane_rule = options.rule("a plane", values.is_plane)

local FIND_RULES = {
  normal = direction,
  parallel = direction,
  perpendicular = direction,
  on = plane_rule,
  gap = options.not_negative,
  angle = angle_rule,
  above = plane_rule,
  min_height = options.number,
  max_height = options.number,
  min_area = options.not_negative,
  max_area = options.not_negative,
}
local OBJECT_RULES = {
  min_height = options.positive,
  max_height = options.positive,
  gap = options.positive,
  min_size = options.integer(1),
}
local ANGLE = 10 -- degrees

---Works something out once for this result. For the library's own use.
Result.remember = remember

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
    and (not height or not values.holds(wanted.above, plane) and height >= low and height <= high)
    and (not wanted.on or plane:angle(wanted.on) <= angle and values.lies_on(plane, wanted.on, wanted.gap))
    and (not sized or plane:area() >= (wanted.min_area or 0) and plane:area() <= (wanted.max_area or math.huge))
end

---The planes that meet every condition, largest first.
---@param given? table
---@return planecut.Plane[]
function Result:find(given)
  options.expect(getmetatable(self) == RESULT, "find", 1, "result", self)
  local wanted, found = options.check("find", given, FIND_RULES), {}
  if wanted.gap and not wanted.on then error("the option 'gap' of 'find' needs the option 'on'", 2) end
  if (wanted.min_height or wanted.max_height) and not wanted.above then
    wanted.above = self:floor() or error("heights need a floor, and there is none: pass the option 'above'", 2)
  end
  for _, plane in ipairs(self.planes) do
    found[#found + 1] = plane.normal and matches(plane, wanted) and plane or nil
  end
  return found
end

---The surface that supports the scene, with its coplanar pieces, or nil. It is often not the largest.
---@param given? { up?: planecut.Vector }
---@return planecut.Plane?
function Result:floor(given)
  options.expect(getmetatable(self) == RESULT, "floor", 1, "result", self)
  return floors.find(self, options.check("floor", given, { up = direction }).up)
end

---Groups the pieces of each plane, such as a floor on both sides of a table. Every plane is in one group.
---@param given? { angle?: number, gap?: number }
---@return planecut.Plane[][]
function Result:coplanar(given)
  options.expect(getmetatable(self) == RESULT, "coplanar", 1, "result", self)
  local chosen = options.check("coplanar", given, { angle = angle_rule, gap = options.not_negative })
  return values.coplanar(values.defined(self), chosen.angle, chosen.gap)
end

---Plain data, as for JSON.
---@return { planes: table[], surfaces?: table[], noise?: number, [string]: any }
function Result:table()
  options.expect(getmetatable(self) == RESULT, "table", 1, "result", self)
  local plain = { planes = {}, surfaces = self.surfaces and {}, noise = self.noise and self.noise.sigma }
  for k, plane in ipairs(values.defined(self)) do
    plain.planes[k] = plane:table()
  end
  for label = #self.planes + 1, #(self.surfaces or {}) do
    table.insert(plain.surfaces, self.surfaces[label])
  end
  return plain
end

---An upright box: `axes` are its length, its width and the plane's normal.
---@class planecut.Object
---@field label integer
---@field kind "box"|"wall"|"other"
---@field count integer
---@field centre planecut.Vector
---@field size planecut.Vector
---@field axes planecut.Vector[]

---The things that stand on a plane.
---@param plane planecut.Plane
---@param given? table
---@return planecut.Object[] objects largest first
---@return planecut.Labels labels for each pixel or point: its object's place in that list, or 0
function Result:objects(plane, given)
  options.expect(getmetatable(self) == RESULT, "objects", 1, "result", self)
  options.expect(values.is_plane(plane), "objects", 2, "plane", plane)
  local chosen = options.check("objects", given, OBJECT_RULES)
  local source = self.source
  local labelled = options.kind(source) == "Cloud" and source:with("label", self.labels) or source
  local cells, planes = labelled:reduce { min_size = chosen.min_size }, self.surfaces or self.planes
  return core.objects(source, self.labels, cells, planes, outlines.chart(plane), plane.rms, chosen)
end

---The source as a cloud with the fields `label` and `colour`, for a viewer.
---@return planecut.Cloud
function Result:coloured()
  options.expect(getmetatable(self) == RESULT, "coloured", 1, "result", self)
  return require("planecut.pictures").coloured(self:cloud(), self.labels)
end

---The planes that a caller lists, each once, or else all.
---@param result planecut.Result
---@param planes any
---@param caller string
---@param position integer
---@return planecut.Plane[]
local function chosen_planes(result, planes, caller, position)
  local valid = planes == nil or type(planes) == "table" and not options.kind(planes)
  options.expect(valid, caller, position, "list of planes", planes, 1)
  local chosen, listed = {}, {}
  for _, plane in ipairs(planes or result.planes) do
    options.expect(values.result_of(plane) == result, caller, position, "planes of this result", plane, 1)
    chosen[#chosen + 1] = plane.normal and not listed[plane.label] and plane or nil
    listed[plane.label] = true
  end
  return chosen
end

---Writes outlines as a PLY mesh of coloured triangles.
---@param path string
---@param planes? planecut.Plane[] by default, all
---@return true? written
---@return string? message
function Result:write_outlines(path, planes)
  options.expect(getmetatable(self) == RESULT, "write_outlines", 1, "result", self)
  options.expect(type(path) == "string", "write_outlines", 2, "string", path)
  planes = chosen_planes(self, planes, "write_outlines", 3)
  if not path:lower():find("%.ply$") then return nil, path .. ": outlines are written as .ply" end
  return core.write_text(path, outlines.ply(self, planes))
end

---The outlines, snapped to where their planes meet, as faces with shared vertices.
---@param given? { planes?: planecut.Plane[], gap?: number, fill?: boolean }
---@return planecut.Model
function Result:model(given)
  options.expect(getmetatable(self) == RESULT, "model", 1, "result", self)
  local chosen =
    options.check("model", given, { planes = options.table, gap = options.not_negative, fill = options.boolean })
  return model_of(self, chosen_planes(self, chosen.planes, "model", 2), chosen)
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
  values.adopt(result)
  return result
end
