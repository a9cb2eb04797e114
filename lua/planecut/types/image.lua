---@meta

---@class planecut.DepthOptions
---@field camera? string|planecut.Camera a file, a preset's name or intrinsics
---@field depth_scale? number units a metre
---@field min_depth? number metres
---@field max_depth? number metres
---@field radial? boolean depth is the length of the ray, not z

---@class planecut.GridOptions: planecut.BulkOptions
---@field width? integer
---@field height? integer

---@class planecut.NewImageOptions: planecut.GridOptions, planecut.DepthOptions
---@field channels? integer default 1

---@class planecut.PointImageOptions: planecut.GridOptions
---@field viewpoint? planecut.Vector the sensor's place; by default the origin

---@class planecut.ReduceOptions: planecut.SizeOptions
---@field step? integer pixels along a cell's side; by default from `min_size`

---@class planecut.EriOptions
---@field method? "plane"|"paper" default "plane"
---@field radius? integer pixels; default 1

---@class planecut.GrowOptions: planecut.SizeOptions
---@field radius? integer pixels; default 2
---@field angle? number degrees; default 25
---@field distance? number from the region's plane; default 0.02
---@field gap? number from a neighbour; default 0.1

---@class planecut.PixelAffinityOptions
---@field radius? number pixels; default 2
---@field sigma_f? number the scale for channels; default 100
---@field sigma_x? number the scale for distance in pixels; default 16

---@class planecut.ImageLibrary
local image = {}

---Reads a range image. The camera must have been through `camera.resolve`.
---@param path string
---@param options? table
---@return planecut.Image? image
---@return string? message
function image.read(path, options) end

---An image of any values or, with a resolved camera, a range image.
---@param data planecut.Bulk
---@param options? table
---@return planecut.Image
function image.new(data, options) end

---A range image from x, y and z for each pixel.
---@param data planecut.Bulk
---@param options? planecut.PointImageOptions
---@return planecut.Image
function image.from_points(data, options) end

---An immutable grid of numbers. A range image also has a ray for each pixel.
---@class planecut.Image: userdata
---@operator len: integer
local Image = {}

---The image's shape.
---@return integer width
---@return integer height
---@return integer channels
function Image:size() end

---Whether the pixels are depths along known rays.
---@return boolean
function Image:is_range() end

---A pixel's channels.
---@param index integer from 1; the column, if `row` is given
---@param row? integer
---@return number ...
function Image:get(index, row) end

---A pixel's point in space.
---@param index integer from 1; the column, if `row` is given
---@param row? integer
---@return number x
---@return number y
---@return number z
function Image:point(index, row) end

---Every pixel, row by row: a number, or a list of its channels.
---@return number[]|number[][]
function Image:values() end

---Every pixel as a packed string, with the channels interleaved.
---@param type? planecut.Type default "f32"
---@return string
function Image:pack(type) end

---An image with this one's shape and rays, and other values.
---@param data planecut.Bulk
---@param options? planecut.BulkOptions default type "f32"
---@return planecut.Image
function Image:with(data, options) end

---A range image as an organized cloud.
---@return planecut.Cloud
function Image:cloud() end

---Writes the format that the extension names.
---@param path string
---@param options? { depth_scale?: number }
---@return true? written
---@return string? message
function Image:write(path, options) end

---A smaller range image, whose pixels are square cells of this one.
---@param options? planecut.ReduceOptions
---@return planecut.Image
function Image:reduce(options) end

---The noise of depth: as it was set, or else as measured.
---@return planecut.Noise
function Image:noise() end

---This image with a known noise or, for nil, with none, so that stages measure it.
---@param noise? { sigma?: number, depth?: number, curve?: planecut.Vector, correlation?: number }
---@return planecut.Image
function Image:with_noise(noise) end

---The pixels along a side of each cell; 1 unless the image is reduced.
---@return integer
function Image:step() end

---This image as cells of so many pixels a side.
---@param step integer
---@return planecut.Image
function Image:with_step(step) end

---A pixel's point is the viewpoint plus its depth times its ray.
---@return planecut.Image rays in three channels
---@return planecut.Vector viewpoint
function Image:rays() end

---The same depths along other rays.
---@param rays planecut.Image
---@param options? { viewpoint?: planecut.Vector }
---@return planecut.Image
function Image:with_rays(rays, options) end

---Depth after a median filter.
---@return planecut.Image
function Image:median() end

---The unit normal at each pixel, as three channels.
---@param options? { radius?: integer } default 1
---@return planecut.Image
function Image:normals(options) end

---The enhanced range image, in which a plane has one colour.
---@param options? planecut.EriOptions
---@return planecut.Image
function Image:eri(options) end

---The graph of regions that touch. Node i stands for label i.
---@param labels planecut.Labels
---@param options? planecut.GraphOptions
---@return planecut.Graph
function Image:graph(labels, options) end

---Moves pixels to the planes that fit them. Labels of cells are carried to this image's pixels.
---@param labels planecut.Labels|planecut.Graph
---@param options? planecut.SizeOptions
---@return planecut.Labels
function Image:refine(labels, options) end

---Gives each pixel the label of the nearby plane that fits it best.
---@param labels planecut.Labels|planecut.Graph of the cells
---@param cells planecut.Image
---@param options? planecut.CarryOptions
---@return planecut.Labels labels ranked by size
---@return planecut.Labels carried what each of the cells' labels has become
function Image:carry(labels, cells, options) end

---Joins the pieces into which the things that stand on a plane divide it.
---@param labels planecut.Labels
---@return planecut.Labels
function Image:bridge(labels) end

---Gives label 0 to the regions that are facets of a curved surface.
---@param labels planecut.Labels
---@param options? planecut.CurvedOptions
---@return planecut.Labels
function Image:drop_curved(labels, options) end

---The plane of each label.
---@param labels planecut.Labels
---@return planecut.Surface[]
function Image:fit(labels) end

---Planar regions by USF region growing.
---@param options? planecut.GrowOptions
---@return planecut.Labels
function Image:grow(options) end

---A graph with a node for each pixel, weighted by likeness and nearness.
---@param options? planecut.PixelAffinityOptions
---@return planecut.Graph
function Image:affinity(options) end
