-- What labelled data says about the two decisions of pc.planes, as samples for a logistic regression.
local options = require "planecut.base.options"
local overlaps = require "planecut.study.overlaps"
local planes = require "planecut.planes"

local samples = {}

local CURVED = overlaps.CURVED
local PURE = 0.8 -- of a region in one surface, as in the scores of Hoover et al.
local MIXED = 0.6 -- under this share it is plainly two
local KNOWN = 0.25 -- the share of a region that the truth must cover to say what it is

local UNTIL_JOIN = planes:without("join"):without("classify"):without("carry"):without("fit")

---The regions of one input as the decisions meet them, and the truth in each.
---@class planecut.Case
---@field cells planecut.Image|planecut.Cloud
---@field labels planecut.Labels
---@field counts table<integer, integer>[] by label, then true region; 0 is not scored
---@field sizes integer[] of the true regions
---@field surfaces table<integer, integer> of the true regions; negative, and so no region's own label
---@field scored number the size from which a region counts in full
---@field weight number

---@param state planecut.State
---@param truth planecut.Labels
---@return table<integer, integer>[]
local function count_truth(state, truth)
  local how = { method = "plane", owners = state.owners, min_size = 1 }
  local carried, became = state.source:carry(state.labels, state.cells, how)
  local by_carried, counts = {}, {}
  for _, overlap in ipairs((state.pixels and state.pixels:relabel(carried) or carried):overlaps(truth)) do
    by_carried[overlap[1]] = by_carried[overlap[1]] or {}
    by_carried[overlap[1]][overlap[2]] = overlap[3]
  end
  for label, now in ipairs(became:values()) do
    counts[label] = now > 0 and by_carried[now] or {}
  end
  return counts
end

---@param input planecut.Input
---@param step? integer of a frame's cells, in place of the default
---@return planecut.Case
function samples.case(input, step)
  local function reduce(state)
    state.cells = state.source:reduce { step = step }
  end
  local state = (step and UNTIL_JOIN:replace("reduce", reduce) or UNTIL_JOIN)(input.data, { min_size = input.min_size })
  local truth = options.kind(input.truth) == "Labels" and { labels = input.truth } or input.truth --[[@as table]]
  local surfaces = {}
  for label, plane in pairs(truth.planes or {}) do
    surfaces[label] = plane.surface and -1 - plane.surface
  end
  return {
    cells = state.cells,
    labels = state.labels,
    counts = count_truth(state, truth.labels),
    sizes = truth.labels:counts(),
    surfaces = surfaces,
    scored = input.scored or input.min_size or overlaps.default_min_size(truth.labels),
    weight = input.weight or 1,
  }
end

---A mistake counts by its size: in proportion while the scores overlook it, and then more slowly.
---@param case planecut.Case
---@param size number
---@return number
local function weight_of(case, size)
  local share = size / case.scored
  return case.weight * (share < 1 and share or 1 + math.log(share) / 2)
end

---The key with the highest count. Of equal ones, the lowest.
---@param counts table<integer, integer>
---@return integer?
local function commonest(counts)
  local best
  for key, count in pairs(counts) do
    best = (not best or count > counts[best] or count == counts[best] and key < best) and key or best
  end
  return best
end

---What some labels hold together. `surface` is nil where the truth does not say.
---@param case planecut.Case
---@param members integer[]
---@return { surface?: integer, region?: integer, scored: integer, purity: number, whole: boolean }
local function identify(case, members)
  local regions, surfaces, scored, whole = {}, {}, 0, false
  for _, label in ipairs(members) do
    for region, count in pairs(case.counts[label]) do
      regions[region] = (regions[region] or 0) + count
    end
  end
  local unscored = regions[0] or 0
  regions[0] = nil
  for region, count in pairs(regions) do
    local surface = case.surfaces[region] or region
    surfaces[surface] = (surfaces[surface] or 0) + count
    scored = scored + count
    whole = whole or 2 * count > case.sizes[region]
  end
  local surface = scored >= KNOWN * (scored + unscored) and commonest(surfaces) or nil
  local purity = surface and surfaces[surface] / scored or 0
  return { surface = surface, region = commonest(regions), scored = scored, purity = purity, whole = whole }
end

---Whether two sets belong together, or nil if either answer will do: for two curved ones, and for separate
---pieces of one plane.
---@param a table
---@param b table
---@param apart boolean
---@return boolean?
local function belong_together(a, b, apart)
  if not (a.surface and b.surface) or a.surface == CURVED and b.surface == CURVED then return nil end
  local purity = math.min(a.purity, b.purity)
  if a.surface ~= b.surface or purity < MIXED then return false end
  return purity >= PURE and not (apart and a.region ~= b.region) or nil
end

---@param case planecut.Case
---@param model planecut.Decisions
---@return planecut.Graph
local function graph_of(case, model)
  return case.cells:graph(case.labels, { max_sigmas = math.huge, bridges = true, model = model })
end

---The pairs that a merge meets: the model's own or, if `guided`, one that makes only right joins.
---@param case planecut.Case
---@param model planecut.Decisions
---@param guided boolean
---@param list planecut.Sample[] is added to
function samples.joins(case, model, guided, list)
  local known, places = {}, {}
  local function identity(set)
    local key = set.label << 32 | #set.members
    known[key] = known[key] or identify(case, set.members)
    return known[key]
  end
  local function cost(a, b, edge)
    if not edge.evidence then return math.huge end
    if a.count > b.count then
      a, b = b, a
    end
    local small, large = identity(a), identity(b)
    local same = belong_together(small, large, edge.hidden ~= nil)
    if same == nil then return edge.cost end
    local key = ("%d %d %d"):format(a.label, #a.members, b.label) -- asked again each time that b grows
    local weight = weight_of(case, math.min(small.scored, large.scored))
    places[key] = places[key] or #list + 1
    list[places[key]] = { clues = edge.evidence, truth = same, weight = weight }
    return not guided and edge.cost or same and 1 - 1 / (1 + edge.cost) or math.huge
  end
  graph_of(case, model):merge { method = "warp", cost = cost }
end

---The surfaces that the model's merge leaves. One is right if it is most of a true plane, and little else.
---@param case planecut.Case
---@param model planecut.Decisions
---@param list planecut.Sample[] is added to
function samples.planes(case, model, list)
  local graph = graph_of(case, model)
  local joined, members = graph:merge { method = "warp" }, {}
  for label, surface in ipairs(joined:values()) do
    members[surface] = members[surface] or {}
    table.insert(members[surface], label)
  end
  for surface, clues in ipairs(graph:contract(joined):evidence()) do
    local found = identify(case, members[surface])
    if found.surface and clues.bias then
      local right = found.surface ~= CURVED and found.whole and found.purity >= MIXED
      list[#list + 1] = { clues = clues, truth = right, weight = weight_of(case, found.scored) }
    end
  end
end

return samples
