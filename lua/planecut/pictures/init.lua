-- Pictures of any stage's output, alone or on a sheet.
local core = require "planecut.core"
local options = require "planecut.base.options"
local text = require "planecut.base.text"
local vector = require "planecut.base.vector"

local pictures = {}

local SIZE, MAX_SIZE = 640, 8192 -- pixels across
local GLYPH_WIDTH, GLYPH_HEIGHT = 6, 9
local MAX_SHADED = 2048 -- pixels across; finer shading shows only noise
local MAX_STEP = 64 -- of image:reduce
local MAX_NUMBERS = 200 -- more would hide the picture
local FROM = { 0.5, -0.85, 0.7 } -- the direction that a cloud is seen from
local LEGEND_STEPS = 64
local VIEW_SAMPLE, VIEW_TAIL = 2000, 0.01 -- points that frame a cloud, and the share left outside

local RULES = {
  over = options.of_kind("Image"),
  labels = options.of_kind("Labels"),
  field = options.string,
  range = options.rule("{ low, high }", function(value)
    local valid = type(value) == "table" and #value == 2
    return valid and options.number.test(value[1]) and options.number.test(value[2]) and value[1] < value[2]
  end),
  legend = options.boolean,
  borders = options.boolean,
  numbers = options.boolean,
  title = options.string,
  size = options.integer(16, MAX_SIZE),
  from = options.vector,
  up = options.vector,
  point_size = options.integer(1, 64),
}
local SHEET_RULES = { columns = options.integer(1), size = options.integer(16, MAX_SIZE) }

---The matrix that takes the bulk of a cloud onto a picture, seen from far away in one direction.
---@param cloud planecut.Cloud
---@param chosen table
---@param width integer
---@param height integer
---@param tail number the share of the points that may be left outside at each side
---@return number[][]
local function projection(cloud, chosen, width, height, tail)
  local from, up = chosen.from or FROM, chosen.up or { 0, 0, 1 }
  options.expect(vector.length(from) > 0, "picture", 2, "a direction as 'from'", from)
  local axes = vector.look_at(from, { 0, 0, 0 }, up)
  local sample, middle, scale = cloud:sample { count = VIEW_SAMPLE, method = "random" }:points(), {}, math.huge
  for k, room in ipairs { width, height } do
    local along = {}
    for i, point in ipairs(sample) do
      along[i] = vector.dot(axes[k], point)
    end
    table.sort(along)
    local skip = math.floor(tail * #along)
    local low, high = along[1 + skip] or 0, along[#along - skip] or 0
    middle[k], scale = (low + high) / 2, math.min(scale, 0.9 * room / (high - low))
  end
  scale = scale < math.huge and scale or 1
  local matrix = { [3] = { axes[3][1], axes[3][2], axes[3][3], 0 } }
  for k, room in ipairs { width, height } do
    matrix[k] = vector.scale(scale, axes[k])
    matrix[k][4] = room / 2 - scale * middle[k]
  end
  return matrix
end

---Values as colours. Notes their range for the legend.
---@param values planecut.Image
---@param chosen table
---@return planecut.Image
local function show(values, chosen)
  local picture, range = core.show(values, chosen.range)
  chosen.shown_range = range
  return picture
end

---A colour for each point: a field's, or else its own colour, or else its height.
---@param cloud planecut.Cloud
---@param chosen table
---@return planecut.Image
local function point_colours(cloud, chosen)
  for _, field in ipairs(cloud:fields()) do
    if field.name == (chosen.field or "colour") then
      local layout = { type = field.type, width = #cloud, channels = field.width }
      local values = core.image.new(cloud:pack(field.name), layout)
      return field.name == "colour" and field.type == "u8" and values or show(values, chosen)
    end
  end
  if chosen.field then error(("there is no field '%s' in this %s"):format(chosen.field, cloud), 0) end
  local up = chosen.up or { 0, 0, 1 }
  local heights = core.heights(cloud, { up[1], up[2], up[3], 0 }, true)
  return show(core.image.new(heights, { type = "f64", width = #cloud }), chosen)
end

---@param cloud planecut.Cloud
---@param chosen table
---@return planecut.Image? picture
---@return planecut.Labels? shown
local function of_cloud(cloud, chosen)
  local width = chosen.size or SIZE
  local height = width * 3 // 4
  local dot = chosen.point_size or math.min(math.max(math.ceil(math.sqrt(width * height / (#cloud + 1))), 1), 4)
  local indices = core.splat(cloud:transform(projection(cloud, chosen, width, height, VIEW_TAIL)), width, height, dot)
  if chosen.labels then
    options.expect(#chosen.labels == #cloud, "picture", 2, "one label for each point", chosen.labels)
  elseif #cloud > 0 then
    return core.gather(point_colours(cloud, chosen), indices)
  end
  local shown = chosen.labels and indices:relabel(chosen.labels) or indices
  local grey = #cloud > 0 and core.image.new(("\220"):rep(3 * #cloud), { type = "u8", width = #cloud, channels = 3 })
  return grey and core.gather(grey, indices) or nil, shown
end

---Faces that look away are left out, so that a room shows its inside.
---@param model planecut.Model
---@param chosen table
---@return planecut.Image? picture
---@return planecut.Labels shown
local function of_model(model, chosen)
  local width, vertices = chosen.size or SIZE, core.cloud.new(model.vertices)
  local corners, labels, greys = {}, {}, {}
  local light = vector.unit(vector.add(vector.unit(chosen.from or FROM), 1, vector.unit(chosen.up or { 0, 0, 1 })))
  for _, face in ipairs(model.faces) do
    for k = 3, #face do
      local a, b, c = model.vertices[face[1]], model.vertices[face[k - 1]], model.vertices[face[k]]
      local angle = vector.angle(vector.cross(vector.add(b, -1, a), vector.add(c, -1, a)), light)
      table.move({ face[1], face[k - 1], face[k] }, 1, 3, #corners + 1, corners)
      labels[#labels + 1], greys[#greys + 1] = face.label, { 255 - angle, 255 - angle, 255 - angle }
    end
  end
  local placed = vertices:transform(projection(vertices, chosen, width, width * 3 // 4, 0))
  local indices = core.fill(placed, core.labels.new(corners), width, width * 3 // 4)
  if #labels == 0 then return nil, indices end
  local shades = core.image.new(greys, { width = #greys, channels = 3 })
  return core.gather(shades, indices), indices:relabel(core.labels.new(labels))
end

---A range image's surfaces, in no more detail than a picture of some size shows.
---@param depth planecut.Image
---@param size? integer
---@return planecut.Image
local function shaded(depth, size)
  local step = math.min(math.max(depth:size()) // math.min(size or MAX_SHADED, MAX_SHADED), MAX_STEP)
  return core.shade(step > 1 and depth:reduce { step = step } or depth)
end

---@param labels planecut.Labels
---@param chosen table
---@return planecut.Image? under
---@return planecut.Labels shown
local function of_labels(labels, chosen)
  local width, height = labels:size()
  options.expect(width, "picture", 1, "labels with a grid, or a cloud with the option 'labels'", labels)
  local over = chosen.over
  if not over then return nil, labels end
  local full_width, full_height = over:size()
  if full_width > width then -- labels of cells, over the whole frame
    chosen.size = chosen.size or width * -(-full_width // width)
  elseif full_width ~= width or full_height ~= height then
    error("the labels and the image under them differ in size", 0)
  end
  return over:is_range() and shaded(over, chosen.size) or show(over, chosen), labels
end

---Each label's number, on a spot well inside it.
---@param labels planecut.Labels
---@param zoom number
---@param scale integer
---@param layers table[]
local function add_numbers(labels, zoom, scale, layers)
  local width, height = labels:size()
  for label, place in ipairs(core.anchors(labels)) do
    if place > 0 and label <= MAX_NUMBERS then
      local number = tostring(label)
      local across, down = (#number * GLYPH_WIDTH + 1) * scale, GLYPH_HEIGHT * scale
      local left = math.min(((place - 1) % width + 0.5) * zoom - across / 2, width * zoom - across)
      local top = math.min(((place - 1) // width + 0.5) * zoom - down / 2, height * zoom - down)
      layers[#layers + 1] = { number, math.floor(math.max(left, 0)), math.floor(math.max(top, 0)), scale }
    end
  end
end

---A bar of the colour scale at the bottom left, under the field's name and between its two ends.
---@param chosen table
---@param width integer
---@param height integer
---@param scale integer
---@param layers table[]
local function add_legend(chosen, width, height, scale, layers)
  local ramp, range, line = {}, chosen.range or chosen.shown_range, GLYPH_HEIGHT * scale
  for step = 1, LEGEND_STEPS do
    ramp[step] = step
  end
  local digits = 2
  local low, high
  repeat
    digits = digits + 1
    low, high = text.number("%." .. digits .. "g", range[1]), text.number("%." .. digits .. "g", range[2])
  until digits == 9 or 10 ^ (2 - digits) * math.abs(range[1]) <= range[2] - range[1]
  local left, length, top = (#low * GLYPH_WIDTH + 1) * scale, math.max(width // 4, 1), math.max(height - line, 0)
  layers[#layers + 1] = chosen.field and { chosen.field, 0, math.max(top - line, 0), scale }
  layers[#layers + 1] = { low, 0, top, scale }
  local bar = core.show(core.image.new(ramp, { width = LEGEND_STEPS }), { 1, LEGEND_STEPS })
  layers[#layers + 1] = { bar, left, top, length, line }
  layers[#layers + 1] = { high, left + length, top, scale }
end

---Labels tint a picture. Either may be missing.
---@param picture? planecut.Image
---@param labels? planecut.Labels
---@param chosen table
---@return planecut.Image
local function finish(picture, labels, chosen)
  local width, height = assert(labels or picture):size()
  ---@cast width -?
  ---@cast height -?
  local zoom = chosen.size and chosen.size / math.max(width, height) or math.max(SIZE // math.max(width, height), 1)
  width, height = math.max(math.floor(width * zoom), 1), math.max(math.floor(height * zoom), 1)
  local scale = math.max(width // 500, 1) + (width >= 600 and 1 or 0)
  local layers = { { picture or core.paint(assert(labels)), 0, 0, width, height } } ---@type table[]
  layers[#layers + 1] = picture and labels and { labels, "tint" }
  layers[#layers + 1] = chosen.borders and labels and { labels, "borders" } or nil
  if labels and chosen.numbers then add_numbers(labels, zoom, scale, layers) end
  if (chosen.range or chosen.legend) and not chosen.shown_range then
    error("the options 'range' and 'legend' are for a picture that one value colours", 0)
  end
  local wanted = chosen.legend or chosen.legend == nil and (chosen.field or chosen.range)
  if wanted and chosen.shown_range then add_legend(chosen, width, height, scale, layers) end
  layers[#layers + 1] = chosen.title and { chosen.title, 0, 0, scale }
  return core.compose(width, height, layers)
end

local DRAWERS = { Image = show, Labels = of_labels, Cloud = of_cloud, Model = of_model }

---A colour picture of depth, an ERI, labels, a cloud, a result or a model.
---@param subject planecut.Image|planecut.Labels|planecut.Cloud|planecut.Result|planecut.Model
---@param given? table
---@return planecut.Image
function pictures.picture(subject, given)
  local chosen, kind = options.check("picture", given, RULES), options.kind(subject)
  ---@cast subject any
  if kind == "Result" and chosen.field then
    subject, kind = subject:cloud(), "Cloud"
  elseif kind == "Result" then
    chosen.numbers, chosen.labels, chosen.over = chosen.numbers ~= false, subject.labels, subject.source
    local as_cloud = chosen.from or options.kind(subject.source) == "Cloud"
    subject, kind = as_cloud and subject:cloud() or subject.labels, as_cloud and "Cloud" or "Labels"
  elseif kind == "Image" and chosen.labels then
    subject, kind, chosen.over = chosen.labels, "Labels", subject
  end
  options.expect(DRAWERS[kind], "picture", 1, "image, labels, cloud, result or model", subject)
  local picture, labels = DRAWERS[kind](subject, chosen)
  return finish(picture, labels, chosen)
end

---Pictures side by side. An item is a subject, or a table of one and its options.
---@param items any[]
---@param given? { columns?: integer, size?: integer }
---@return planecut.Image
function pictures.sheet(items, given)
  options.expect(type(items) == "table" and #items > 0, "sheet", 1, "list of things to draw", items)
  local chosen, layers, tallest = options.check("sheet", given, SHEET_RULES), {}, 0
  local columns, size, margin = math.min(chosen.columns or math.ceil(math.sqrt(#items)), #items), chosen.size or 480, 4
  for k, item in ipairs(items) do
    local own = {}
    for key, value in pairs(not options.kind(item) and type(item) == "table" and item or { item }) do
      own[key] = value
    end
    local subject = own[1]
    own[1], own.size = nil, size
    local picture = pictures.picture(subject, own)
    local width, height = picture:size()
    layers[k], tallest = { picture, (k - 1) % columns * (size + margin), 0, width, height }, math.max(tallest, height)
  end
  for k, layer in ipairs(layers) do
    layer[3] = (k - 1) // columns * (tallest + margin)
  end
  local rows = (#items - 1) // columns + 1
  return core.compose(columns * (size + margin) - margin, rows * (tallest + margin) - margin, layers)
end

---Writes a picture as PNG, a list of them as a sheet, or a sweep as SVG.
---@param path string
---@param subject any
---@param given? table
---@return true? written
---@return string? message
function pictures.draw(path, subject, given)
  options.expect(type(path) == "string", "draw", 1, "string", path)
  local plain = type(subject) == "table" and not options.kind(subject)
  if plain and subject.runs then return require("planecut.pictures.plot").write(path, subject, given) end
  return (plain and pictures.sheet or pictures.picture)(subject, given):write(path)
end

---A cloud with the fields `label` and `colour`, which CloudCompare and MeshLab show.
---@param cloud planecut.Cloud
---@param labels planecut.Labels
---@return planecut.Cloud
function pictures.coloured(cloud, labels)
  options.expect(options.kind(cloud) == "Cloud", "coloured", 1, "cloud", cloud)
  local labelled = cloud:with("label", labels)
  return #cloud > 0 and labelled:with("colour", core.paint(labels):pack("u8"), { type = "u8" }) or labelled
end

return pictures
