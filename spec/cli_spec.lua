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
    local header = "^file,label,nx,ny,nz,d,count,rms,area,confidence\n"
    assert.matches(header .. FRAME .. ",1,", h.succeed(command .. " --csv"))
  end)

  it("keeps planes to a flatness, and prints their confidence", function()
    local flat = pc.planes(expected.source, { flatness = 0.003 }).planes
    local planes = json.decode(h.succeed(PLANECUT .. "planes --json --flatness 0.003 " .. FRAME)).planes
    assert.is_true(#planes == #flat and #planes > 0 and #planes < #expected.planes)
    for k, plane in ipairs(planes) do
      h.at_most(0.003, plane.rms)
      h.near(flat[k].confidence, plane.confidence, 1e-12)
    end
  end)

  it("prints all that is known of each surface, and draws them", function()
    local command, result = PLANECUT .. "surfaces " .. FRAME, pc.surfaces(expected.source)
    local printed = json.decode(h.succeed(("%s --json --picture %s"):format(command, h.path "surfaces.png"))).surfaces
    assert.are.same({ "sphere", "cylinder" }, { printed[1].kind, printed[2].kind })
    for k, surface in ipairs(result:table().surfaces) do
      for key, value in pairs(surface) do
        if key ~= "kind" then h.near(value, printed[k][key], 1e-9) end
      end
    end
    assert(pc.draw(h.path "expected.png", result))
    assert.is_true(h.load(h.path "expected.png") == h.load(h.path "surfaces.png"))
    assert.matches(",cylinder,%d+" .. (",[%d.e-]+"):rep(8) .. "\n", h.succeed(command .. " --csv"))
  end)

  it("writes labels, a picture, a cloud, outlines and a model", function()
    local out = h.path "new/folder/"
    h.succeed(PLANECUT .. "planes " .. FRAME .. ("labels picture cloud outlines model"):gsub("%a+", " --%0 " .. out))
    assert.are.equal(
      "desk.labelled.ply\ndesk.model.obj\ndesk.outlines.ply\ndesk.picture.png\ndesk.png\n",
      h.succeed("ls " .. out)
    )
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
    for _, arguments in ipairs {
      "",
      "planes",
      "planes x --min-size 0",
      "planes x --camera nothing",
      "convert x",
      "planes x.ply --camera tum1",
      "planes x.png --viewpoint 0,0,0",
      "planes x.ply --viewpoint 0,0",
      "planes x.ply --format bin",
      "planes x.ply --doubles",
      "info - -",
    } do
      assert.are.equal(2, (select(2, h.run(PLANECUT .. arguments))), arguments)
    end
  end)
end)

-- A new folder with the frames a and b and the clouds s1 and s2, and a function that runs the command in it.
local function workplace(name)
  local folder = h.path(name) .. "/"
  h.succeed("mkdir " .. folder)
  for k, stem in ipairs { "a", "b" } do
    local depth = h.depth(40, 30, function()
      return k
    end)
    assert(depth:write(folder .. stem .. ".depth.png", { depth_scale = 1000 }))
    h.save(name .. "/" .. stem .. ".json", '{"fov": 60, "depth_scale": 1000}')
    assert(pc.scenes.patches({ k = k, count = 600 }):write(("%ss%d.pcd"):format(folder, k)))
  end
  return folder,
    function(arguments)
      return h.run(("root=$PWD; cd %s && lua5.4 $root/bin/planecut %s"):format(folder, arguments))
    end
end

local function succeeded(output, status)
  assert.are.equal(0, status, output)
  return output
end

local function refused(words, output, status)
  assert.matches(words, output, 1, true)
  assert.are_not.equal(0, status)
end

describe("the command's outputs", function()
  it("never replace a file of the user's without --force", function()
    local folder, run = workplace "theirs"
    h.save("theirs/a.png", "a colour frame")
    h.save("theirs/s1.txt", "notes")
    h.save("theirs/t.ply", "a mesh")
    local before = h.succeed("cksum " .. folder .. "*")
    for _, arguments in ipairs {
      "planes --picture *.depth.png",
      "planes --labels *.depth.png",
      "planes --cloud *.pcd",
      "convert *.pcd",
      "convert s2.pcd t.ply",
      "planes s2.pcd --outlines t.ply",
      "planes a.depth.png --labels ./",
      "clusters s1.pcd --k-max 2 --labels ./",
    } do
      refused("--force replaces it", run(arguments))
    end
    assert.are.equal(before, h.succeed("cksum " .. folder .. "*"))
    succeeded(run "planes a.depth.png --labels ./ --force")
    assert.are.equal(1200, #pc.labels.read(folder .. "a.png"))
    refused("would overwrite the input", run "convert s1.pcd s1.pcd --force")
  end)

  it("replace their own earlier selves, even when a pattern or a folder now matches them", function()
    local _, run = workplace "twice"
    for _, arguments in ipairs {
      "planes --csv *.png --picture ./ --labels ./",
      "planes --csv *.pcd --cloud {}.out.pcd",
      "planes --csv -j 2 . --cloud ./ --outlines ./ --labels {}.npy",
      "convert s?.pcd ./",
    } do
      local first = succeeded(run(arguments .. " 2>/dev/null"))
      assert.are.equal(first, succeeded(run(arguments .. " 2>/dev/null")))
    end
    succeeded(run "planes b.depth.png --picture a.picture.png --min-size 9")
  end)

  it("are the user's once they are edited, and to any other flag or conversion", function()
    local _, run = workplace "edited"
    succeeded(run "planes s1.pcd --labels l.txt")
    h.save("edited/l.txt", ("2\n"):rep(600))
    refused("--force replaces it", run "planes s1.pcd --labels l.txt")
    succeeded(run "convert s1.pcd only.ply")
    refused("--force replaces it", run "convert s2.pcd only.ply")
    refused("--force replaces it", run "planes s1.pcd --cloud only.ply")
  end)

  it("are known again on a file system without extended attributes", function()
    local core, marks = require "planecut.core", require "planecut.base.marks"
    local path = h.save("stick.png", "picture")
    stub(core, "set_mark", false)
    marks.set(path, "picture", "a.png")
    core.set_mark:revert()
    assert.are.same({ "picture", "a.png" }, { marks.get(path) })
    h.save("stick.png", "another picture")
    assert.is_nil((marks.get(path)))
  end)
end)

describe("the command's inputs", function()
  it("are a folder's data, and the rest is reported", function()
    local folder, run = workplace "mixed"
    local pose = "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
    h.save("mixed/a.pose.txt", pose)
    h.save("mixed/0001.txt", pose)
    h.save("mixed/K.txt", "5 0 3\n0 5 2\n0 0 1\n")
    h.save("mixed/groundtruth.txt", ("1 2 3 4 0 0 0 1\n"):rep(99))
    h.save("mixed/scan.e57", "")
    succeeded(run "planes a.depth.png --picture view.png --cloud points.csv")
    h.succeed(("cp %sview.png %scopy.png"):format(folder, folder))
    assert(pc.scenes.patches({ k = 1, count = 600 }):write(folder .. "s3.txt"))
    local names = succeeded(run "planes . --json 2>../report"):gsub('{"file":"./(.-)".-\n', "%1 ")
    assert.are.equal("a.depth.png b.depth.png s1.pcd s2.pcd s3.txt ", names)
    assert.are.equal(
      "planecut: .: left out 0001.txt, K.txt, a.pose.txt, groundtruth.txt (a pose, a camera or notes)\n"
        .. "planecut: .: left out copy.png (a colour picture)\n"
        .. "planecut: .: left out points.csv, view.png (an earlier output)\n"
        .. "planecut: .: left out scan.e57 (not a format of frames or clouds)\n",
      h.load(h.path "report")
    )
  end)

  local folder, run = workplace "kinds"
  local function info(arguments)
    return json.decode(succeeded(run("info --json " .. arguments)))
  end

  it("include a matrix of depths, which a camera makes a frame", function()
    h.save("kinds/m.csv", (("1500,"):rep(39) .. "1500\n"):rep(30))
    local facts = info "m.csv --camera a.json"
    assert.are.same({ "image", 40, 30, 1.5 }, { facts.kind, facts.width, facts.height, facts.max[3] })
    refused("the camera is for 640x480", run "info m.csv --camera tum1")
  end)

  it("stay clouds beside a file that is no camera, or with frames that have one", function()
    h.save("kinds/p.json", '{"site": "yard"}')
    for _, name in ipairs { "p.csv", "p.txt" } do
      assert(pc.cloud.new({ { 1, 2, 3 }, { 4, 5, 6 } }):write(folder .. name))
      assert.are.equal("cloud", info(name).kind)
    end
    assert.matches('"cloud".*"image"', succeeded(run "info --json p.csv a.depth.png --camera a.json"))
    refused("--depth-scale is for depth frames", run "info p.csv --depth-scale 1000")
  end)

  it("find BOP's camera above their folder", function()
    h.succeed(("cd %s && mkdir depth && cp a.depth.png depth/000007.png"):format(folder))
    h.save("kinds/scene_camera.json", '{"7": {"cam_K": [40, 0, 20, 0, 40, 15, 0, 0, 1], "depth_scale": 0.5}}')
    assert.are.equal(0.5, info("depth").max[3])
  end)

  it("take a viewpoint, which the normals face", function()
    assert(h.depth(40, 30, math.max):cloud():crop():write(folder .. "wall.xyz"))
    assert.are.same({ -1, 0, 2.5 }, info("wall.xyz --viewpoint -1,0,2.5").viewpoint)
    assert(h.cube(1, 900, 1, 0.001):write(folder .. "face.ply"))
    for _, side in ipairs { -1, 1 } do
      local output = succeeded(run(("planes face.ply --json --viewpoint %d,0,0"):format(side)))
      h.near(side, json.decode(output).planes[1].normal[1], 1e-3)
    end
  end)

  it("may be standard input, in every command", function()
    assert.are.same({ "-", 600 }, { info("- <s1.pcd").file, info("- <s1.pcd").points })
    assert.matches("^%-: 1 planes", succeeded(run "planes - --camera a.json --labels ./ <a.depth.png"))
    assert.are.equal(1200, #pc.labels.read(folder .. "stdin.png"))
    assert.matches("^%-: 2 clusters", succeeded(run "clusters - --k-max 4 <s2.pcd"))
    h.save("kinds/four", ("ffff"):pack(1, 2, 3, 0.5):rep(7))
    succeeded(run "convert - four.ply --format bin <four")
    assert.are.equal(7, #pc.cloud.read(folder .. "four.ply"))
    refused("planecut: -: a depth image needs a camera", run "planes - <a.depth.png")
    refused("planecut: -: is empty", run "info - </dev/null")
  end)
end)
