-- The region graph's two decisions, and the rules that hold whatever their weights say.
local h = require "spec.support.helpers"
local pc = require "planecut"

local ALWAYS = { join = { bias = 20 }, plane = { bias = 20 } }
local NEVER = { join = { bias = -20 }, plane = { bias = -20 } }

local function halves(count)
  return pc.labels.new(h.fill(count, function(i)
    return i <= count // 2 and 1 or 2
  end))
end

-- A cloud of 1 cm spacing and 1 mm of stated noise, from a function of two coordinates from 0 to `size`.
local function sheet(size, at)
  local side = math.floor(100 * size + 0.5)
  return pc.cloud
    .new(h.fill(side * side, function(i)
      return at((i - 1) // side / 100, (i - 1) % side / 100)
    end))
    :with("sigma", h.fill(side * side, 0.001))
end

-- Two halves that meet along x = 0.2. The second is turned by an angle, and raised by a step.
local function folded(degrees, step)
  local angle = math.rad(degrees)
  return sheet(0.4, function(x, y)
    local past = x - 0.195
    return past < 0 and { x, y, 0 } or { 0.195 + past * math.cos(angle), y, past * math.sin(angle) + step }
  end)
end

local function regions_after(graph, options)
  return #graph:merge(options):counts()
end

describe("a model that would join anything", function()
  local function joined(cloud, labels)
    local graph = cloud:graph(labels or halves(#cloud), { max_sigmas = math.huge, model = ALWAYS })
    assert.are.equal(1, #graph:edges())
    return regions_after(graph, { method = "warp" }) == 1
  end

  it("joins a bend; one that would join nothing joins only what noise explains", function()
    assert.is_true(joined(folded(20, 0)))
    for degrees, regions in pairs { [0] = 1, [3] = 2 } do
      local bent = folded(degrees, 0)
      assert.are.equal(regions, regions_after(bent:graph(halves(#bent), { model = NEVER }), { method = "warp" }))
    end
  end)

  it("leaves a corner, even that of a low rim", function()
    local function rim(degrees)
      local cloud = folded(degrees, 0)
      local labels = pc.labels.new(h.fill(#cloud, function(i)
        return i <= 800 and 1 or i <= 920 and 2 or 0
      end))
      return joined(cloud, labels)
    end
    assert.are.same({ true, false }, { rim(45), rim(75) })
  end)

  it("and one that would not, joins a sliver that crosses a wall within the wall's own noise", function()
    for height, regions in pairs { [0.001] = 1, [0.004] = 2 } do
      local sliver = pc.cloud.new(h.fill(40, function(i)
        return { 0.1 + i / 400, 0.205, height * (-1) ^ i }
      end))
      local cloud = pc.cloud.concatenate { folded(0, 0), sliver:with("sigma", h.fill(40, 0.0001)) }
      local labels = pc.labels.new(h.fill(#cloud, function(i)
        return i <= 1600 and 1 or 2
      end))
      assert.are.equal(regions, regions_after(cloud:graph(labels, { model = NEVER }), { method = "warp" }))
    end
  end)

  it("leaves a step that noise cannot make", function()
    assert.are.same({ true, false }, { joined(folded(0, 0.003)), joined(folded(0, 0.012)) })
  end)

  it("leaves a pair whose union is too thick for a surface", function()
    local function trough(width)
      return joined(sheet(0.2, function(x, y)
        return { x, width * y, 0.4 * math.abs(x - 0.095) }
      end))
    end
    assert.are.same({ true, false }, { trough(1), trough(0.4) })
  end)

  it("leaves two large regions whose union turns through a corner", function()
    assert.are.same({ true, false }, { joined(folded(25, 0)), joined(folded(50, 0)) })
  end)
end)

describe("no option of merge is ignored:", function()
  local flat, bent = folded(0, 0), folded(4, 0)
  local labels = halves(#flat)

  it("a weight of 0 keeps a pair apart, by every method", function()
    for _, method in ipairs { "best", "transitive", "warp" } do
      for weight, expected in pairs { [0] = 2, [1] = 1 } do
        local function constant()
          return weight
        end
        local graph = flat:graph(labels, { weight = constant, model = ALWAYS })
        assert.are.equal(expected, regions_after(graph, { method = method }))
      end
    end
  end)

  it("each limit decides", function()
    local graph = bent:graph(labels)
    for _, case in ipairs {
      { "transitive", "angle", 0, 5 },
      { "transitive", "distance", 0.001, 0.02 },
      { "best", "tolerance", 1, 100 },
      { "warp", "flatness", 0.001, 0.004 },
      { "warp", "tolerance", 0, math.huge },
    } do
      local method, option, tight, loose = table.unpack(case)
      assert.are.equal(2, regions_after(graph, { method = method, [option] = tight }), option)
      assert.are.equal(1, regions_after(graph, { method = method, [option] = loose }), option)
    end
  end)

  it("one that does not apply is an error", function()
    local graph = flat:graph(labels)
    h.raises("'angle' and 'distance' are for", graph.merge, graph, { angle = 0 })
    h.raises("'flatness' is for", graph.merge, graph, { flatness = 1 })
    h.raises("'tolerance' and 'cost' are not for", graph.merge, graph, { method = "transitive", tolerance = 1 })
    h.raises("are for weight = 'paper'", flat.graph, flat, labels, { sigma_f = 1 })
    h.raises("only one of", flat.graph, flat, labels, { max_rms = 1, max_sigmas = 1 })
    h.raises("'map' and 'min_size' are for 'plane'", flat.carry, flat, labels, flat, { min_size = 1 })
    h.raises("unknown clue 'colour'", flat.graph, flat, labels, { model = { join = { colour = 1 }, plane = {} } })
  end)

  it("a cost sees the sets as they grow, and its error comes through", function()
    local strips = pc.labels.new(h.fill(#flat, function(i)
      return (i - 1) // 400 + 1
    end))
    local function in_pairs(a, b, link)
      assert.are.equal(400 * #a.members, a.count)
      h.near(0, link.cost, 1e-3)
      return a.count + b.count > 800 and math.huge or math.min(a.label, b.label) / 10
    end
    local graph = flat:graph(strips)
    assert.are.same({ 1, 1, 2, 2 }, graph:merge({ cost = in_pairs }):values())
    h.raises("must return a number", graph.merge, graph, { cost = type })
  end)
end)

describe("a contracted graph", function()
  it("is the graph of the joined labels", function()
    local cloud = folded(30, 0)
    local strips = pc.labels.new(h.fill(#cloud, function(i)
      return (i - 1) // 200 + 1
    end))
    local contracted, direct = cloud:graph(strips):contract(halves(8)), cloud:graph(halves(#cloud))
    assert.are.same(direct:labels():values(), contracted:labels():values())
    h.near(direct:field "borders", contracted:field "borders", 1e-3)
    h.near(direct:node(2).normal, contracted:node(2).normal, 1e-5)
    for clue, value in pairs(direct:evidence()[2]) do
      h.near(value, contracted:evidence()[2][clue], 0.01)
    end
  end)
end)

describe("bridges", function()
  local function bridges(data, labels)
    local found = {}
    for _, edge in ipairs(data:graph(labels, { bridges = true }):edges()) do
      found[#found + 1] = edge.hidden and edge[1] .. "-" .. edge[2] or nil
    end
    return table.concat(found, " ")
  end

  it("on a grid cross what stands in front of a plane, but no view past it and no hole", function()
    for between, expected in pairs { [1.8] = "1-2", [1] = "1-2", [3] = "", [0] = "" } do
      local depth = h.depth(60, 40, function(column)
        return (column <= 25 or column > 35) and 2 or between
      end)
      local pieces = pc.labels.new(h.fill(#depth, function(i)
        return (i - 1) % 60 < 25 and 1 or (i - 1) % 60 >= 35 and 2 or 0
      end))
      assert.are.equal(expected, bridges(depth, pieces))
    end
  end)

  it("on a grid cross no gap that is wide for the pieces", function()
    local depth = h.depth(60, 20, function(column)
      return (column <= 15 or column > 45) and 2 or 1.8
    end)
    local pieces = pc.labels.new(h.fill(#depth, function(i)
      return (i - 1) % 60 < 15 and 1 or (i - 1) % 60 >= 45 and 2 or 0
    end))
    assert.are.equal("", bridges(depth, pieces))
  end)

  -- Points of a sheet with the label that a function gives them, and none where that is nil.
  local function labelled(at)
    local marks = {}
    local cloud = sheet(1, function(x, y)
      local label, z = at(x, y)
      marks[#marks + 1] = label or 0
      return { x, y, z or 0 }
    end)
    local kept = cloud:with("label", marks):select(pc.labels.new(marks))
    return kept, kept:labels()
  end

  it("in a cloud reach an island of the same plane inside a large piece", function()
    for height, expected in pairs { [0] = "1-2", [0.05] = "" } do
      local cloud, labels = labelled(function(x, y)
        local radius = math.sqrt((x - 0.5) ^ 2 + (y - 0.5) ^ 2)
        return radius > 0.3 and 1 or radius < 0.1 and 2 or nil, radius < 0.1 and height or 0
      end)
      assert.are.equal(expected, bridges(cloud, labels))
    end
  end)

  it("in a cloud do not reach an island that is nearly as large", function()
    local cloud, labels = labelled(function(x, y)
      local radius = math.sqrt((x - 0.5) ^ 2 + (y - 0.5) ^ 2)
      return radius > 0.45 and 1 or radius < 0.3 and 2 or nil
    end)
    assert.are.equal("", bridges(cloud, labels))
  end)

  it("in a cloud join two like pieces only if both touch a third", function()
    for gable, expected in pairs { [3] = "1-2", [false] = "" } do
      local cloud, labels = labelled(function(x, y)
        if x > 0.445 and x < 0.555 then return gable or nil, 0.2 * (0.06 - math.abs(x - 0.5)) + 0.01 * y end
        return x < 0.5 and 1 or 2
      end)
      local graph, found = cloud:graph(labels, { bridges = true, max_sigmas = math.huge }), ""
      for _, edge in ipairs(graph:edges()) do
        found = edge.hidden and edge[1] == 1 and edge[2] == 2 and "1-2" or found
      end
      assert.are.equal(expected, found)
    end
  end)

  it("in a cloud reach far beside a narrow piece, if the other is its plane within the noise", function()
    for slope, expected in pairs { [0] = true, [0.06] = false } do
      local cloud, labels = labelled(function(x, y)
        if y < 0.025 then return 3, 0.5 * (0.03 - y) end
        return x < 0.1 and 1 or x > 0.85 and y < 0.2 and 2 or nil, x > 0.85 and slope * (x - 0.925) or 0
      end)
      local found = false
      for _, edge in ipairs(cloud:graph(labels, { bridges = true, max_sigmas = math.huge }):edges()) do
        found = found or edge[1] == 1 and edge[2] == 2
      end
      assert.are.equal(expected, found)
    end
  end)
end)

describe("classify", function()
  -- A square that turns through so many degrees.
  local function arc(degrees)
    local radius = 0.4 / math.rad(degrees)
    local cloud = sheet(0.4, function(x, y)
      return { radius * math.sin(x / radius), y, radius * math.cos(x / radius) }
    end)
    return cloud:graph(pc.labels.new(h.fill(#cloud, 1)), { max_sigmas = math.huge })
  end

  it("tells a plane from an arc, and says how sure it is", function()
    local flat, sure = arc(0.01):classify()
    local round, unsure = arc(90):classify()
    assert.are.same({ 1, 0 }, { flat:get(1), round:get(1) })
    h.at_least(0.7, sure[1])
    h.at_most(0.3, unsure[1])
  end)

  it("keeps to a stated turn or flatness instead", function()
    local graph = arc(30) -- an rms of 7.8 mm
    for _, case in ipairs { { "max_turn", 27, 33 }, { "flatness", 0.007, 0.009 } } do
      assert.are.equal(0, graph:classify({ [case[1]] = case[2] }):get(1))
      assert.are.equal(1, graph:classify({ [case[1]] = case[3] }):get(1))
    end
  end)
end)

describe("pc.planes", function()
  local depth, truth = pc.simulate.image(pc.scenes.desk { clutter = 4 }, { sensor = "tof" })

  it("gives each plane the confidence of its model", function()
    for _, data in ipairs { depth, h.cube(3, 3000, 1, 0.002) } do
      local planes = pc.planes(data).planes
      h.at_least(0.8, planes[1].confidence)
      for _, plane in ipairs(planes) do
        h.near(0.75, plane.confidence, 0.25)
      end
    end
    local by_size = { join = pc.model.frames.join, plane = { size = 0.1 } }
    for _, plane in ipairs(pc.planes(depth, { model = by_size }).planes) do
      h.near(1 / (1 + plane.count ^ -0.1), plane.confidence, 0.02)
    end
    assert.are.same({}, pc.planes(depth, { model = NEVER }).planes)
  end)

  it("keeps every plane within a stated flatness, and takes a bend that is within it as one", function()
    local ramp = { box = { 0, 1, -0.5 }, size = { 20, 6, 1 }, tilt = 8 }
    local scene = { h.FLOOR, ramp, eye = { 0, 0.2, 1.5 }, target = { 0, 1, 0 } }
    local view = pc.simulate.image(scene, { sensor = "ideal", sigma = { 0.001, 0, 0 } })
    for _, data in ipairs { view, view:cloud():sample { count = 8000, method = "random" } } do
      for flatness, count in pairs { [0.0002] = 0, [0.003] = 2, [0.1] = 1 } do
        local planes = pc.planes(data, { flatness = flatness }).planes
        assert.are.equal(count, #planes, flatness)
        for _, plane in ipairs(planes) do
          h.at_most(flatness, plane.rms)
        end
      end
    end
  end)

  describe("with a model from pc.fit #unsanitized", function()
    local function inputs(simulate, options)
      return h.fill(4, function(seed)
        local scene = pc.scenes[seed % 2 == 0 and "desk" or "obstacles"] { seed = seed + 10, clutter = 4 }
        local data, known = simulate(scene, options)
        return { data = data, truth = known }
      end)
    end

    it("learns both decisions from zero weights, on other scenes", function()
      local blank = { join = {}, plane = {} }
      for decision, weights in pairs(pc.model.frames) do
        for term in pairs(weights) do
          blank[decision][term] = 0
        end
      end
      local model = pc.fit { inputs = inputs(pc.simulate.image, { sensor = "tof" }), model = blank }
      local before = pc.metrics.hoover(truth, pc.planes(depth, { model = blank }))
      local after = pc.metrics.hoover(truth, pc.planes(depth, { model = model }))
      h.at_least(math.max(0.75, before.f1 + 0.1), after.f1)
      h.at_most(before.curved / 2, after.curved)
    end)

    it("takes clouds, but not both kinds, and nothing without a truth", function()
      local clouds = inputs(pc.simulate.cloud, { count = 15000 })
      assert.are.equal(3, #pc.planes(h.cube(3, 3000, 1, 0.002), { model = pc.fit { inputs = clouds } }).planes)
      h.raises("either frames or clouds", pc.fit, { inputs = { clouds[1], { data = depth, truth = truth } } })
      h.raises("with a truth", pc.fit, { inputs = { { data = depth } } })
    end)
  end)
end)
