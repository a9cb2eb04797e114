local h = require "spec.support.helpers"
local pc = require "planecut"

local function runs(...)
  local list = {}
  for _, run in ipairs { ... } do
    table.move(h.fill(run[2], run[1]), 1, run[2], #list + 1, list)
  end
  return pc.labels.new(list)
end

describe("metrics", function()
  local truth = runs({ 1, 100 }, { 2, 100 }, { 3, 50 }, { 4, 50 }, { 5, 100 }, { 65535, 50 }, { 0, 50 })
  local found = runs({ 1, 90 }, { 0, 10 }, { 2, 50 }, { 3, 50 }, { 4, 100 }, { 0, 110 }, { 5, 40 }, { 6, 50 })

  it("count Hoover's five classes", function()
    local s = pc.metrics.hoover(truth, found)
    assert.are.same({ 1, 1, 1, 1, 1 }, { s.correct, s.over, s.under, s.missed, s.noise })
    h.near({ 0.2, 0.2, 0.2, 90 / 400, 0.8 }, { s.recall, s.precision, s.f1, s.coverage, s.curved }, 1e-12)
    assert.are.equal(0, pc.metrics.hoover(truth, found, { tolerance = 0.95 }).correct)
  end)

  it("let pieces of one true plane share a label", function()
    local pieces = { labels = truth, planes = { [3] = { surface = 9 }, [4] = { surface = 9 } } }
    assert.are.equal(3, pc.metrics.hoover(pieces, found).correct)
  end)

  it("give SQI, the Rand index and the variation of information", function()
    h.near(0.2, pc.metrics.sqi(truth, found), 1e-12)
    local a, b = pc.labels.new { 0, 0, 1, 1 }, pc.labels.new { 0, 0, 1, 2 }
    h.near(
      { 4 / 7, math.log(2) / 2, 1, 0 },
      { pc.metrics.ari(a, b), pc.metrics.vi(a, b), pc.metrics.ari(a, a), pc.metrics.vi(b, b) },
      1e-12
    )
    h.raises("as many labels", pc.metrics.ari, a, truth)
  end)

  it("give a plane's errors", function()
    local wall = pc.planes(h.depth(20, 20, function()
      return 2
    end))
    local tilted =
      { labels = wall.labels, planes = { { normal = { math.sin(0.1), 0, -math.cos(0.1) }, d = 2, surface = 1 } } }
    local errors = pc.metrics.plane_errors(tilted, wall)
    h.near({ math.deg(0.1), 2 - 2 * math.cos(0.1) }, { errors.angle, errors.offset }, 1e-5)
  end)
end)

describe("the simulator", function()
  it("follows its seed, and has exact truth", function()
    local function frame(seed)
      return pc.simulate.image(pc.scenes.desk(), { sensor = "tof", seed = seed }):pack()
    end
    assert.are.equal(frame(1), frame(1))
    assert.are_not.equal(frame(1), frame(2))
    for _, make in ipairs { pc.simulate.image, pc.simulate.cloud } do
      local data, truth = make(pc.scenes.obstacles(), { sensor = "ideal" })
      local fitted = data:fit(truth.labels)
      for label, plane in ipairs(truth.planes) do
        h.near(0, require("planecut.base.vector").dot(plane.normal, fitted[label].centroid) + plane.d, 1e-5)
      end
      h.at_least(7, #truth.planes)
      h.at_least(100, fitted[65535].count)
    end
  end)

  -- The errors along the middle row of a wall that is seen at a slant.
  local function errors(sensor)
    local scene = { { box = { 0, 0, 0 }, size = { 90, 4, 90 } }, eye = { 0, 0, 0 }, target = { 1, 2, 0 } }
    sensor.sensor, sensor.width, sensor.height = "ideal", 2000, 1
    local exact = pc.simulate.image(scene, { sensor = "ideal", width = 2000, height = 1 }):values()
    local measured = pc.simulate.image(scene, sensor):values()
    return h.fill(#exact, function(i)
      return measured[i] - exact[i]
    end), exact
  end

  local function rms_change(values, lag)
    local sum = 0
    for i = 1, #values - lag do
      sum = sum + (values[i + lag] - values[i]) ^ 2
    end
    return math.sqrt(sum / (#values - lag))
  end

  it("ripples at equal steps of inverse depth", function()
    local off, exact = errors { ripple = 0.001, ripple_period = 0.05 }
    for i = 1, #exact, 37 do
      h.near(-0.001 * math.sin(2 * math.pi / exact[i] / 0.05), 1 / (exact[i] + off[i]) - 1 / exact[i], 1e-6)
    end
    h.raises("needs 'ripple'", pc.simulate.image, pc.scenes.desk(), { ripple_period = 1 })
  end)

  it("makes waves of the height asked for, at every size asked for", function()
    local off = errors { waviness = { 0.01, 0, 0 }, wave_sizes = { 0.25, 4 } }
    h.near(0.01 * math.sqrt(2), rms_change(off, 400), 0.003)
    h.at_most(0.002, rms_change(off, 1))
    for _, lag in ipairs { 2, 8, 32 } do
      h.at_least(1.15 * rms_change(off, lag), rms_change(off, 4 * lag))
    end
    h.raises("unknown option 'warp'", pc.simulate.cloud, pc.scenes.desk(), { warp = 0.01 })
  end)

  it("dents a shape inwards, and calls none of it a plane", function()
    local scene = { { box = { 0, 3, 0 }, size = { 2, 2, 2 }, dents = 0.4 }, eye = { 0, 0, 0 }, target = { 0, 1, 0 } }
    local depth, truth = pc.simulate.image(scene, { sensor = "ideal", fov = 30, width = 40, height = 40 })
    assert.are.same({ 0, #depth }, { #truth.planes, truth.labels:counts()[65535] })
    h.at_least(2, math.min(table.unpack(depth:values())))
    h.at_most(2.4, math.max(table.unpack(depth:values())))
    h.at_least(0.02, depth:fit(truth.labels)[65535].rms)
  end)

  it("adds clutter in view, and leaves the rest of a scene alone", function()
    for _, kind in ipairs { "hallway", "stairway", "obstacles", "desk" } do
      local function curved(scene)
        return select(2, pc.simulate.image(scene, { sensor = "tof" })).labels:counts()[65535] or 0
      end
      local bare, full = pc.scenes[kind] { seed = 2 }, pc.scenes[kind] { seed = 2, clutter = 6 }
      h.at_least(curved(bare) + 1000, curved(full))
      assert.are.same({ bare.eye, table.unpack(bare) }, { full.eye, table.unpack(full, 1, #full - 6) })
    end
  end)
end)

describe("the baselines", function()
  it("find the large planes of a hallway", function()
    local depth, truth = pc.simulate.image(pc.scenes.hallway(), { sensor = "tof", noise = 0.3, strays = 0 })
    for _, name in ipairs { "enc", "msd", "usf", "ncut" } do
      local result = pc.baselines[name](depth)
      h.at_least(name == "ncut" and 1 or 4, pc.metrics.hoover(truth, result).correct)
      assert.are.equal(result.labels:counts()[1], result.planes[1].count)
    end
  end)

  it("cut about 250 superpixels, as the paper does, and so differ from MSD", function()
    for _, kind in ipairs { "hallway", "obstacles" } do
      local depth = pc.simulate.image(pc.scenes[kind](), { sensor = "tof" })
      local enc = pc.baselines.enc(depth)
      h.near(250, #enc.superpixels:counts(), 50)
      h.at_most(0.98, pc.metrics.ari(enc, pc.baselines.msd(depth)))
      h.raises("unknown option 'segments'", pc.baselines.msd, depth, { segments = 10 })
    end
  end)

  it("colour a frame alike whether it comes as depths or as points", function()
    local depth = pc.simulate.image(pc.scenes.hallway(), { sensor = "ideal", width = 20, height = 15 })
    local from_points = pc.image.from_points(depth:cloud():pack(), { type = "f64", width = 20 })
    local function blue(image)
      return image:eri({ method = "paper" }):pick(3):values()
    end
    h.near(blue(depth), blue(from_points), 1e-3)
  end)

  it("show that normals help k-means", function()
    local box, faces =
      h.cube(6, 3000, 1, 0.003), pc.labels.new(h.fill(3000, function(i)
        return i % 6 + 1
      end))
    local function score(name)
      return pc.metrics.ari(faces, pc.baselines[name](box, { k = 6 }))
    end
    local with_normals = math.min(score "adapted_kmeans", score "spectral")
    h.at_least(0.85, with_normals) -- ball votes round the edges
    h.at_most(with_normals - 0.05, score "kmeans")
  end)
end)

describe("an experiment", function()
  local folder = h.path "set"
  h.succeed("mkdir " .. folder)
  local depth, truth = pc.simulate.image(pc.scenes.hallway(), { sensor = "tof" })
  assert(depth:write(folder .. "/=a|b.depth.png", { depth_scale = 1000 }))
  assert(truth.labels:write(folder .. "/=a|b.truth.png"))
  local regions = h.fill(#truth.planes, function(label)
    return ('{"label": %d, "surface": %d}'):format(label, truth.planes[label].surface)
  end)
  h.save("set/=a|b.json", ('{"fov": 47.5, "depth_scale": 1000, "regions": [%s]}'):format(table.concat(regions, ",")))
  h.save("set/broken.ply", "ply\n")

  local steps = {}
  local report = pc.experiment {
    inputs = folder,
    pipelines = { ours = pc.planes, wrong = { pc.planes, method = "none" } },
    grid = { min_size = { 40, 9000000 } },
    progress = function(done, total)
      steps[done] = total
    end,
  }

  it("runs the grid over a folder, and goes on past a failure", function()
    assert.are.same(h.fill(8, 8), steps)
    assert.are.same({ "ours min_size=40", 6 }, { report.summary[1].variant, #report.failures })
    h.at_least(0.9, report.summary[1].scores.f1)
    assert.are.equal(0, report.summary[2].scores.recall)
    assert.matches("failed: wrong min_size=40 on =a|b: .*'method'", tostring(report))
  end)

  it("does not let too many planes make up for too few", function()
    local two = runs({ 1, 2 }, { 2, 2 })
    local inputs = { { data = pc.image.new { { 1, 1, 1, 1 } }, truth = two } }
    inputs[2] = { data = pc.image.new { { 1, 2, 3, 3 } }, truth = two }
    local function by_value(image)
      return pc.labels.new(image:pack "i32", { type = "i32" })
    end
    local scored = pc.experiment { inputs = inputs, pipelines = { by_value = by_value }, pictures = 0 }
    assert.are.same({ -0.5, 0.5 }, { scored.cells[1].scores.sqi, scored.cells[2].scores.sqi })
    assert.are.equal(0.5, scored.summary[1].scores.sqi)
  end)

  it("hands a pipeline the colour beside its frame, and leaves out the SQI of a truth without planes", function()
    h.succeed("mkdir " .. h.path "coloured")
    assert(depth:write(h.path "coloured/a.depth.png", { depth_scale = 1000 }))
    assert(pc.picture(depth, { size = 176 }):write(h.path "coloured/a.colour.png"))
    assert(pc.labels.new(h.fill(#depth, 65535), { width = 176 }):write(h.path "coloured/a.truth.png"))
    h.save("coloured/a.json", '{"fov": 47.5, "depth_scale": 1000}')
    local function tones(_, _, input)
      return (input.colour:kmeans { k = 3 })
    end
    local cells = pc.experiment({ inputs = h.path "coloured", pipelines = { tones = tones } }).cells
    assert.are.same({ 1, 3 }, { #cells, cells[1].scores.planes, cells[1].scores.sqi })
  end)

  it("takes callable tables, and ignores no option", function()
    local callable = setmetatable({}, {
      __call = function(_, data)
        return pc.planes(data)
      end,
    })
    local function run(given)
      given.inputs, given.pipelines = given.inputs or { { data = depth, truth = truth } }, { it = callable }
      return pc.experiment(given)
    end
    h.at_least(0, run({}).summary[1].scores.angle)
    assert.is_nil(run({ tolerance = 1 }).summary[1].scores.angle)
    h.raises("a share above 0.5", run, { tolerance = 0.3 })
    h.raises("'min_size' needs an input with a truth", run, { min_size = 9, inputs = { { data = depth } } })
    h.raises("a list of values for 'k'", run, { grid = { k = {} } })
    assert.matches("^variant,absent\n", run({}):table { format = "csv", columns = { "absent" } })
    h.raises("no option", report.write, report, h.path "sheet.png", { each = true })
  end)

  it("writes tables in which names stay text, and a contact sheet", function()
    assert.matches(
      "\n'=a|b,ours min_size=40,[%d.]+,\n",
      report:table { format = "csv", each = true, columns = { "f1" } }
    )
    assert(report:write(h.path "table.md", { each = true }))
    assert.matches("| =a\\|b | ours min\\_size=40 |", h.load(h.path "table.md"), 1, true)
    assert(report:write(h.path "sheet.png"))
    h.at_least(1000, #h.load(h.path "sheet.png"))
  end)
end)
