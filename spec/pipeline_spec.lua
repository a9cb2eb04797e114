local h = require "spec.support.helpers"
local pc = require "planecut"

local PLANES = pc.pipeline "planes"

local rough = { sensor = "stereo", width = 424, height = 240, waviness = { 0, 0, 0.003 } }
local frame, frame_truth = pc.simulate.image(pc.scenes.desk { clutter = 4 }, rough)
local scan = pc.simulate.cloud(pc.scenes.obstacles { clutter = 3 }, { count = 20000 })
local corner = h.cube(3, 6000, 1, 0.002)

local function nothing() end

describe("a pipeline", function()
  it("is what pc.planes runs, and times its stages by name", function()
    local result, sum = PLANES(frame), 0
    assert.is_true(pc.planes(frame).labels:pack() == result.labels:pack())
    assert.are.same(PLANES.names, { table.unpack(result.times) })
    for _, name in ipairs(PLANES.names) do
      h.at_least(0, result.times[name])
      sum = sum + result.times[name]
    end
    h.near(sum, result.times.total, 1e-9)
  end)

  it("gives a new pipeline for each change, and stays as it was", function()
    local names = table.concat(PLANES.names, " ")
    local mine = PLANES:without("merge"):after("refine", nothing):after("refine", nothing):after("fit", nothing, "log")
    assert.are.equal(
      "reduce features superpixels ncut refine after_refine_2 after_refine join classify carry fit log",
      table.concat(mine(frame).times, " ")
    )
    assert.are.equal(names, table.concat(pc.pipeline("planes").names, " "))
    assert.are.equal("Pipeline of " .. names:gsub(" ", ", "), tostring(PLANES))
  end)

  it("names what is wrong with a change", function()
    h.raises("valid: reduce, features, superpixels", PLANES.without, PLANES, "cut")
    h.raises("function expected", PLANES.replace, PLANES, "ncut", "merge")
    h.raises("name that no stage has", PLANES.after, PLANES, "ncut", nothing, "join")
    h.raises("'planes', 'surfaces' or 'clusters'", pc.pipeline, "plane")
    h.raises("unknown option 'k'", PLANES:without "ncut", frame, { k = 2 })
  end)

  it("runs without any one stage, or says what is missing", function()
    local MISSING = { superpixels = "no stage has set state.labels", carry = "no stage has carried them" }
    for _, data in ipairs { frame, scan } do
      for _, name in ipairs(PLANES.names) do
        local missing = MISSING[name] or name == "features" and data == scan and "the cloud has no normals"
        if missing then
          h.raises(missing, PLANES:without(name), data)
        else
          local result = PLANES:without(name)(data)
          assert.are.equal(#data, #result.labels)
          assert.is_nil(result.times[name])
          h.at_least(0.1 * #data, result.labels:counts()[1])
        end
      end
    end
  end)

  it("takes superpixels from another method", function()
    local mine = PLANES:replace("superpixels", function(state)
      state.labels = state.features:kmeans { k = 300 }
    end)
    h.at_least(0.8, pc.metrics.hoover(frame_truth, mine(frame)).coverage)
  end)

  it("shows the labels and their graph after every stage that follows the superpixels", function()
    for _, data in ipairs { frame, scan } do
      local expected = PLANES(data).labels:pack()
      for place = 3, #PLANES.names do
        local seen
        local result = PLANES:after(PLANES.names[place], function(state)
          seen = state.graph:labels():pack() == state.labels:pack() and state.graph == state.graph
        end)(data)
        assert.is_true(seen, PLANES.names[place])
        assert.is_true(expected == result.labels:pack(), PLANES.names[place])
      end
    end
  end)

  it("follows the labels or the graph that a stage sets", function()
    local function only_first(count)
      return pc.labels.new(h.fill(count, function(n)
        return n == 1 and 1 or 0
      end))
    end
    for _, stage in ipairs {
      function(state)
        state.labels = state.labels:relabel(only_first(#state.graph))
      end,
      function(state)
        state.graph = state.graph:contract(only_first(#state.graph))
      end,
    } do
      for _, name in ipairs { "refine", "join", "carry" } do
        local planes = PLANES:after(name, stage)(corner).planes
        assert.are.equal(1, #planes)
        h.near(2000, planes[1].count, 100)
      end
    end
  end)

  it("cuts and joins by a stage's own weights", function()
    local superpixels = 0
    local mine = PLANES:after("superpixels", function(state)
      for n = 1, #state.graph do
        superpixels = superpixels + (state.graph:node(n).planar and 1 or 0)
      end
      state.graph = state.graph:with("weight", h.fill(#state.graph:edges(), 0))
    end)
    local state = mine:without("refine"):without("carry"):without("fit")(frame)
    assert.are.equal(superpixels, #state.graph)
  end)
end)

-- Each value is made anew from what Lua can read of it.
local rebuilt = {}

function rebuilt.labels(labels)
  return pc.labels.new(labels:pack(), { width = labels:size() })
end

local function plain_image(image)
  local width, _, channels = image:size()
  return pc.image.new(image:values(), { width = width, channels = channels })
end

local function rebuilt_cloud(cloud)
  local copy = pc.cloud.new(cloud:pack(), { type = "f64", viewpoint = cloud:viewpoint() })
  for _, field in ipairs(cloud:fields()) do
    copy = copy:with(field.name, cloud:pack(field.name), { type = field.type })
  end
  return copy
end

function rebuilt.cells(cells)
  if cells.fields then return rebuilt_cloud(cells) end
  local rays, viewpoint = cells:rays()
  return pc.image
    .new(cells:pack(), { type = "f32", width = cells:size(), camera = { fov = 10 } })
    :with_rays(plain_image(rays), { viewpoint = viewpoint })
    :with_step(cells:step())
    :with_noise(cells:noise())
end

function rebuilt.features(features)
  if features.fields then return rebuilt_cloud(features) end
  return plain_image(features):with_scale(plain_image(features:scale()))
end

function rebuilt.graph(graph)
  local copy = graph
  for _, name in ipairs { "moments", "borders" } do
    local rows = graph:field(name)
    local blank = h.fill(#rows * #rows[1], 0)
    copy = copy:with(name, blank):with(name, rows)
  end
  return copy
end

rebuilt.planes = rebuilt.labels
rebuilt.carried = rebuilt.labels
rebuilt.owners = rebuilt.labels

describe("nothing is hidden:", function()
  local EVERYTHING = { "cells", "owners", "features", "labels", "graph", "planes", "carried" }

  local function rebuild(keys)
    return function(state)
      for _, key in ipairs(keys) do
        state[key] = rawget(state, key) and rebuilt[key](state[key])
      end
    end
  end

  local inputs =
    { frame = frame, cloud = scan, ["organized cloud"] = frame:cloud(), ["loose frame"] = frame:cloud():crop() }
  if h.DATA then
    inputs["real frame"] = h.frame "real/frames/kinect2-stairs-0"
    inputs["real scan"] = assert(pc.cloud.read(h.DATA .. "/real/clouds/kitti.bin"))
  end

  for kind, data in pairs(inputs) do
    it(("a %s gets the same bytes from values that Lua rebuilt after any stage"):format(kind), function()
      local expected = PLANES(data)
      h.at_least(5, #expected.planes)
      for _, keys in ipairs { EVERYTHING, { "labels" }, { "graph" } } do
        for _, name in ipairs(PLANES.names) do
          local result = PLANES:after(name, rebuild(keys))(data)
          assert.is_true(expected.labels:pack() == result.labels:pack(), keys[1] .. " after " .. name)
          assert.are.equal(expected.planes[5].confidence, result.planes[5].confidence)
        end
      end
    end)
  end

  it("the filter hook keeps what the cells know", function()
    local hooked = PLANES:after("reduce", function(state)
      state.cells = state.cells:with(state.cells:pack())
    end)
    assert.is_true(PLANES(frame).labels:pack() == hooked(frame).labels:pack())
  end)

  it("points go by their closest cell once a stage has dropped some", function()
    local thinned = PLANES:after("reduce", function(state)
      state.cells = state.cells:sample { method = "random", count = #state.cells - 50 }
    end)
    local planes = thinned(corner).planes
    assert.are.equal(3, #planes)
    h.at_least(0.32 * #corner, planes[3].count)
  end)

  it("the public stages, one after another, are the pipeline", function()
    local all = { max_sigmas = math.huge }
    for _, data in ipairs { frame, scan } do
      local cells, owners = data:reduce()
      local graph = cells:graph(
        data == frame and cells:eri():meanshift { min_size = 9, tile = 32 } or cells:normals():patches(),
        all
      )
      graph = graph:contract(graph:merge { tolerance = 0.5 })
      graph = graph:contract(graph:ncut())
      graph = cells:graph(cells:refine(graph), { max_sigmas = math.huge, bridges = true })
      graph = graph:contract(graph:merge { method = "warp" })
      local labels = data:carry(graph, cells, { method = "plane", map = graph:classify(), owners = owners })
      assert.is_true(PLANES(data).labels:pack() == labels:pack())
    end
  end)

  it("a noise that is set decides what is planar, and nil has it measured again", function()
    local cells = frame:reduce()
    local whole = pc.labels.new(h.fill(#cells, 1))
    assert.is_false(cells:graph(whole):node(1).planar)
    assert.is_true(cells:with_noise({ sigma = 10 }):graph(whole):node(1).planar)
    assert.are.same(cells:noise(), cells:with_noise({ sigma = 10 }):with_noise(nil):noise())
    local one = pc.labels.new(h.fill(#corner, 1))
    assert.is_false(corner:graph(one):node(1).planar)
    assert.is_true(corner:with("sigma", h.fill(#corner, 1.5)):graph(one):node(1).planar)
  end)

  it("rays give a pixel its point, and a pixel without a sound one has no data", function()
    local depth = h.depth(2, 2, math.max)
    local rays = pc.image.new({ 1, 0, 0, 0, 2, 0, 0, 0, 0, 0 / 0, 1, 1 }, { width = 2, channels = 3 })
    local turned = depth:with_rays(rays, { viewpoint = { 5, 5, 5 } })
    assert.are.same({ { 5, 9, 5 }, { 1, 2, 0, 0 } }, { { turned:point(2) }, turned:values() })
    h.raises("three channels", depth.with_rays, depth, depth)
  end)
end)
