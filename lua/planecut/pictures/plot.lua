-- A cardinality sweep as SVG, after figure 3 of Liu and Siegwart: box plots of each score over the
-- restarts, and below them the differences of adjacent medians.
local core = require "planecut.core"
local options = require "planecut.base.options"
local text = require "planecut.base.text"

local plot = {}

local WIDTH, HEIGHT, MARGIN = 440, 220, 58 -- of a panel
local MARKED = 3 -- candidates
local INK, BOX, BEST = "#333", "#a9c8f0", "#d62839"

---An element. Numbers in its attributes are written the same in every locale.
---@param format string
---@param ... number|string
---@return string
local function element(format, ...)
  local values = { ... }
  for k, value in ipairs(values) do
    values[k] = type(value) == "number" and text.number("%.1f", value) or value
  end
  return "<" .. format:format(table.unpack(values)) .. ">"
end

---@param out string[]
---@param x number
---@param y number
---@param anchor string
---@param words string
local function label(out, x, y, anchor, words)
  out[#out + 1] = element('text x="%s" y="%s" text-anchor="%s">%s</text', x, y, anchor, text.xml(words))
end

---Draws a panel's frame, and returns the functions that place a K and a value in it.
---@param out string[]
---@param panel { left: number, top: number, title: string, count: integer, values: number[] }
---@return fun(k: number): number
---@return fun(value: number): number
local function axes(out, panel)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(panel.values) do
    low, high = math.min(low, value), math.max(high, value)
  end
  low, high = low < high and low or (panel.values[1] or 0) - 1, low < high and high or (panel.values[1] or 0) + 1
  ---@param k number
  ---@return number
  local function x(k)
    return panel.left + (k - 0.5) / panel.count * WIDTH
  end
  ---@param value number
  ---@return number
  local function y(value)
    return panel.top + HEIGHT * (0.94 - 0.88 * (value - low) / (high - low))
  end
  local frame = 'rect x="%s" y="%s" width="%s" height="%s" fill="none" stroke="#bbb"/'
  out[#out + 1] = element(frame, panel.left, panel.top, WIDTH, HEIGHT)
  label(out, panel.left + WIDTH / 2, panel.top - 8, "middle", panel.title)
  for tick = 0, 4 do
    local value = low + tick / 4 * (high - low)
    label(out, panel.left - 6, y(value) + 4, "end", text.number("%.3g", value))
  end
  for k = 1, panel.count, panel.count // 20 + 1 do
    label(out, x(k), panel.top + HEIGHT + 16, "middle", tostring(k))
  end
  return x, y
end

---@param out string[]
---@param sweep planecut.Sweep
---@param x fun(k: number): number
---@param height fun(run: planecut.Run): number?
local function mark_candidates(out, sweep, x, height)
  for rank = 1, math.min(MARKED, #sweep.candidates) do
    local k = sweep.candidates[rank]
    local y, dashes = height(sweep.runs[k]), rank == 1 and "none" or "3 3"
    local circle = 'circle cx="%s" cy="%s" r="11" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/'
    out[#out + 1] = y and element(circle, x(k), y, BEST, dashes)
  end
end

---@param out string[]
---@param sweep planecut.Sweep
---@param score "nic"|"cef"
---@param left number
local function boxes(out, sweep, score, left)
  local all = {}
  for _, run in ipairs(sweep.runs) do
    table.move(run[score], 1, #run[score], #all + 1, all)
  end
  local title = score:upper() .. " by K"
  local x, y = axes(out, { left = left, top = MARGIN, title = title, count = #sweep.runs, values = all })
  for k, run in ipairs(sweep.runs) do
    local sorted, half = table.move(run[score], 1, #run[score], 1, {}), 0.3 * WIDTH / #sweep.runs
    table.sort(sorted)
    local lower, upper = y(sorted[(#sorted + 3) // 4]), y(sorted[#sorted - (#sorted - 1) // 4])
    local box = 'rect x="%s" y="%s" width="%s" height="%s" fill="%s"/'
    local median = 'path d="M%s %sh%s" stroke="%s" stroke-width="2"/'
    out[#out + 1] = element('path d="M%s %sV%s" stroke="%s"/', x(k), y(sorted[1]), y(sorted[#sorted]), INK)
    out[#out + 1] = element(box, x(k) - half, upper, 2 * half, lower - upper, BOX)
    out[#out + 1] = element(median, x(k) - half, y(run.median[score]), 2 * half, INK)
  end
  mark_candidates(out, sweep, x, function(run)
    return y(run.median[score])
  end)
end

---@param out string[]
---@param sweep planecut.Sweep
---@param score "nic"|"cef"
---@param left number
local function differences(out, sweep, score, left)
  local steps, points = {}, {}
  for k = 2, #sweep.runs do
    steps[k - 1] = sweep.runs[k].difference[score]
  end
  local title = ("median %s at K, less that at K - 1"):format(score:upper())
  local x, y = axes(out, { left = left, top = HEIGHT + 2 * MARGIN, title = title, count = #sweep.runs, values = steps })
  for k, step in ipairs(steps) do
    points[k] = text.number("%.1f ", x(k + 1)) .. text.number("%.1f", y(step))
    out[#out + 1] = element('circle cx="%s" cy="%s" r="3" fill="%s"/', x(k + 1), y(step), INK)
  end
  out[#out + 1] = element('polyline points="%s" fill="none" stroke="%s"/', table.concat(points, " "), INK)
  mark_candidates(out, sweep, x, function(run)
    return run.difference and y(run.difference[score])
  end)
end

---@param path string
---@param sweep planecut.Sweep
---@param given? { title?: string }
---@return true? written
---@return string? message
function plot.write(path, sweep, given)
  local title = options.check("draw", given, { title = options.string }).title
  if not path:lower():find("%.svg$") then return nil, path .. ": a sweep is drawn as .svg" end
  local width, height = 2 * WIDTH + 3 * MARGIN, 2 * HEIGHT + 2.7 * MARGIN
  local root = 'svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif" font-size="12"'
  local out = { element(root, width, height), '<rect width="100%" height="100%" fill="white"/>' }
  local heading = ("K = %d (ringed; the next candidates are dashed)"):format(sweep.k)
  label(out, width / 2, 22, "middle", title and title .. ": " .. heading or heading)
  for column, score in ipairs(#sweep.runs > 0 and { "nic", "cef" } or {}) do
    boxes(out, sweep, score, column * (MARGIN + 12) + (column - 1) * WIDTH)
    differences(out, sweep, score, column * (MARGIN + 12) + (column - 1) * WIDTH)
  end
  return core.write_text(path, table.concat(out, "\n") .. "\n</svg>\n")
end

return plot
