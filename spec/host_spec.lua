local h = require "spec.support.helpers"
local pc = require "planecut"
local samples = require "spec.support.samples"

local function host(job, script, environment)
  assert.are.equal(
    "ok\n",
    h.succeed(("%s %s/host %s spec/host/%s.lua"):format(environment or "", h.BUILD, job, script))
  )
end

describe("a host", function()
  it("opens and closes 200 states #exhaustive", function()
    host("states", "pipelines")
  end)

  it("runs two states on two threads", function()
    host("threads", "pipelines")
  end)

  it("forks after use", function()
    host("fork", "pipelines")
  end)

  it("gets an error and no leak when any allocation of the pipelines fails #exhaustive", function()
    host("allocations", "pipelines")
  end)

  it("gets an error and no leak when any allocation of the readers fails", function()
    h.succeed(("mkdir %s && lua5.4 spec/fuzz/seeds.lua %s"):format(h.path "seeds", h.path "seeds"))
    host("allocations", "files", "PLANECUT_SEEDS=" .. h.path "seeds")
  end)

  it("keeps its memory flat over a stream of frames #unsanitized", function()
    local code = [[
      local function resident() return tonumber(io.open("/proc/self/statm"):read("a"):match(" (%d+)")) * 4096 end
      local packed = pc.simulate.image(pc.scenes.desk(), { width = 96, height = 72 }):pack()
      local frames, peaks = tonumber(arg[1]), { 0, 0 }
      for frame = 1, frames do
        pc.planes(pc.image.new(packed, { type = "f32", width = 96, camera = { fov = 62.7 } })).planes[1]:area()
        local half = frame <= frames // 5 and 1 or 2
        peaks[half] = frame % 50 == 0 and math.max(peaks[half], resident()) or peaks[half]
      end
      print(peaks[2] - peaks[1])]]
    h.at_most(2 << 20, tonumber(h.succeed(h.script(code) .. " " .. (os.getenv "PLANECUT_FRAMES" or 5000))))
  end)

  it("reads and writes the same bytes in a German locale", function()
    local code = [[
      assert(os.setlocale(arg[1]))
      local cloud = pc.scenes.patches({ count = 90 }):with_viewpoint { 0.5, 1e-30, 0 }:vote()
      for _, name in ipairs { "l.pcd", "l.ply", "l.vtk", "l.csv" } do
        assert(cloud:write(arg[2] .. name, { encoding = "ascii" }))
        io.write(io.open(arg[2] .. name):read("a"), pc.cloud.read(arg[2] .. name):pack())
      end
      assert(pc.draw(arg[2] .. "l.svg", cloud:sweep { k_max = 3 }))
      io.write(io.open(arg[2] .. "l.svg"):read("a"))
      for _, name in ipairs { "l.json", "l.yaml", "l.txt" } do
        io.write(("dd"):pack(pc.camera.read(arg[2] .. name).fx, pc.camera.read(arg[2] .. name).depth_scale or 0))
      end]]
    h.save("l.json", '{"fx": 1.5, "fy": 1, "cx": 0, "cy": 0, "depth_scale": 0.00025}')
    h.save("l.yaml", "K: [1.5, 0, 0, 0, 1, 0, 0, 0, 1]")
    h.save("l.txt", "1.5 0 0\n0 1 0\n0 0 1")
    local command = ("LOCPATH=%s/locale %s %%s %s"):format(h.BUILD, h.script(code), h.path "")
    assert.are.equal(h.succeed(command:format "C"), h.succeed(command:format "de_DE.UTF-8"))
  end)
end)

describe("Ctrl-C #unsanitized", function()
  -- Each job takes minutes; the second signal ends one that did not stop.
  local INTERRUPT = "timeout --preserve-status -s INT -k 5 1 "
  -- That signals the process and then its group, and an interpreter dies if it sees both.
  local INTERRUPT_ONCE = INTERRUPT:gsub(" ", " --foreground ", 1)

  for name, code in pairs {
    voting = 'cloud:vote { method = "stick", sigma = 1e5 }',
    ["a sweep"] = "cloud:sweep { lambda = 0, restarts = 10000 }",
    ["a sweep with exact scores"] = "cloud:sample({ count = 150000, method = 'random' })"
      .. ":sweep { lambda = 0, pairs = math.huge }",
    ["k-means"] = "cloud:kmeans { k = 4096, lambda = 0, restarts = 100 }",
    ["mean shift"] = "pc.image.new(noise, { type = 'u8', width = 3000 }):meanshift { radius = 32, iterations = 100 }",
  } do
    it("stops " .. name, function()
      local made = [[
        local parts = {}
        for i = 1, 1500000 do parts[i] = ("I2"):pack(math.random(0, 65535)) end
        local noise = table.concat(parts)
        local cloud = pc.cloud.new(noise, { type = "u16" })
      ]]
      assert.matches("interrupted", (h.run(INTERRUPT_ONCE .. h.script(made .. code))))
    end)
  end

  it("stops the command, with status 130", function()
    assert(pc.scenes.patches({ count = 4000 }):write(h.path "slow.ply"))
    for _, files in ipairs { 1, 8 } do
      local command = "lua5.4 bin/planecut clusters --k-max 200 --restarts 9999 " .. (h.path "slow.ply "):rep(files)
      assert.are.equal(130, (select(2, h.run(INTERRUPT .. command))))
    end
  end)
end)

describe("input past a limit #unsanitized", function()
  local function refusal(code)
    return h.succeed(
      "ulimit -v 1500000 -t 5; OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 "
        .. h.script(("print(pcall(function() return %s end))"):format(code))
    )
  end

  it("is refused at once, in little memory, if a header claims it", function()
    for name, case in pairs {
      ["a.png"] = {
        samples.png({ width = 60000, height = 60000, bits = 16 }, { "" }),
        "past the limit of 67108864 pixels",
      },
      ["b.png"] = { samples.png({ width = 8000, height = 8000, bits = 16 }, { "" }), "ends early" },
      ["a.pcd"] = { "FIELDS x y z\nPOINTS 4000000000\nDATA binary\n", "past the limit of 268435456" },
      ["b.pcd"] = {
        "FIELDS x y z\nPOINTS 200000000\nDATA binary_compressed\n" .. ("<I4I4c9"):pack(9, 2400000000, ""),
        "not the size",
      },
      ["a.ply"] = { "ply\nformat ascii 1.0\nelement vertex 200000000\nproperty float x\nend_header\n1\n", "cut short" },
      ["a.vtk"] = {
        "# vtk DataFile Version 3.0\nx\nASCII\nDATASET POLYDATA\nPOINTS 4000000000 float\n",
        "past the limit",
      },
      ["a.npy"] = { samples.npy("{'descr': '<f4', 'fortran_order': True, 'shape': (4000000000, 3)}", ""), "cut short" },
    } do
      local reader = name:find("png") and "image" or "cloud"
      assert.matches(case[2], refusal(("pc.%s.read(%q)"):format(reader, h.save(name, case[1]))), 1, true)
    end
  end)

  it("is refused at once if a solve or a score would not fit", function()
    local line =
      "(function() local e = {} for i = 1, 49999 do e[i] = { i, i + 1, 1 } end return pc.graph.new(50000, e) end)()"
    assert.matches("past the dense solver's limit", refusal(line .. ":ncut { solver = 'dense' }"))
    local cloud = "pc.cloud.new(('abcdefg'):rep(300000), { type = 'u8' })"
    assert.matches(
      "pass the option 'pairs'",
      refusal(cloud .. ":nic(pc.labels.new(('a'):rep(700000), { type = 'u8' }), { pairs = math.huge })")
    )
    assert.matches("past the limit", refusal(cloud .. ":neighbours { count = 1000 }"))
  end)
end)
