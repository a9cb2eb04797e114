local h = require "spec.support.helpers"
local pc = require "planecut"
local vector = require "planecut.base.vector"

describe("k-means", function()
  local voted = h.cube(3, 1500, 1, 0.002):vote()
  local faces = pc.labels.new(h.fill(1500, function(i)
    return i % 3 + 1
  end))

  it("splits by normal with either distance, and by position with lambda = 0", function()
    h.at_least(0.95, pc.metrics.ari(faces, (voted:kmeans { k = 3 })))
    h.at_least(0.95, pc.metrics.ari(faces, (voted:kmeans { k = 3, signed = true, offset = 0 })))
    local line = pc.cloud.new { 0, 0, 0, 1, 0, 0, 2, 0, 0, 10, 0, 0, 11, 0, 0 }
    local labels, cost = line:kmeans { k = 2, lambda = 0 }
    assert.are.same({ 1, 1, 1, 2, 2 }, labels:values())
    h.near(2.5 / 110.8, cost, 1e-6) -- squares within clusters, over all squares
    h.raises("call :vote() first", line.kmeans, line, { k = 2 })
  end)

  it("tells opposite normals apart only when signed", function()
    local two_sided = pc.cloud
      .new(h.fill(200, function(i)
        return { i // 2, 0, 0 }
      end))
      :with(
        "normal",
        h.fill(200, function(i)
          return { 0, 0, i % 2 * 2 - 1 }
        end)
      )
    local signed, unsigned = two_sided:kmeans { k = 2, signed = true }, two_sided:kmeans { k = 2 }
    assert.are_not.equal(signed:get(10), signed:get(11))
    assert.are.equal(unsigned:get(10), unsigned:get(11))
  end)

  it("ends with each item at its nearest centre, though it passes over most of them", function()
    local uniform = require "planecut.sim.random"(1)
    local points = h.fill(3000, function()
      return { uniform(), uniform(), 0 }
    end)
    local cloud = pc.cloud.new(points)
    local labels = cloud:kmeans { k = 7, lambda = 0, restarts = 1, iterations = 1000, start = "random" }
    local centres = h.fill(7, function(label)
      return cloud:fit(labels)[label].centroid
    end)
    assert.are.same(labels:values(), cloud:carry(pc.labels.new(h.fill(7, math.abs)), pc.cloud.new(centres)):values())
  end)

  it("takes more clusters than points", function()
    assert.are.same({ 1, 1 }, pc.cloud.new({ 0, 0, 0, 1, 1, 1 }):kmeans({ k = 5, lambda = 0 }):counts())
  end)
end)

describe("NIC and CEF", function()
  local voted = pc.scenes.patches({ k = 3, count = 300 }):vote()
  voted = pc.cloud.concatenate { voted, voted:select(("\1\0\0"):rep(100)) } -- copies of points
  local ids = h.fill(400, function(i)
    return i == 1 and 9 or i % 37 == 0 and 0 or i // 60 % 4 + 1
  end)
  local labels, points, normals = pc.labels.new(ids), voted:points(), voted:field("normal")

  local function radius()
    local centre, squares = { 0, 0, 0 }, 0
    for _, point in ipairs(points) do
      centre, squares = vector.add(centre, 1 / #points, point), squares + vector.dot(point, point) / #points
    end
    return math.sqrt(squares - vector.dot(centre, centre))
  end

  local function double_loop(lambda, signed, sigma)
    local R, sizes, nic, cef, n = radius(), labels:counts(), 0, 0, #voted:select(labels)
    for i, a in ipairs(points) do
      for j, b in ipairs(points) do
        local apart, cosine = vector.length(vector.add(a, -1, b)) / R, vector.dot(normals[i], normals[j])
        if ids[i] > 0 and ids[i] == ids[j] and i ~= j then
          local both = apart + lambda / R * (1 - (signed and cosine or math.abs(cosine)))
          nic = nic + 3 / (sizes[ids[i]] - 1) * math.log(math.max(both, 1e-4))
        elseif ids[i] > 0 and ids[j] > 0 and ids[i] ~= ids[j] then
          cef = cef + math.exp(-apart ^ 2 / (4 * (sigma / R) ^ 2)) / (4 * math.pi * (sigma / R) ^ 2) ^ 1.5
        end
      end
    end
    return nic / n, cef / (2 * n * n)
  end

  it("equal a plain double loop", function()
    local nic, cef = double_loop(4 * radius(), false, 0.1 * radius())
    h.near({ nic, cef }, { voted:nic(labels), voted:cef(labels) }, 1e-4)
    local chosen = { voted:nic(labels, { lambda = 0.7, signed = true }), voted:cef(labels, { sigma = 0.5 }) }
    h.near({ double_loop(0.7, true, 0.5) }, chosen, 1e-4)
  end)

  it("refuse each other's options", function()
    h.raises("'sigma' is for cef", voted.nic, voted, labels, { sigma = 1 })
    h.raises("no part in the CEF", voted.cef, voted, labels, { lambda = 1 })
    h.raises("no part in the CEF", voted.cef, voted, labels, { signed = true })
    h.raises("needs a 'lambda' above 0", voted.nic, voted, labels, { lambda = 0, signed = true })
  end)

  it("are estimated from sampled pairs", function()
    local large, truth = pc.scenes.patches { k = 3, count = 6000 }
    local mixed = large:vote():kmeans { k = 7 }
    h.near(large:nic(truth.labels), large:nic(truth.labels, { pairs = 1e5 }), 0.02)
    h.near(1, large:cef(mixed, { pairs = 1e6, sigma = 0.3 }) / large:cef(mixed, { sigma = 0.3 }), 0.05)
    assert.are.equal(0, large:cef(pc.labels.new(h.fill(6000, 1))))
  end)
end)

describe("the sweep", function()
  it("finds one plane and three, whatever its bound", function()
    for _, k in ipairs { 1, 3 } do
      local voted = pc.scenes.patches({ k = k, count = 900 }):vote()
      for _, k_max in ipairs { 10, 50 } do
        local sweep = voted:sweep { k_max = k_max, restarts = 5 }
        assert.are.same({ k, k, false, k_max }, { sweep.k, sweep.candidates[1], sweep.at_bound, #sweep.runs })
      end
    end
  end)

  local voted = pc.scenes.patches({ k = 4, count = 600 }):vote()

  it("flags a K at its bound, and keeps every score", function()
    local sweep = voted:sweep { k_max = 3, restarts = 3 }
    assert.are.same({ 3, true, 3 }, { sweep.k, sweep.at_bound, #sweep.runs[2].cef })
    h.near(sweep.runs[3].median.nic - sweep.runs[2].median.nic, sweep.runs[3].difference.nic, 0)
    h.near(voted:nic(sweep.runs[1].labels), sweep.runs[1].median.nic, 1e-6)
  end)

  it("scores a run as it would alone, whatever clusters came before", function()
    for _, run in ipairs(voted:sweep({ k_max = 9, restarts = 1 }).runs) do
      h.near({ voted:nic(run.labels), voted:cef(run.labels) }, { run.nic[1], run.cef[1] }, 1e-9)
    end
  end)

  it("reports progress, and stops when told", function()
    local seen = {}
    local sweep = voted:sweep {
      progress = function(done, total)
        seen[done] = total
        return done < 2
      end,
    }
    assert.are.same({ { 15, 15 }, true, 2 }, { seen, sweep.cancelled, #sweep.runs })
  end)
end)

describe("pc.clusters", function()
  it("finds the true K in at least 90% of made scenes", function()
    local right = 0
    for scene = 0, 23 do
      local cloud, truth = pc.scenes.patches { k = scene % 8 + 1, count = 250 * (scene % 8 + 1), seed = scene }
      local found = pc.clusters(cloud, { restarts = 7, k_max = 10 })
      right = right + (found.k == scene % 8 + 1 and pc.metrics.ari(truth, found.labels) > 0.95 and 1 or 0)
    end
    h.at_least(22, right)
  end)

  it("is a pipeline, whose stages can be replaced", function()
    local cloud, truth = pc.scenes.patches { k = 3 }
    local pipeline = pc.pipeline "clusters"
    local found = pc.clusters(cloud)
    assert.are.same(pipeline.names, { table.unpack(found.times) })
    assert.are.equal(found.labels:pack(), pipeline(cloud).labels:pack())
    local spectral = pipeline:replace("sweep", function(state)
      state.labels = state.cells:affinity():spectral { k = 3 }
    end)(cloud)
    assert.are.equal(3, spectral.k)
    h.at_least(0.99, pc.metrics.ari(truth, spectral.labels))
  end)

  it("answers at once for degenerate clouds", function()
    for k, points in pairs { [0] = { 0 / 0, 0, 0 }, [1] = h.fill(3000, 7) } do
      local found = pc.clusters(pc.cloud.new(points))
      assert.are.same({ k, k }, { found.k, found.labels:get(1) })
    end
    assert.are.equal(0, #pc.clusters(pc.cloud.new {}).labels)
  end)

  it("has a spectral baseline with the same distance", function()
    local cloud, truth = pc.scenes.patches { k = 4 }
    assert.are.equal(1, pc.metrics.ari(truth, cloud:vote():affinity():spectral { k = 4 }))
  end)
end)
