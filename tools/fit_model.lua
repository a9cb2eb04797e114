-- Refits the default models, and writes them to lua/planecut/model.lua.
--   lua5.4 tools/fit_model.lua DATA [TRAPS]           fits both
--   lua5.4 tools/fit_model.lua --held-out DATA [TRAPS]   scores real data that each fit leaves out
-- DATA is the data set. TRAPS has further labelled scenes in its folders `frames` and `clouds`.
local fit = require "planecut.study.fit"
local pc = require "planecut"
local training = require "tools.training"

local held_out = arg[1] == "--held-out" and table.remove(arg, 1)
local data, traps = assert(arg[1], "give the data set's folder"), arg[2]

local FOLDS = 3
local REAL = { frames = { "sensors", "nyu" }, clouds = { "roofs", "sparse-roofs", "cad" } }
local HEADER = [[
-- The weights of the two decisions of pc.planes, in log odds. tools/fit_model.lua writes this file.
-- A name with a * is the product of two clues. docs/methods.md says what each clue measures.

---@type { frames: planecut.Decisions, clouds: planecut.Decisions }
return {
]]

---The same terms with no weights, so that nothing of an earlier fit remains.
---@param model planecut.Decisions
---@return planecut.Decisions
local function blank(model)
  local copy = { join = {}, plane = {} }
  for decision, terms in pairs(copy) do
    for name in pairs(model[decision]) do
      terms[name] = 0
    end
  end
  return copy
end

---@param terms table<string, number>
---@return string
local function format_terms(terms)
  local lines = {}
  for name, weight in pairs(terms) do
    lines[#lines + 1] = ("      %s = %.3f,\n"):format(name:find("*", 1, true) and ("[%q]"):format(name) or name, weight)
  end
  table.sort(lines, function(a, b)
    return (a:gsub("%[", "~")) < (b:gsub("%[", "~")) -- products last
  end)
  return table.concat(lines)
end

local function write_models()
  local parts = { HEADER }
  for _, kind in ipairs { "frames", "clouds" } do
    local model = fit.model(fit.cases(training[kind](data, traps)), blank(pc.model[kind]))
    local form = "  %s = {\n    join = {\n%s    },\n    plane = {\n%s    },\n  },\n"
    parts[#parts + 1] = form:format(kind, format_terms(model.join), format_terms(model.plane))
  end
  local file <close> = assert(io.open("lua/planecut/model.lua", "w"))
  assert(file:write(table.concat(parts), "}\n"))
end

---Frames of real/sensors are left out by their sensor's make, which starts their name; others one by one.
---@param inputs planecut.Input[]
---@return fun(input: planecut.Input): integer
local function folds_of(inputs)
  local folds, count = {}, 0
  local function group(input)
    return input.set == "sensors" and input.name:match("^[^-]*"):gsub("^d4%d%d", "realsense") or input.name
  end
  for _, input in ipairs(inputs) do
    count = count + (folds[group(input)] and 0 or 1)
    folds[group(input)] = folds[group(input)] or count % FOLDS
  end
  return function(input)
    return folds[group(input)]
  end
end

---@param kind "frames"|"clouds"
local function score_held_out(kind)
  local inputs, models = training[kind](data, traps), {}
  local fold_of = folds_of(inputs)
  for fold = 0, FOLDS - 1 do
    local others = {}
    for _, input in ipairs(inputs) do
      others[#others + 1] = fold_of(input) ~= fold and input or nil
    end
    models[fold] = fit.model(fit.cases(others), blank(pc.model[kind]))
  end
  for _, set in ipairs(REAL[kind]) do
    local function segment(cloud_or_frame, _, input)
      return pc.planes(cloud_or_frame, { model = models[fold_of { name = input.name, set = set }] })
    end
    local report = pc.experiment { inputs = data .. "/real/" .. set, pipelines = { held_out = segment }, pictures = 0 }
    local scores = report.summary[1].scores
    print(("%s: F1 %.3f, coverage %.3f, curved %.3f"):format(set, scores.f1, scores.coverage, scores.curved))
  end
end

if held_out then
  score_held_out "frames"
  score_held_out "clouds"
else
  write_models()
end
