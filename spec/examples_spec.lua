local h = require "spec.support.helpers"

local function example(name, arguments)
  return h.succeed(("lua5.4 examples/%s.lua %s"):format(name, arguments or ""))
end

local function number_after(words, output)
  return tonumber(output:match(words .. " +(%-?[%d.]+)"))
end

-- The numbers in the row of a report's table that starts with this name.
local function row(name, output)
  local numbers = {}
  for number in assert(output:match("\n" .. name:gsub("%p", "%%%0") .. "  ([^\n]*)"), name):gmatch("%S+") do
    numbers[#numbers + 1] = tonumber(number)
  end
  return table.unpack(numbers)
end

describe("the examples", function()
  it("segment and draw a frame", function()
    local output = example("planes", "examples/data/desk.depth.png examples/data/desk.json " .. h.path "demo.png")
    assert.matches("Plane 10: normal", output)
    h.at_least(1000, #h.load(h.path "demo.png"))
  end)

  it("draw the README's sheet", function()
    example("pictures", h.path "readme.png")
    assert.are.same({ 968, 240, 25 }, { (">I4I4"):unpack(h.load(h.path "readme.png"), 17) })
  end)

  it("follow the papers", function()
    local output = example "paper_pipeline"
    h.near(250, tonumber(output:match("^%d+")), 50)
    h.near(0.5, number_after("SQI", output), 0.5) -- the paper's method leaves planes in pieces
    h.at_least(0.6, number_after("F1", output))
    h.at_least(0.85, number_after("K = 6, adjusted Rand index", example "paper_clusters"))
  end)

  it("swap a stage", function()
    h.at_least(0.9, number_after("^tiles: %d+ planes, F1", example "lua_stage"))
  end)

  it("measure the stairs", function()
    local output = example "stairs"
    h.near({ 163.4, 268.4 }, { number_after("rise", output), number_after("run", output) }, 5)
  end)

  it("find a pallet and a parcel, three pipes, and a room", function()
    assert.matches("box +1.20 x 0.80 x 1.20 m.*box +0.30 x 0.20 x 0.20 m", example "obstacles")
    assert.are.equal(3, (select(2, example("pipes"):gsub("pipe of", ""))))
    assert.matches("6 faces on 8 vertices", example("room", h.path "room.obj" .. " " .. h.path "room.png"))
  end)

  it("find four walls and one floor", function()
    assert.are.equal(4, (select(2, example("walls", h.path "walls.ply"):gsub("wall of", ""))))
    assert.are.equal(8, (select(2, example("stream"):gsub("floor is 1,", ""))))
  end)

  it("rank the first paper's methods as it does #unsanitized", function()
    local output = example("experiment_planes", h.path "sheet.png")
    local worse_sqi, worse_f1 = math.huge, 0.4
    for _, name in ipairs { "USF", "MSD", "ENC", "planecut" } do
      local sqi, f1 = row(name, output)
      h.at_most(worse_sqi, sqi)
      h.at_least(worse_f1, f1)
      worse_sqi, worse_f1 = sqi, f1
    end
    h.at_most(0.1, worse_sqi)
    h.at_least(0.97, worse_f1)
  end)

  it("show what normals and the sweep are worth #unsanitized", function()
    local output = example("experiment_clusters", h.path "sweep.svg")
    local _, plain_nic, _, plain_ari = row("kmeans", output)
    local _, nic, _, ari = row("adapted_kmeans", output)
    h.at_most(plain_nic - 2, nic)
    h.at_least(math.max(0.85, plain_ari + 0.5), ari)
    assert.matches("\n 6 [^\n]* chosen\n.*pc.clusters 18\n", output)
  end)

  it("show what each stage is worth #unsanitized", function()
    local output = example "ablation"
    local f1, coverage, curved = row("all stages", output)
    h.at_least(0.97, f1)
    h.at_most(0.1, curved)
    h.at_most(coverage, (select(2, row("no refine", output))))
    h.at_most(coverage - 0.02, (select(2, row("no join", output))))
    h.at_least(0.9, (select(3, row("no classify", output))))
  end)
end)

-- A block that loads the module is a whole program. Any other goes on from the one before it.
describe("the manual", function()
  for page in h.succeed("ls README.md docs/*.md"):gmatch("[^\n]+") do
    local programs = {}
    for block in h.load(page):gmatch("```lua\n(.-)```") do
      local starts = #programs == 0 or block:find('local pc = require "planecut"', 1, true)
      programs[#programs + (starts and 1 or 0)] = (starts and "" or programs[#programs]) .. block
    end
    for place, program in ipairs(programs) do
      it(("has an example that runs: number %d in %s"):format(place, page), function()
        h.succeed(("cd %s && ln -sfn $OLDPWD/examples . && lua5.4 %s"):format(h.path "", h.save("page.lua", program)))
      end)
    end
  end
end)
