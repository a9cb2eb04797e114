local h = require "spec.support.helpers"

local function example(name, arguments)
  return h.succeed(("lua5.4 examples/%s.lua %s"):format(name, arguments or ""))
end

local function number_after(words, output)
  return tonumber(output:match(words .. " +(%-?[%d.]+)"))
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

  it("follow the papers, and swap a stage", function()
    h.near(0, number_after("SQI", example "paper_pipeline"), 0.5)
    h.at_least(0.85, number_after("K = 6, adjusted Rand index", example "paper_clusters"))
    h.near(19, tonumber(example("lua_stage"):match("^%d+")), 6)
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

  it("run the experiments #unsanitized", function()
    assert.matches("ENC .*MSD .*USF .*planecut +%S+ +[01]%.[09]", example("experiment_planes", h.path "sheet.png"))
    local output = example("experiment_clusters", h.path "sweep.svg")
    h.at_most(number_after("\nkmeans", output), number_after("adapted_kmeans", output))
    output = example "ablation"
    h.at_most(number_after("=nothing", output) - 0.02, number_after("=refinement", output))
  end)
end)

describe("the manual", function()
  for page in h.succeed("ls README.md docs/*.md"):gmatch("[^\n]+") do
    local code = {}
    for block in h.load(page):gmatch("```lua\n(.-)```") do
      code[#code + 1] = block
    end
    if #code > 0 then
      it("has examples that run, in " .. page, function()
        local script = h.save("page.lua", table.concat(code))
        h.succeed(("cd %s && ln -sfn $OLDPWD/examples . && lua5.4 %s"):format(h.path "", script))
      end)
    end
  end
end)
