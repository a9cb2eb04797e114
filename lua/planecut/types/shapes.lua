---@meta
-- The C functions under results: the shapes of planes, and what stands on them.

---@class planecut.Core
local core = {}

---@alias planecut.Data planecut.Image|planecut.Cloud

---x, y, x, y, ... along a plane's own axes.
---@class planecut.Ring
---@field [integer] number
---@field label integer
---@field area number negative for a hole

---The simplified borders of every label, each in its own plane.
---@param source planecut.Data
---@param labels planecut.Labels
---@param charts planecut.Bulk three axes and an origin for each label
---@param tolerance? number
---@return planecut.Ring[]
function core.rings(source, labels, charts, tolerance) end

---@param points number[] x, y, x, y, ...
---@return planecut.Ring hull
---@return planecut.Ring rectangle of least area
function core.hull(points) end

---The 3x3 covariance of a plane's two slopes and its height, or nil if the points lie on a line.
---@param points planecut.Cloud
---@param chart planecut.Bulk
---@param along_rays boolean whether the noise runs along the sensor's rays
---@return planecut.Vector[]?
function core.covariance(points, chart, along_rays) end

---Each point's signed distance from a plane, or NaN.
---@param cloud planecut.Cloud
---@param plane number[] nx, ny, nz and d
---@param packed? boolean as a string of f64, in place of a list
---@return any
function core.heights(cloud, plane, packed) end

---By label, the packed indices of its items.
---@param labels planecut.Labels
---@return string[]
function core.members(labels) end

---@param cloud planecut.Cloud
---@param indices string from `members`
---@return planecut.Cloud
function core.take(cloud, indices) end

---@param source planecut.Data
---@param chart planecut.Bulk
---@param spacing number
---@param min_height? number
---@param max_height? number
---@param window? number[]
---@return planecut.Image grid
---@return number[] window
function core.grid(source, chart, spacing, min_height, max_height, window) end

---For each plane, the place of its group's first.
---@param planes planecut.Plane[]
---@param angle number
---@param gap? number
---@return integer[]
function core.coplanar(planes, angle, gap) end

---For each plane after, its place before, or 0.
---@param before planecut.Plane[]
---@param after planecut.Plane[]
---@param angle number
---@param gap number
---@param scale number the scene's size
---@return integer[]
function core.match(before, after, angle, gap, scale) end

---For each label from 0, seven packed doubles: how many of its points were probed, and their covariance.
---@param source planecut.Data
---@param labels planecut.Labels
---@return string
function core.scatters(source, labels) end

---How the scene lies around each plane, in shares of its points.
---@param source planecut.Data
---@param labels planecut.Labels
---@param planes planecut.Plane[]
---@return { on: number, behind: number, resting: number, bounds: boolean }[]
function core.supports(source, labels, planes) end

---@param depth planecut.Image
---@return planecut.Vector up towards the first row
---@return planecut.Vector ahead the mean of the unit rays
---@return planecut.Vector sensor
function core.view(depth) end

---Euclidean clusters, largest first.
---@param cloud planecut.Cloud
---@param options { gap: number, min_size?: integer }
---@return planecut.Labels
function core.components(cloud, options) end

---@class planecut.Cloud
local Cloud = {}

---Groups the points that chains of steps no longer than `gap` connect, largest group first.
---@param options { gap: number, min_size?: integer }
---@return planecut.Labels
function Cloud:components(options) end

---@param source planecut.Data
---@param labels planecut.Labels
---@param cells planecut.Data the source reduced; a cloud has the field `label`
---@param planes table[] by label
---@param chart planecut.Bulk of the plane that the objects stand on
---@param rms? number that plane's
---@param options table
---@return planecut.Object[]
---@return planecut.Labels
function core.objects(source, labels, cells, planes, chart, rms, options) end

---@param source planecut.Data
---@param labels planecut.Labels of its planes
---@param cells planecut.Data
---@param normals planecut.Data of the cells: three channels, or the field `normal`
---@param graph planecut.Graph of the cells' regions
---@param carried planecut.Labels each region's label in the source
---@param min_size? integer
---@return planecut.Labels labels the planes that are left, and then the other surfaces
---@return planecut.Labels became the new label of each former one
---@return integer plane_count
---@return table<integer, planecut.Curve> rounds by label
function core.surfaces(source, labels, cells, normals, graph, carried, min_size) end
