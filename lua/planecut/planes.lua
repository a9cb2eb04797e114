-- Extended normalized cuts (Hegde, Ye and Anderson), for range images and for clouds.
local shared = require "planecut.stages.state"
local options = require "planecut.base.options"
local pipeline = require "planecut.pipeline"

local OBVIOUS = 0.5 -- of the error that noise allows: joins that need no cut to decide them
local SUPERPIXELS = { min_size = 9, tile = 32 } -- cells: one window of the ERI; a fraction of a wall
local graph_of, is_frame = shared.graph_of, shared.is_frame

---@type table<string, planecut.Stage>
local stage = { fit = shared.fit }

function stage.reduce(state)
  state.cells, state.owners = state.source:reduce { min_size = state.options.min_size }
end
function stage.features(state)
  state.features = is_frame(state) and state.cells:eri() or state.cells:normals()
end
function stage.superpixels(state)
  state.labels = is_frame(state) and state.features:meanshift(SUPERPIXELS) or state.features:patches()
end
function stage.merge(state)
  local graph = graph_of(state)
  state.graph = graph:contract(graph:merge { tolerance = OBVIOUS })
end
function stage.ncut(state) -- into regions that are flat within the noise
  local graph = graph_of(state)
  state.graph = graph:contract(state.options.method == "msd" and graph:merge() or graph:ncut())
end
function stage.refine(state)
  state.labels = state.cells:refine(graph_of(state))
  state.graph = shared.new_graph(state, true)
end
function stage.join(state) -- are these two regions one surface?
  local graph = graph_of(state, true)
  state.graph = graph:contract(graph:merge { method = "warp", flatness = state.options.flatness })
end
function stage.classify(state) -- is this surface a plane?
  state.planes, state.confidence = graph_of(state):classify { flatness = state.options.flatness }
end
function stage.carry(state)
  local how = { method = "plane", map = state.planes, owners = state.owners, min_size = state.options.min_size }
  state.labels, state.carried = state.source:carry(graph_of(state), state.cells, how)
end

return pipeline {
  name = "planes",
  names = { "reduce", "features", "superpixels", "merge", "ncut", "refine", "join", "classify", "carry", "fit" },
  stages = stage,
  start = shared.start,
  rules = {
    method = options.one_of("enc", "msd"),
    min_size = options.integer(1),
    flatness = options.positive,
    model = options.table,
  },
}
