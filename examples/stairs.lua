-- Measures a staircase: the rise from tread to tread, and the run from riser to riser.
-- lua5.4 examples/stairs.lua [DEPTH.png CAMERA]
local pc = require "planecut"

local path, camera = arg[1] or "examples/data/stairs.depth.png", arg[2] or "examples/data/stairs.json"
local result = pc.planes(assert(pc.image.read(path, { camera = camera })))
local floor = assert(result:floor(), "no floor in view")

---The steps between parallel faces, along their mean normal.
---@param faces planecut.Plane[] largest first
---@param least number metres; faces closer than this are pieces of one
---@param most number
---@return number[]
local function steps_between(faces, least, most)
  local x, y, z, places, steps = 0, 0, 0, {}, {}
  for _, face in ipairs(faces) do
    x, y, z = x + face.count * face.normal[1], y + face.count * face.normal[2], z + face.count * face.normal[3]
  end
  for _, face in ipairs(faces) do
    local centroid = face.centroid
    local place = (x * centroid[1] + y * centroid[2] + z * centroid[3]) / math.sqrt(x * x + y * y + z * z)
    local is_new = face.count > faces[1].count / 20
    for _, known in ipairs(places) do
      is_new = is_new and math.abs(place - known) > least
    end
    places[#places + 1] = is_new and place or nil
  end
  table.sort(places)
  for k = 2, #places do
    steps[#steps + 1] = places[k] - places[k - 1] < most and places[k] - places[k - 1] or nil
  end
  return steps
end

---@param name string
---@param steps number[]
local function report(name, steps)
  local each, sorted = {}, table.move(steps, 1, #steps, 1, {})
  for k, step in ipairs(steps) do
    each[k] = ("%.1f"):format(1000 * step)
  end
  table.sort(sorted)
  local median = #steps > 0 and (sorted[(#steps + 1) // 2] + sorted[#steps // 2 + 1]) / 2
  print(median and ("%s %.1f mm (%s)"):format(name, 1000 * median, table.concat(each, " ")) or name .. " not in view")
end

report("rise", steps_between(result:find { normal = floor.normal }, 0.04, 0.25))

-- Risers are the upright faces that have the most others parallel to them.
local runs = {}
for _, upright in ipairs(result:find { perpendicular = floor.normal, angle = 15 }) do
  local steps = steps_between(result:find { normal = upright.normal, angle = 15 }, 0.1, 0.4)
  runs = #steps > #runs and steps or runs
end
report("run", runs)
