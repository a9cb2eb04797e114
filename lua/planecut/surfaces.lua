-- The planes of a frame or a cloud, and its cylinders, spheres and other curved surfaces.
local core = require "planecut.core"
local pipeline = require "planecut.pipeline"
local planes = require "planecut.planes"
local shared = require "planecut.stages.state"

---A surface that is no plane. Only a cylinder has the last four fields, and a curved one has no fit.
---@class planecut.Curve
---@field kind "cylinder"|"sphere"|"curved"
---@field label integer
---@field count integer
---@field centroid planecut.Vector
---@field rms? number
---@field radius? number
---@field centre? planecut.Vector
---@field axis? planecut.Vector
---@field ends? planecut.Vector[]
---@field length? number
---@field arc? number degrees around the axis that were seen

local FINEST = 1250 -- parts of a frame, against a thousand for planes: a thin pipe needs cells across it

---@type table<string, planecut.Stage>
local stage = setmetatable({}, { __index = planes.stages })

function stage.reduce(state)
  local finer = shared.is_frame(state) and math.max(#state.source // FINEST, 1) or math.maxinteger
  local min_size = math.min(state.options.min_size or finer, finer)
  state.cells, state.owners = state.source:reduce { min_size = min_size < math.maxinteger and min_size or nil }
end

function stage.carry(state)
  state.regions = shared.graph_of(state)
  planes.stages.carry(state)
  if state.options.flatness then shared.fit(state) end -- drops the planes that miss it
end

function stage.curves(state)
  local became
  state.labels, became, state.plane_count, state.rounds = core.surfaces(
    state.source,
    state.labels,
    state.cells,
    state.features,
    state.regions,
    state.carried,
    state.options.min_size
  )
  state.carried = state.carried:relabel(became)
end

function stage.fit(state)
  state.options.flatness = nil -- it is for planes
  shared.fit(state)
  local result = state.result --[[@as planecut.Result]]
  result.surfaces = table.move(result.planes, 1, #result.planes, 1, {})
  for label = #result.planes, (state.plane_count or #result.planes) + 1, -1 do
    local fitted, curve = table.remove(result.planes), state.rounds[label] or {}
    curve.kind = curve.axis and "cylinder" or curve.radius and "sphere" or "curved"
    curve.label = label
    curve.count = fitted.count
    curve.centroid = fitted.centroid
    result.surfaces[label] = curve
  end
end

local names = table.move(planes.names, 1, #planes.names, 1, {})
table.insert(names, #names, "curves")

return pipeline { name = "surfaces", names = names, stages = stage, start = shared.start, rules = planes.method.rules }
