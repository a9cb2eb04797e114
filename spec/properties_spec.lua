local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

-- Every stage that has threads or vectors, as a list of byte strings.
local WORK = [[
local pc = require "planecut"
local depth = pc.simulate.image(pc.scenes.desk(), { width = 333, height = 251 })
local cloud = pc.simulate.cloud(pc.scenes.obstacles(), { count = 9000 })
local planes, voted = pc.planes(depth), cloud:vote()
local sweep = voted:sample({ count = 700 }):sweep { k_max = 6, restarts = 3 }
return {
  planes.labels:pack(), pc.baselines.enc(depth).labels:pack(), pc.planes(cloud).labels:pack(),
  sweep.runs[6].labels:pack(),
  ("ddd"):pack(planes.planes[1].d, sweep.runs[6].median.nic, sweep.runs[6].median.cef),
  voted:pack("stick", "f64"), cloud:vote({ method = "stick" }):pack("stick", "f64"),
}]]

describe("results", function()
  local work = load(WORK)
  local expected = work()

  it("do not depend on the thread count or on earlier calls", function()
    local before = pc.threads()
    for _, threads in ipairs { 1, 3, 8 } do
      pc.threads(threads)
      assert.are.same(expected, work())
    end
    pc.threads(before)
  end)

  it("agree between instruction sets", function()
    local built = {}
    for _, name in ipairs(require "planecut.cpu") do
      built[#built + 1] = package.searchpath("planecut.kernels-" .. name, package.cpath) and name
    end
    for _, name in ipairs(built) do
      local code = ("for _, part in ipairs(load(%q)()) do io.write(('s'):pack(part)) end"):format(WORK)
      local parts = { ("s"):rep(#expected):unpack(h.succeed("PLANECUT_ISA=" .. name .. " " .. h.script(code))) }
      for k = 1, 4 do
        h.at_least(0.999, pc.metrics.ari(pc.labels.new(expected[k]), pc.labels.new(parts[k])))
      end
      for k = 5, #expected do
        for at = 1, #expected[k], 8 do
          local value = ("d"):unpack(expected[k], at)
          h.near(value, ("d"):unpack(parts[k], at), 1e-3 * (1 + math.abs(value)))
        end
      end
    end
  end)

  it("are the same for a cloud that is turned, moved, scaled or shuffled", function()
    local cloud = pc.simulate.cloud(pc.scenes.hallway(), { count = 20000 })
    local labels, turn = pc.planes(cloud).labels, vector.into_frame(vector.basis { 1, 2, 3 }, { 0, 0, 0 })
    local far = { { 1, 0, 0, 500000 }, { 0, 1, 0, 5500000 }, { 0, 0, 1, 300 } }
    for _, matrix in ipairs { turn, far, { 1000, 0, 0, 0, 0, 1000, 0, 0, 0, 0, 1000, 0 } } do
      h.at_least(0.98, pc.metrics.ari(labels, pc.planes(cloud:transform(matrix))))
    end
    local points, ids = cloud:points(), labels:values()
    h.at_least(0.98, pc.metrics.ari(pc.labels.new(h.shuffled(ids)), pc.planes(pc.cloud.new(h.shuffled(points)))))
  end)
end)

describe("the seeded generator", function()
  it("stays between integer bounds that are far apart", function()
    local uniform = require "planecut.sim.random"(1)
    for _ = 1, 20 do
      h.near(1000000, uniform(0, 2000000), 1000000)
    end
    h.at_least(100000, math.max(uniform(0, 2000000), uniform(0, 2000000)))
  end)
end)
