local h = require "spec.support.helpers"
local json = require "dkjson"
local pc = require "planecut"

local FRAME = "examples/data/desk.depth.png"
local PLANECUT = "lua5.4 bin/planecut "

describe("the command", function()
  local expected = pc.planes(assert(pc.image.read(FRAME, { camera = "examples/data/desk.json" })))
  local folder, names = h.path "scans", { "a", 'b "q"\n', "c'$(x)", "d", "e" }
  h.succeed("mkdir " .. folder)
  for k, name in ipairs(names) do
    assert(pc.scenes.patches({ k = k }):write(folder .. "/" .. name .. ".ply"))
  end

  it("prints the module's planes as a table, JSON or CSV", function()
    local command = PLANECUT .. "planes " .. FRAME .. " --camera examples/data/desk.json"
    assert.matches((": %d planes in .*\nlabel +nx"):format(#expected.planes), h.succeed(command))
    local object = json.decode(h.succeed(command .. " --json"))
    assert.are.same({ FRAME, #expected.planes }, { object.file, #object.planes })
    h.near(expected.planes[2].normal, object.planes[2].normal, 1e-12)
    assert.matches("^file,label,nx,ny,nz,d,count,rms,area\n" .. FRAME .. ",1,", h.succeed(command .. " --csv"))
  end)

  it("writes labels, a picture, a cloud and outlines", function()
    local out = h.path "new/folder/"
    h.succeed(
      ("%s planes %s --labels %s --picture %s --cloud %s --outlines %s"):format(PLANECUT, FRAME, out, out, out, out)
    )
    assert.are.equal("desk.labelled.ply\ndesk.outlines.ply\ndesk.picture.png\ndesk.png\n", h.succeed("ls " .. out))
    assert.are.equal(expected.labels:pack(), pc.labels.read(out .. "desk.png"):pack())
  end)

  it("runs a folder in order on several processes, past a bad file", function()
    local bad = h.save("bad.pcd", "FIELDS x")
    for _, jobs in ipairs { 1, 3 } do
      local output, status =
        h.run(("%s planes --json -j %d %s %s 2>%s"):format(PLANECUT, jobs, bad, folder, h.path "errors"))
      local counts = {}
      for line in output:gmatch("[^\n]+") do
        local object = json.decode(line)
        counts[#counts + 1] = object.error and -1 or #object.planes
      end
      assert.are.same({ 1, { -1, 1, 2, 3, 4, 5 } }, { status, counts })
      assert.matches("^planecut: .*bad.pcd: ", h.load(h.path "errors"))
    end
  end)

  it("shows progress on a terminal only #unsanitized", function()
    local command = PLANECUT .. "info " .. folder
    assert.matches("%[#+%.+%] 1/5", h.succeed(("script -qec '%s' /dev/null </dev/null"):format(command)))
    assert.does_not.match("\27", h.succeed(command))
  end)

  it("never lets an output land on an input or another output", function()
    local before = h.load(folder .. "/a.ply")
    for arguments, words in pairs {
      ["planes %s --cloud %s/../scans/{}.ply"] = "would overwrite the input",
      ["planes %s --labels %s/one.txt"] = "would overwrite the labels of",
      ["planes %s/a.ply --cloud %s/x.ply --outlines %s/./x.ply"] = "would overwrite the cloud of",
      ["convert %s/d.ply %s/a.ply"] = "--force replaces it",
    } do
      local output, status = h.run(PLANECUT .. arguments:format(folder, folder, folder))
      assert.matches(words, output, 1, true)
      assert.are_not.equal(0, status)
    end
    assert.are.equal(before, h.load(folder .. "/a.ply"))
  end)

  it("clusters, describes and converts", function()
    assert.are.equal(
      4,
      json.decode(h.succeed(("%s clusters %s/d.ply --json --plot %s"):format(PLANECUT, folder, h.path "p.svg"))).k
    )
    assert.matches("<svg", h.load(h.path "p.svg"))
    h.succeed(("%s convert %s %s --encoding binary_compressed"):format(PLANECUT, FRAME, h.path "desk.pcd"))
    local facts = json.decode(h.succeed(PLANECUT .. "info --json " .. h.path "desk.pcd"))
    assert.are.same({ "cloud", 640, #expected:cloud():crop() }, { facts.kind, facts.width, facts.valid })
  end)

  it("applies depth limits to an organized cloud, and refuses them for another", function()
    assert(expected:cloud():write(h.path "grid.pcd"))
    local function valid(flags)
      return json.decode(h.succeed(PLANECUT .. "info --json " .. h.path "grid.pcd" .. flags)).valid
    end
    h.at_most(valid "" / 2, valid " --min-depth 0 --max-depth 1")
    assert.matches("no range image", (h.run(PLANECUT .. "planes --max-depth 1 " .. folder .. "/a.ply")))
  end)

  it("answers misuse with status 2", function()
    for _, arguments in ipairs { "", "planes", "planes x --min-size 0", "planes x --camera nothing", "convert x" } do
      assert.are.equal(2, (select(2, h.run(PLANECUT .. arguments))))
    end
  end)
end)
