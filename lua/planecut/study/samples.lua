-- What labelled data says about the two decisions of pc.planes, as samples for a logistic regression.
local options = require "planecut.base.options"
local planes = require "planecut.planes"

local samples = {}

local CURVED = 65535
local MAJORITY = 0.8 -- as in the scores of Hoover et al.
local KNOWN = 0.25 -- the share of a region that the truth must cover to say what it is
local SCORED = { Image = 0.003, Cloud = 0.002 } -- shares of the data under which the scores overlook a region
local MAX_SCORED = 1000 -- points; in a larger cloud a region is judged as it would be alone

---The regions of one input as the decisions meet them, and the truth in each.
---@class planecut.Case
---@field cells planecut.Image|planecut.Cloud
---@field labels planecut.Labels
---@field counts table<integer, integer>[] by label, then true region; 0 is not scored
---@field sizes integer[] of the true regions
---@field surfaces table<integer, integer> of the true regions; negative, and so no region's own label
---@field scored number the size from which a region counts in full

---@param input planecut.Input
---@param reduce? planecut.Stage in place of the default
---@return planecut.Case
function samples.case(input, reduce)
  local pipeline = planes:without("join"):without("classify"):without("carry"):without "fit"
  local state = (reduce and pipeline:replace("reduce", reduce) or pipeline)(input.data)
  local truth = options.kind(input.truth) == "Labels" and { labels = input.truth } or input.truth
  local carried, became = state.source:carry(state.labels, state.cells, { method = "plane", min_size = 1 })
  carried = state.pixels and state.pixels:relabel(carried) or carried
  local kind = options.kind(state.cells)
  local case = { cells = state.cells, labels = state.labels, counts = {}, sizes = truth.labels:counts(), surfaces = {} }
  case.scored = kind == "Image" and SCORED.Image * #carried or math.min(math.max(SCORED.Cloud * #carried, 30), MAX_SCORED)
  local by_carried = {}
  for _, overlap in ipairs(carried:overlaps(truth.labels)) do
    by_carried[overlap[1]] = by_carried[overlap[1]] or {}
    by_carried[overlap[1]][overlap[2]] = overlap[3]
  end
  for label, now in ipairs(became:values()) do
    case.counts[label] = now > 0 and by_carried[now] or {}
  end
  for label, plane in pairs(truth.planes or {}) do
    case.surfaces[label] = plane.surface and -1 - plane.surface
  end
  return case
end

---A mistake counts by its size: in proportion while the scores overlook it, and then more slowly.
---@param share number of the size that is scored
---@return number
local function weight_of(share)
  return share < 1 and share or 1 + math.log(share) / 2
end

---What some labels hold together.
---@param case planecut.Case
---@param members integer[]
---@return { surface?: integer, scored: integer, pure: boolean, whole: boolean }
local function identify(case, members)
  local regions, surfaces, total, scored = {}, {}, 0, 0
  for _, label in ipairs(members) do
    for region, count in pairs(case.counts[label]) do
      regions[region] = (regions[region] or 0) + count
      total = total + count
    end
  end
  regions[0] = nil
  local most, main, whole = nil, nil, false
  for region, count in pairs(regions) do
    local surface = case.surfaces[region] or region
    surfaces[surface] = (surfaces[surface] or 0) + count
    scored = scored + count
    most = (not most or surfaces[surface] > surfaces[most]) and surface or most
    main = (not main or count > regions[main]) and region or main
    whole = whole or 2 * count > case.sizes[region]
  end
  local known = most and scored >= KNOWN * total
  return { surface = known and most or nil, mixed = known and surfaces[most] < 0.6 * scored, region = main, scored = scored, whole = whole, pure = known and surfaces[most] >= MAJORITY * scored }
end

---@param case planecut.Case
---@param model planecut.Model
---@return planecut.Graph
local function graph_of(case, model)
  return case.cells:graph(case.labels, { max_sigmas = math.huge, bridges = true, model = model })
end

---The pairs that a merge meets: by the model or, if `guided`, one that makes only right joins.
---Two curved regions may be joined or not, so they are no sample.
---@param case planecut.Case
---@param model planecut.Model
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
    if not (small.surface and large.surface) or small.surface == CURVED and large.surface == CURVED then return edge.cost end
    if small.surface == large.surface and not (small.pure and large.pure) and not (small.mixed or large.mixed) then return edge.cost end
    local same = small.surface == large.surface and small.pure and large.pure
    if same and edge.hidden and small.region ~= large.region then return edge.cost end -- pieces may stay apart
    local key = ("%d %d %d"):format(a.label, #a.members, b.label) -- asked again each time that b grows
    places[key] = places[key] or #list + 1
    local weight = weight_of(math.min(small.scored, large.scored) / case.scored)
    list[places[key]] = { clues = edge.evidence, truth = same, weight = weight }
    if not guided then return edge.cost end
    return same and 1 - 1 / (1 + edge.cost) or math.huge
  end
  graph_of(case, model):merge { method = "warp", cost = cost }
end

---The surfaces that the model's merge leaves. One is right if it is most of a true plane, and little else.
---@param case planecut.Case
---@param model planecut.Model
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
      local right = found.surface ~= CURVED and found.whole and not found.mixed
      list[#list + 1] = { clues = clues, truth = right, weight = weight_of(found.scored / case.scored) }
    end
  end
end

return samples
