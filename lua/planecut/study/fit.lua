-- Fits the two decisions of pc.planes to labelled data.
local dataset = require "planecut.study.dataset"
local defaults = require "planecut.model"
local logistic = require "planecut.study.logistic"
local options = require "planecut.base.options"
local samples = require "planecut.study.samples"

local fit = {}

local RULES = { inputs = options.any, model = options.table }
local ROUNDS = 3 -- the pairs that a merge meets depend on the weights, so both are renewed in turn

---A frame also counts with finer and with coarser cells, which are like other sensors.
---@param input planecut.Input
---@param cases planecut.Case[] is added to
local function add_cases(input, cases)
  local usual = samples.case(input)
  cases[#cases + 1] = usual
  if options.kind(usual.cells) ~= "Image" then return end
  local step = (usual.cells --[[@as planecut.Image]]):step()
  for _, other in ipairs { step + 1, step > 2 and step - 1 or nil } do
    local case = samples.case(input, other)
    case.weight = case.weight / 2
    cases[#cases + 1] = case
  end
end

---@param inputs any
---@return planecut.Case[]
function fit.cases(inputs)
  local cases = {}
  for _, input in ipairs(dataset.expand(inputs)) do
    if dataset.has_truth(input) then
      add_cases(type(input) == "string" and dataset.load(input) or input --[[@as planecut.Input]], cases)
    end
  end
  return cases
end

---@param cases planecut.Case[]
---@param start planecut.Decisions
---@return planecut.Decisions
function fit.model(cases, start)
  local model = { join = start.join, plane = start.plane }
  for _ = 1, ROUNDS do
    local joins = {}
    for _, case in ipairs(cases) do
      samples.joins(case, model, true, joins)
      samples.joins(case, model, false, joins)
    end
    model.join = logistic(joins, start.join)
  end
  local planes = {}
  for _, case in ipairs(cases) do
    samples.planes(case, model, planes)
  end
  model.plane = logistic(planes, start.plane)
  return model
end

---A model for `pc.planes(data, { model = ... })`. What the inputs leave open stays as in the given model.
---@param given { inputs: string|(string|planecut.Input)[], model?: planecut.Decisions }
---@return planecut.Decisions
function fit.run(given)
  local chosen = options.check("fit", given, RULES)
  local cases = fit.cases(chosen.inputs)
  local kind = cases[1] and options.kind(cases[1].cells)
  options.expect(kind, "fit", 1, "'inputs' with a truth", chosen.inputs)
  for _, case in ipairs(cases) do
    options.expect(options.kind(case.cells) == kind, "fit", 1, "either frames or clouds as 'inputs'", chosen.inputs)
  end
  return fit.model(cases, chosen.model or defaults[kind == "Image" and "frames" or "clouds"])
end

return fit
