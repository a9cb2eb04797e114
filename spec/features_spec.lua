local h = require "spec.support.helpers"
local pc = require "planecut"
local random = require "planecut.sim.random"
local vector = require "planecut.base.vector"

local NAN = 0 / 0

-- An image from a function of column and row, which returns each channel.
local function image_of(width, height, at)
  local rows = h.fill(width * height, function(i)
    return { at((i - 1) % width + 1, (i - 1) // width + 1) }
  end)
  return pc.image.new(rows, { width = width, height = height, channels = #rows[1] })
end

local function labels_of(width, height, at)
  return pc.labels.new(image_of(width, height, at), { width = width })
end

local function text(image)
  local words = {}
  for i = 1, #image do
    for _, value in ipairs { image:get(i) } do
      words[#words + 1] = value ~= value and "nan" or ("%g"):format(value)
    end
  end
  return table.concat(words, " ")
end

local depth, truth = pc.simulate.image(pc.scenes.obstacles(), { width = 160, height = 120 })
local eri = depth:eri()

describe("channels", function()
  local pair = pc.image.new({ 1, 2, 3, 4 }, { width = 2, channels = 2 })
  local range = pc.image.new({ { 5.0, 0.0 } }, { camera = { fov = 60 } })

  it("are stacked and picked, with a range image's holes as NaN", function()
    assert.are.equal("1 2 5 3 4 nan", text(pair:stack(range)))
    assert.are.equal("2 2 1 4 4 3", text(pair:pick(2, 2, 1)))
    assert.is_nil(pair:stack(range):scale())
    h.raises("differ in size: 2x1 and 160x120", pair.stack, pair, depth)
    h.raises("channel 3 is not between 1 and 2", pair.pick, pair, 3)
    h.raises("at most 16 channels", eri.stack, eri, eri, eri, eri, eri, eri)
  end)

  it("are averaged over cells, without holes and up to the last pixel", function()
    local image = pc.image.new { { 1, 3, 5 }, { NAN, 2, 7 }, { NAN, NAN, 9 } }
    assert.are.equal("2 6 nan 9", text(image:reduce { step = 2 }))
    assert.are.same({ depth:reduce({ step = 7 }):size() }, { eri:pick(1):reduce({ step = 7 }):size() })
    h.raises("'step' is needed", image.reduce, image)
  end)

  it("are masked", function()
    assert.are.equal("nan nan 3 4", text(pair:mask(pc.labels.new { 0, 2 })))
    local emptied = range:mask(pc.labels.new { 1, 0 }, { invert = true })
    assert.are.same({ true, "0 0" }, { emptied:is_range(), text(emptied) })
  end)

  it("have a scale that can be set, and that follows them", function()
    local scaled = pair:with_scale { 0.5, 4 }
    assert.are.equal("0.5 4 0.5 4", text(scaled:with({ 0, 0, 0, 0 }):scale()))
    assert.are.equal("4 2 4 2", text(scaled:pick(2):stack(range:with_scale(2)):scale()))
    assert.are.equal("0.5 4", text(scaled:reduce({ step = 2 }):scale()))
    assert.are.equal("1 2 1 2", text((1 - scaled * { -2, 0.5 }):scale()))
    assert.is_nil((scaled * scaled):scale())
    assert.is_nil(scaled:with_scale(nil):scale())
    h.raises("must be positive", pair.with_scale, pair, 0)
    h.raises("3 channels does not fit an image of 2", pair.with_scale, pair, { 1, 2, 3 })
  end)

  it("have their noise as their measured scale", function()
    local _, normal = random(1)
    local noisy = image_of(80, 60, function(x)
      return (x > 40 and 20 or 0) + 2 * normal(), 0.01 * normal()
    end)
    local first, second = noisy:with_scale("measured"):scale():get(1)
    h.near({ 1, 1 }, { first / 2, second / 0.01 }, 0.2)
    assert.are.equal(second, (select(3, noisy:pick(1):with_scale(1):stack(noisy):scale():get(1))))
  end)
end)

describe("arithmetic", function()
  local pair = pc.image.new({ 1, -2, 3, 4 }, { width = 2, channels = 2 })

  it("takes images, numbers and lists on either side", function()
    assert.are.equal("2 -1 6 7", text(pair + pair:pick(1)))
    assert.are.equal("9 12 7 6", text(10 - pair))
    assert.are.equal("2 -6 6 12", text({ 2, 3 } * pair))
    assert.are.equal("12 -6 4 3", text(12 / pair))
    assert.are.equal("-1 -4 -9 -16", text(-pair ^ 2))
    assert.are.equal("3 7", text(pair:abs():sum()))
    h.raises("3 channels do not match 2", function()
      return pair + { 1, 2, 3 }
    end)
  end)

  it("compares every channel, and never counts a hole", function()
    assert.are.same({ 0, 1 }, pair:above(0):values())
    assert.are.same({ 1, 0 }, pair:below({ 2, 5 }):values())
    local range = pc.image.new({ { 5.0, 0.0 } }, { camera = { fov = 60 } })
    assert.are.same({ 1, 0 }, range:below(9):values())
    assert.are.equal("1 nan", text(range ^ 0))
    assert.are.equal("10 0", text(range:with(range * 2)))
  end)

  it("covers an image of many blocks", function()
    local ramp = pc.image.new(h.fill(70001, math.abs), { width = 70001 })
    assert.are.same({ 70001 - 30000 }, (ramp * 2 - ramp):above(30000):counts())
  end)
end)

describe("a cloud's fields", function()
  local cloud = pc.cloud.new({ 1, 2, 3, NAN, 0, 0, 4, 5, 6, 7, 8, 9 }, { width = 2 }):with("heat", { 1, 2, 3, 4 })

  it("become channels on its grid, and come back", function()
    local image = cloud:channels { "heat", "z" }
    assert.are.same({ "1 3 2 nan 3 6 4 9", 2, 2, 2 }, { text(image), image:size() })
    assert.are.same({ 0.5, 1, 1.5, 2 }, cloud:with("half", cloud:channels "heat" / 2):field "half")
    assert.are.same({ 3, 4 }, cloud:select(cloud:channels("x"):above(2)):field "heat")
    assert.are.same({ 3, 1, 1 }, { cloud:crop():channels("y"):size() })
    h.raises("no field 'cold'", cloud.channels, cloud, "cold")
    h.raises("not one entry for each of 4 points", cloud.with, cloud, "pair", image:pick(1):reduce { step = 2 })
  end)

  it("keep a map coordinate's millimetres, or are refused", function()
    local far = pc.cloud.new { 0, 5500000.001, 0, 0, 5500000.75, 0 }
    h.raises("option 'origin'", far.channels, far, "y")
    h.near({ 0.001, 0.75 }, far:channels("y", { origin = 5500000 }):values(), 1e-7)
  end)
end)

describe("mean shift", function()
  it("gives the same labels for an ERI that was rebuilt from its public parts", function()
    local expected = eri:meanshift():pack()
    local scale = pc.image.new(eri:scale():pack(), { type = "f32", width = 160 })
    local values = pc.image.new(eri:pack(), { type = "f32", width = 160, channels = 3 })
    assert.are.equal(expected, values:with_scale(scale):meanshift():pack())
    assert.are.equal(expected, eri:pick(1):stack(eri:pick(2, 3)):meanshift():pack())
    assert.are.equal(expected, eri:with(eri:pack()):meanshift():pack())
  end)

  it("finds a border in any one of many channels, whatever their units", function()
    local _, normal = random(2)
    local expected = labels_of(60, 30, function(x)
      return x <= 37 and 1 or 2
    end)
    local image = image_of(60, 30, function(x)
      return 1000 * normal(), normal(), normal(), normal(), 1e-3 * (normal() + (x <= 37 and 0 or 12))
    end)
    h.at_least(0.95, pc.metrics.ari(expected, image:meanshift()))
    assert.are.equal(image:meanshift():pack(), (image * 1024):meanshift():pack())
  end)

  it("parts a frame's normals by default", function()
    local superpixels = depth:vote():pick(1, 2, 3):meanshift()
    h.at_least(8, #superpixels:counts())
    h.at_most(150, #superpixels:counts())
  end)

  it("parts one plane by a stacked colour", function()
    local _, normal = random(3)
    local wall = h.depth(32, 32, function()
      return 2 + 0.002 * normal()
    end)
    local paper = labels_of(32, 32, function(x, y)
      return math.max(math.abs(x - 14), math.abs(y - 17)) < 8 and 1 or 2
    end)
    local colour = image_of(64, 64, function(x, y)
      return 80 * paper:get((x + 1) // 2, (y + 1) // 2) + normal()
    end)
    local superpixels, seen = wall:eri():stack(colour:reduce { step = 2 }):meanshift(), {}
    for _, overlap in ipairs(superpixels:overlaps(paper)) do
      assert.is_true(overlap[1] == 0 or not seen[overlap[1]])
      seen[overlap[1]] = true
    end
    h.at_least(0.9 * 32 * 32, #wall:cloud():select(superpixels))
  end)

  describe("on a cloud", function()
    local box = h.cube(3, 3000, 1, 0.002):vote()
    local faces = pc.labels.new(h.fill(3000, function(i)
      return i % 3 + 1
    end))

    it("finds faces by their normals, whatever their signs", function()
      h.at_least(0.9, pc.metrics.ari(faces, box:meanshift { fields = { "normal" } }))
      local signs = pc.image.new(
        h.fill(3000, function(i)
          return i // 3 % 2 * 2 - 1
        end),
        { width = 3000 }
      )
      local flipped = box:with("normal", box:channels "normal" * signs)
      assert.are.equal(box:meanshift():pack(), flipped:meanshift():pack())
      h.at_most(0.7, pc.metrics.ari(faces, flipped:meanshift { signed = true }))
    end)

    it("takes any field, and a bound on the size", function()
      local timed = box:with(
        "time",
        h.fill(3000, function(i)
          return 1.7e9 + i % 3
        end)
      )
      assert.are.equal(1, pc.metrics.ari(faces, timed:meanshift { fields = "time", min_size = 1, neighbours = 32 }))
      assert.are.equal(50, math.max(table.unpack(box:meanshift({ max_size = 50 }):counts())))
    end)

    it("labels nothing without data", function()
      assert.are.same({}, pc.cloud.new({}):meanshift({ fields = "x" }):values())
      assert.are.same({ 0, 1 }, pc.cloud.new({ NAN, 0, 0, 1, 1, 1 }):meanshift({ fields = "x", min_size = 1 }):values())
      h.raises("call :vote() first", box.meanshift, box:without "normal")
    end)
  end)
end)

describe("voting on a range image", function()
  local voted = depth:vote()

  local function mean_error(normals)
    local planes, sum, count = depth:fit(truth.labels), 0, 0
    for i, label in ipairs(truth.labels:values()) do
      local x, y, z = normals:get(i)
      if planes[label] and x == x then
        sum = sum + math.deg(math.acos(math.min(vector.dot(planes[label].normal, { x, y, z }), 1)))
        count = count + 1
      end
    end
    return sum / count
  end

  it("is far better than a plain fit over the same radius", function()
    h.at_most(2 / 3 * mean_error(depth:normals { radius = 2 }), mean_error(voted))
  end)

  it("is exact on a plane, and has no data where the depth has none", function()
    local wall = h.depth(21, 9, function(x, y)
      return x == 5 and y == 5 and 0 or 2
    end):vote()
    h.near({ 0, 0, -1 }, { wall:pick(1, 2, 3):get(21, 9) }, 1e-4)
    assert.are.same({ 21 * 9 - 1 }, wall:pick(4):above(wall:pick(5, 6):sum() * 100):counts())
    assert.are.equal("nan nan nan nan nan nan", text(wall):match("nan[ an]*n"))
  end)
end)

describe("clustering of any features", function()
  local _, normal = random(4)
  local function tone(x, y)
    return (x + 2 * y) % 4 + 1
  end
  local tones = labels_of(40, 30, tone)
  local image = image_of(40, 30, function(x, y)
    return 15 * (tone(x, y) % 2) + normal(), 15 * (tone(x, y) // 3) + normal(), normal(), normal()
  end)

  it("finds an image's tones, and their number", function()
    assert.are.equal(1, pc.metrics.ari(tones, (image:kmeans { k = 4 })))
    assert.are.equal(1, pc.metrics.ari(tones, (image:kmeans { k = 4, start = "random", restarts = 30 })))
    for _, rule in ipairs { "price", "valley" } do
      local sweep = image:sweep { k_max = 8, restarts = 3, rule = rule }
      assert.are.same({ 4, 40, 30 }, { sweep.k, sweep.labels:size() })
    end
    assert.are.equal(1, image:pick(3):sweep({ k_max = 8, restarts = 3 }).k)
    assert.are.equal(0, (image / 0 * 0):sweep().k)
  end)

  it("treats channels and fields alike", function()
    local cloud = pc.cloud.new(image:pick(1, 2, 3))
    local three = image:pick(1, 2, 3)
    h.near({ cloud:nic(tones), cloud:cef(tones) }, { three:nic(tones), three:cef(tones) }, 1e-4)
    h.near(image:nic(tones), cloud:with("all", image):nic(tones, { fields = "all" }), 1e-4)
  end)

  it("makes superpixels of an ERI that keep to its planes", function()
    local best, labelled, pure = {}, 0, 0
    for _, overlap in ipairs(eri:kmeans({ k = 60 }):overlaps(truth.labels)) do
      local superpixel, plane, count = table.unpack(overlap)
      if superpixel > 0 and plane > 0 then
        pure = pure + math.max(count - (best[superpixel] or 0), 0)
        best[superpixel], labelled = math.max(count, best[superpixel] or 0), labelled + count
      end
    end
    h.at_least(0.7 * #eri, labelled)
    h.at_least(0.93 * labelled, pure)
  end)

  it("counts three directions in a closed box, and six with signs", function()
    local box = h.cube(6, 1800, 1, 0.002):with_viewpoint({ 0.5, 0.5, 0.5 }):vote()
    assert.are.equal(3, box:sweep({ fields = "normal", k_max = 8, restarts = 5 }).k)
    assert.are.equal(6, box:sweep({ fields = "normal", signed = true, k_max = 8, restarts = 5 }).k)
  end)

  it("refuses options that it would ignore", function()
    local cloud = h.cube(3, 90, 1, 0):vote()
    h.raises("unknown option 'lambda'", image.kmeans, image, { k = 2, lambda = 1 })
    h.raises("unknown option 'drop_edges'", image.kmeans, image, { k = 2, drop_edges = true })
    h.raises("unknown option 'compactness'", cloud.kmeans, cloud, { k = 2, compactness = 1 })
    h.raises("'signed' needs the field 'normal'", cloud.kmeans, cloud, { k = 2, fields = "x", signed = true })
    h.raises("'offset' needs the fields", cloud.kmeans, cloud, { k = 2, fields = "normal", offset = 1 })
  end)
end)
