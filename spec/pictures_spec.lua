local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

describe("pictures", function()
  local depth = pc.simulate.image(pc.scenes.obstacles(), { sensor = "tof" })
  local result, cells = pc.planes(depth), depth:reduce { step = 2 }
  local superpixels, cloud = cells:eri():meanshift(), depth:cloud():vote()

  it("keep an option that is false on a sheet", function()
    local found = pc.planes((pc.simulate.image(pc.scenes.desk(), { sensor = "tof" })))
    local alone = pc.picture(found, { size = 176, numbers = false })
    assert.is_true(alone:pack() == pc.sheet({ { found, numbers = false } }, { size = 176 }):pack())
  end)

  it("are drawn of every stage's output, alone and on a sheet", function()
    local items = {
      depth,
      cells:eri(),
      { superpixels, over = depth, borders = true },
      { result, title = "plänes" },
      { result, from = { 1, -1, -1 }, up = { 0, -1, 0 } },
      { cloud, field = "stick" },
      { cloud, field = "normal" },
      cloud,
      pc.cloud.new {},
    }
    assert.are.same({ 308, 251, 3 }, { pc.sheet(items, { size = 100 }):size() })
    assert(pc.draw(h.path "sheet.png", items))
    assert.are.equal("\x89PNG", h.load(h.path "sheet.png"):sub(1, 4))
    h.raises("no field 'heat'", pc.picture, cloud, { field = "heat" })
  end)

  it("show label 0 as black, and neighbours in clearly different colours", function()
    local width = superpixels:size()
    local picture = pc.picture(superpixels, { size = width })
    for i = 1, #superpixels - width do
      local label = superpixels:get(i)
      assert.are.equal(label == 0, vector.length { picture:get(i) } == 0)
      for _, j in ipairs { i % width > 0 and i + 1 or i, i + width } do
        if label ~= superpixels:get(j) then
          h.at_least(80, vector.length(vector.add({ picture:get(i) }, -1, { picture:get(j) })))
        end
      end
    end
  end)

  it("print a plane's number on it", function()
    local wall = pc.planes(h.depth(64, 48, function()
      return 2
    end))
    local numbered, plain, white = pc.picture(wall, { size = 64 }), pc.picture(wall, { size = 64, numbers = false }), 0
    for i = 1, #numbered do
      white = white + (numbered:get(i) == 255 and plain:get(i) < 255 and 1 or 0)
    end
    assert.are.equal(10, white) -- the dots of a 1
  end)

  it("keep their colours when they are smaller than the frame, and darken only borders", function()
    local full = pc.picture(result, { size = 176, numbers = false })
    local third = pc.picture(result, { size = 58, numbers = false })
    h.near({ full:get(88, 136) }, { third:get(29, 45) }, 40)
    local halves = pc.labels.new { { 1, 2 } }
    local plain, lined = pc.picture(halves, { size = 16 }), pc.picture(halves, { size = 16, borders = true })
    for column = 1, 16 do
      assert.are.equal(column == 8, lined:get(column, 3) < plain:get(column, 3))
    end
    h.raises("differ in size", pc.picture, result.labels, { over = cells })
  end)

  it("show the nearer of two points", function()
    local two = pc.cloud.new({ 0, 0, 0, 0, 0, 1 }):with("colour", { 255, 0, 0, 0, 255, 0 })
    assert.are.same({ 0, 255, 0 }, { pc.picture(two, { from = { 0, 0, 1 }, size = 16 }):get(9, 7) })
    assert.are.same({ 255, 0, 0 }, { pc.picture(two, { from = { 0, 0, -1 }, size = 16 }):get(9, 7) })
  end)

  it("colour a field over a given range, with a legend", function()
    local two = pc.cloud.new({ -1, 0, 0, 1, 0, 0 }):with("gap", { 0.25, 0.75 })
    local function colours(given)
      given.field, given.size, given.from = "gap", 200, { 0, -1, 0 }
      local picture = pc.picture(two, given)
      return { picture:get(11, 76) }, { picture:get(191, 76) }, vector.length { picture:get(40, 146) }
    end
    local low, high, bar = colours {}
    local middle, above = colours { range = { 0, 0.5 } }
    assert.are.same(high, above)
    assert.are_not.same(low, middle)
    h.at_least(80, bar)
    assert.are.equal(0, (select(3, colours { legend = false })))
    h.raises("a picture that one value colours", pc.picture, result, { range = { 0, 1 } })
    h.raises("{ low, high }", pc.picture, depth, { range = { 1, 0 } })
  end)

  it("plot a sweep as SVG, with its title as text", function()
    local sweep = pc.scenes.patches({ count = 300 }):vote():sweep { k_max = 5, restarts = 4 }
    assert(pc.draw(h.path "sweep.svg", sweep, { title = "<b>&\xFF" }))
    local svg = h.load(h.path "sweep.svg")
    assert.matches("&lt;b&gt;&amp;\u{FFFD}: K = 3", svg, 1, true)
    assert.are.same({ 10, 0 }, { select(2, svg:gsub('fill="#a9c8f0"', "")), (select(2, svg:gsub("nan", ""))) })
  end)

  it("export labelled clouds and outlines as coloured PLY", function()
    assert(result:coloured():write(h.path "labelled.ply"))
    assert.are.equal(result.labels:pack(), pc.cloud.read(h.path "labelled.ply"):labels():pack())
    assert.matches("property uchar red", h.load(h.path "labelled.ply"), 1, true)
    assert(result:write_outlines(h.path "outlines.ply"))
    local mesh = assert(pc.cloud.read(h.path "outlines.ply"))
    for i, label in ipairs(mesh:field("label")) do
      h.near(0, result.planes[label]:distance { mesh:point(i) }, 1e-6) -- they are floats
    end
    assert.are.equal(#result.planes, #mesh:labels():counts())
  end)
end)
