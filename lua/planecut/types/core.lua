---@meta
-- The C module, which the Lua layer builds on. Its definitions are in src/bind.

---@alias planecut.Type "i8"|"u8"|"i16"|"u16"|"i32"|"u32"|"i64"|"u64"|"f32"|"f64"

---A packed string, a list of numbers, or a list of equally long rows of them.
---@alias planecut.Bulk string|number[]|number[][]|planecut.Image

---@class planecut.BulkOptions
---@field type? planecut.Type of a packed string's numbers

---@class planecut.SensorOptions
---@field sigma? planecut.Vector the constant, linear and quadratic terms of depth's standard deviation
---@field blur? integer pixels over which noise is correlated
---@field step? number to which inverse depth is rounded
---@field warp? number a smooth error, as a share of depth
---@field waviness? planecut.Vector like sigma, of an error that varies smoothly with direction
---@field narrowest_wave? number degrees
---@field widest_wave? number degrees
---@field ripple? number the height of a sine in inverse depth
---@field ripple_period? number
---@field holes? number a share of the pixels
---@field strays? number a share of the pixels
---@field seed? integer default 1

---@class planecut.Core
---@field instruction_set string that the loaded kernels were built for
---@field image planecut.ImageLibrary
---@field cloud planecut.CloudLibrary
---@field labels planecut.LabelsLibrary
---@field graph planecut.GraphLibrary
---@field Image table the metatable of images, which holds their methods
---@field Cloud table that of clouds
---@field Labels table that of labels
---@field Graph table that of graphs
local core = {}

---Reads or sets the number of threads for this Lua state.
---@param count? integer
---@return integer
function core.threads(count) end

---Seconds on a monotonic clock.
---@return number
function core.clock() end

---A file's text as UTF-8.
---@param path string
---@param max_bytes integer
---@return string? text
---@return string? message
function core.read_text(path, max_bytes) end

---The numbers of one array in an .npz file.
---@param path string
---@param name? string
---@return number[]? values
---@return string? message
function core.read_array(path, name) end

---Writes a file atomically.
---@param path string
---@param text string
---@return true? written
---@return string? message
function core.write_text(path, text) end

---Whether standard error is a terminal.
---@return boolean
function core.errors_reach_a_terminal() end

---The restarts of each K, still without `median` and `difference`.
---@param data planecut.Cloud|planecut.Image
---@param options? planecut.SweepOptions
---@return planecut.Run[] runs
---@return { cancelled: boolean, rule: string, of_points: boolean, channels: integer } about
function core.sweep(data, options) end

---Casts an image's rays at packed shapes, and adds a sensor's noise.
---@param rays planecut.Image
---@param shapes planecut.Bulk
---@param sensor? planecut.SensorOptions
---@return planecut.Image depth
---@return planecut.Labels faces
function core.simulate(rays, shapes, sensor) end

---An image's values as colours.
---@param image planecut.Image
---@param range? number[] the values at the two ends of the scale
---@return planecut.Image
---@return number[]? range for one channel
function core.show(image, range) end

---A range image's surfaces under a light.
---@param depth planecut.Image
---@return planecut.Image
function core.shade(depth) end

---A colour for each label.
---@param labels planecut.Labels
---@return planecut.Image
function core.paint(labels) end

---For each pixel, the index of the point seen there, or 0.
---@param cloud planecut.Cloud whose x and y are in pixels
---@param width integer
---@param height integer
---@param point_size integer
---@return planecut.Labels
function core.splat(cloud, width, height, point_size) end

---For each pixel, the index of the triangle seen there, or 0. Those that face away are left out.
---@param vertices planecut.Cloud whose x and y are in pixels
---@param corners planecut.Labels three vertices for each triangle
---@param width integer
---@param height integer
---@return planecut.Labels
function core.fill(vertices, corners, width, height) end

---A picture in which each pixel has the colour of its point.
---@param colours planecut.Image one for each point
---@param indices planecut.Labels from `splat`
---@return planecut.Image
function core.gather(colours, indices) end

---By label: the index of a pixel far from its border, or 0.
---@param labels planecut.Labels
---@return integer[]
function core.anchors(labels) end

---Draws layers on a blank picture.
---@param width integer
---@param height integer
---@param layers table[] each { picture, left, top, width, height }, { text, left, top, scale } or { labels, style }
---@return planecut.Image
function core.compose(width, height, layers) end
