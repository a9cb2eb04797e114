local core = require "planecut.core"
local h = require "spec.support.helpers"
local lfs = require "lfs"
local pc = require "planecut"

local depth, truth = pc.simulate.image(pc.scenes.obstacles(), { width = 24, height = 18, min_size = 5 })
local cloud = pc.scenes.patches({ k = 2, count = 120 }):vote()
local result = pc.planes(depth)
local graph = depth:graph(result.labels)

local NAN = 0 / 0
local WRONG = {
  false,
  -1,
  0,
  NAN,
  math.huge,
  1e300,
  math.maxinteger,
  0.5,
  "",
  "x",
  {},
  { NAN, NAN, NAN },
  { {} },
  function() end,
  io.stdout,
}
local OBJECTS = {
  depth,
  depth:eri(),
  depth:reduce { step = 3 },
  cloud,
  pc.cloud.new {},
  graph,
  pc.graph.new(0, {}),
  result,
  result.planes[1],
}
table.move(
  { truth.labels, pc.labels.new {}, pc.labels.new(h.fill(#cloud, 0x7FFFFFFF)), pc.labels.new(h.fill(#cloud, 1)) },
  1,
  4,
  #OBJECTS + 1,
  OBJECTS
)

-- Every public function, by name, with the objects that it is a method of.
local function public_functions()
  local found = {}
  local function add(prefix, functions, selves)
    for name, value in pairs(functions) do
      if type(value) == "function" and name ~= "threads" and name ~= "remember" and name ~= "__index" then
        found[#found + 1] = { name = prefix .. name, call = value, selves = selves }
      elseif type(value) == "table" and prefix == "pc." then
        add(prefix .. name .. ".", value)
      end
    end
  end
  add("pc.", pc)
  add("Image:", core.Image, { depth, depth:eri() })
  add("Cloud:", core.Cloud, { cloud, pc.cloud.new {} })
  add("Labels:", core.Labels, { truth.labels, pc.labels.new {} })
  add("Graph:", core.Graph, { graph, pc.graph.new(0, {}) })
  add("Result:", getmetatable(result).__index, { result, pc.planes(pc.cloud.new {}) })
  add("Plane:", getmetatable(result.planes[1]).__index, { result.planes[1] })
  return found
end

-- An error must be one that we worded, not one that Lua met in our code.
local function check_call(name, ...)
  local ran, message = pcall(...)
  local accident = not ran
    and (message:find("attempt to") or message:find("number has no integer rep.*%(") or message:find("'for' "))
  assert.is_falsy(accident, ("%s: %s"):format(name, message))
  return not ran and message
end

describe("misuse", function()
  local home = lfs.currentdir()
  setup(function()
    require "planecut.camera.file"
    require "planecut.pictures.plot"
    require "planecut.geos"
    lfs.chdir(h.path "")
  end)
  teardown(function()
    lfs.chdir(home)
  end)

  local everything = table.move(WRONG, 1, #WRONG, #OBJECTS + 1, { table.unpack(OBJECTS) })

  it("of any argument is an error in our own words #exhaustive", function()
    for _, f in ipairs(public_functions()) do
      for _, first in ipairs(everything) do
        check_call(f.name, f.call, first)
        for _, second in ipairs(everything) do
          check_call(f.name, f.call, first, second)
          for _, self in ipairs(f.selves or {}) do
            check_call(f.name, f.call, self, first, second)
          end
        end
      end
    end
  end)

  -- Finds each function's options from its own complaint about an unknown one.
  it("of any option is an error that names it, or a sound call #exhaustive", function()
    local tried = 0
    local FIRSTS = {
      {},
      { depth },
      { cloud },
      { graph },
      { result },
      { result.planes[1] },
      { truth.labels },
      { { 1, 2, 3 } },
      { pc.scenes.desk() },
    }
    table.move({
      { depth, result.labels },
      { cloud, OBJECTS[#OBJECTS] },
      { result, result.planes[1] },
      { truth, result },
      { result, result },
    }, 1, 5, #FIRSTS + 1, FIRSTS)
    for _, f in ipairs(public_functions()) do
      for _, firsts in ipairs(FIRSTS) do
        local arguments = { table.unpack(firsts) }
        arguments[#firsts + 1] = { unknown = 1 }
        local valid = (check_call(f.name, f.call, table.unpack(arguments)) or ""):match(
          "'unknown'.*valid: ([%w_, ]+)%)"
        )
        for option in (valid ~= "none" and valid or ""):gmatch("[%w_]+") do
          for _, value in ipairs(WRONG) do
            arguments[#firsts + 1], tried = { [option] = value }, tried + 1
            local message = check_call(f.name .. " " .. option, f.call, table.unpack(arguments))
            assert.is_true(
              value ~= io.stdout or message and message:find("'" .. option .. "'") ~= nil,
              f.name .. " " .. option
            )
          end
        end
      end
    end
    h.at_least(2000, tried)
  end)

  it("by an options table that raises is that error", function()
    local options = setmetatable({}, {
      __index = function()
        error("boom")
      end,
    })
    h.raises("boom", depth.reduce, depth, options)
    h.raises("boom", pc.planes, depth, options)
  end)

  it("by a callback that raises, yields or calls back leaves the module sound", function()
    local expected = graph:pack()
    local function weigh(_, _, _, default)
      pc.planes(depth)
      collectgarbage()
      return default or 0
    end
    for _, stage in ipairs {
      function(callback)
        return depth:graph(result.labels, { weight = callback })
      end,
      function(callback)
        return graph:merge { cost = callback }
      end,
      function(callback)
        return cloud:sweep { progress = callback, k_max = 2 }
      end,
    } do
      h.raises("boom", stage, function()
        error("boom")
      end)
      assert.matches("yield across", select(2, coroutine.resume(coroutine.create(stage), coroutine.yield)))
      stage(weigh)
    end
    assert.are.equal(expected, depth:graph(result.labels, { weight = weigh }):pack())
  end)

  it("of objects from a finalizer, even as the state closes, is sound", function()
    local code = [[
      local function haunt()
        local cells = pc.simulate.image(pc.scenes.desk(), { sensor = "tof" }):reduce()
        return setmetatable({}, { __gc = function() io.write(#pc.planes(cells).planes > 3 and "ok " or "wrong ") end })
      end
      haunt()
      collectgarbage()
      LAST = haunt()]]
    lfs.chdir(home)
    assert.are.equal("ok ok ", h.succeed(h.script(code)))
  end)

  it("in a finalizer's coroutine, just as the scratch reserve grows, is sound", function()
    local code = [[
      local depth, one = pc.simulate.image(pc.scenes.desk(), { sensor = "tof" }), pc.labels.new { 1 }
      local large = pc.simulate.image(pc.scenes.desk(), { width = 1280, height = 960 })
      collectgarbage("generational")
      local expected, dead = depth:grow():pack(), coroutine.create(one.rank)
      large:grow()
      collectgarbage()
      setmetatable({}, { __gc = function() coroutine.resume(dead, one, { wrong = 1 }) end })
      one:rank()
      coroutine.close(dead)
      collectgarbage()
      io.write(tostring(depth:grow():pack() == expected))]]
    assert.are.equal("true", h.succeed(h.script(code)))
  end)
end)
