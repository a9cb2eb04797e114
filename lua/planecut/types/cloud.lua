---@meta

---@class planecut.NewCloudOptions: planecut.BulkOptions
---@field width? integer of a row, which makes the cloud organized
---@field viewpoint? planecut.Vector the sensor's place

---@class planecut.Field
---@field name string
---@field type planecut.Type
---@field width integer numbers for each point

---A box along the axes. Bounds may be infinite, as they are by default.
---@class planecut.Box
---@field min? planecut.Vector
---@field max? planecut.Vector

---@class planecut.VoteOptions
---@field method? "plane"|"ball"|"stick"|"fit" default "plane"
---@field sigma? number for "ball" and "stick", the kernel's width; by default from the spacing
---@field neighbours? integer for "plane" and "fit": points in a fit; by default 32 cells
---@field max_scatter? number for "plane", from 0 to 1: rougher points get no normal; default 1

---Exactly one of `count` and `spacing` is needed.
---@class planecut.SampleOptions
---@field count? integer
---@field spacing? number
---@field method? "density"|"voxel"|"random" default "density"
---@field seed? integer default 1

---Exactly one of `count` and `radius` is needed.
---@class planecut.NeighbourOptions
---@field count? integer
---@field radius? number
---@field of? planecut.Cloud the queries; by default the cloud itself

---@class planecut.CloudLibrary
local cloud = {}

---A cloud from x, y and z for each point.
---@param data planecut.Bulk
---@param options? planecut.NewCloudOptions
---@return planecut.Cloud
function cloud.new(data, options) end

---Reads a cloud from a file.
---@param path string
---@param options? planecut.CloudHints
---@return planecut.Cloud? cloud
---@return string? message
function cloud.read(path, options) end

---The points of several clouds in one.
---@param clouds planecut.Cloud[]
---@return planecut.Cloud
function cloud.concatenate(clouds) end

---Immutable points with named fields.
---@class planecut.Cloud: userdata
---@operator len: integer
local Cloud = {}

---An organized cloud's shape, or nil.
---@return integer? width
---@return integer? height
function Cloud:size() end

---The corners of the box around the valid points, or nil if there are none.
---@return planecut.Vector? min
---@return planecut.Vector? max
function Cloud:bounds() end

---The sensor's place, if it is known.
---@return planecut.Vector?
function Cloud:viewpoint() end

---This cloud with another viewpoint, or with none.
---@param viewpoint? planecut.Vector
---@return planecut.Cloud
function Cloud:with_viewpoint(viewpoint) end

---The points with the wanted labels, or those that a mask of booleans or bytes marks.
---@param by planecut.Labels|boolean[]|string
---@param wanted? integer|integer[] by default, every label but 0
---@return planecut.Cloud
function Cloud:select(by, wanted) end

---The valid points in a box.
---@param box? planecut.Box
---@return planecut.Cloud
function Cloud:crop(box) end

---1 for each valid point in a box, and 0 for the others.
---@param box? planecut.Box
---@return planecut.Labels
function Cloud:inside(box) end

---Applies an affine transform.
---@param matrix planecut.Bulk 3x4 or 4x4, row by row
---@return planecut.Cloud
function Cloud:transform(matrix) end

---An organized cloud as a range image, or nil and the reason why it is none.
---@return planecut.Image? image
---@return string? reason
function Cloud:image() end

---Writes the format that the extension names.
---@param path string
---@param options? { encoding?: "binary"|"ascii"|"binary_compressed"|"binary_big_endian", type?: "f32"|"f64" }
---@return true? written
---@return string? message
function Cloud:write(path, options) end

---One point.
---@param index integer from 1; the column, if `row` is given
---@param row? integer
---@return number x
---@return number y
---@return number z
function Cloud:point(index, row) end

---One point's entry in the field `normal`.
---@param index integer from 1; the column, if `row` is given
---@param row? integer
---@return number x
---@return number y
---@return number z
function Cloud:normal(index, row) end

---Every point.
---@return planecut.Vector[]
function Cloud:points() end

---A field's entry for each point: a number, or a list of them.
---@param name string
---@return number[]|number[][]
function Cloud:field(name) end

---The fields other than x, y and z.
---@return planecut.Field[]
function Cloud:fields() end

---A field or, without a name, the points, as a packed string.
---@param name? string
---@param type? planecut.Type by default the field's own, and "f64" for the points
---@return string
function Cloud:pack(name, type) end

---A field of whole numbers as labels.
---@param name? string default "label"
---@return planecut.Labels
function Cloud:labels(name) end

---This cloud with a field added or replaced.
---@param name string
---@param data planecut.Bulk|planecut.Labels
---@param options? planecut.BulkOptions the type is also the field's
---@return planecut.Cloud
function Cloud:with(name, data, options) end

---This cloud less one field.
---@param name string
---@return planecut.Cloud
function Cloud:without(name) end

---This cloud with the fields `label` and `colour`, for a viewer.
---@param labels planecut.Labels
---@return planecut.Cloud
function Cloud:coloured(labels) end

---The cells: points averaged where the cloud is flat, with the fields `sigma` and `weight`.
---@param options? planecut.SizeOptions
---@return planecut.Cloud cells
---@return planecut.Labels owners each point's cell
function Cloud:reduce(options) end

---The median of the field `sigma`, or else of the measured noise.
---@return planecut.Noise
function Cloud:noise() end

---This cloud with the normals of planes through each point's nearest neighbours.
---@return planecut.Cloud
function Cloud:normals() end

---A depth camera's points as a range image again, or nil and the reason why they are none.
---@return planecut.Image? image
---@return planecut.Labels|string pixels each point's pixel
function Cloud:project() end

---This cloud with normals from tensor voting.
---@param options? planecut.VoteOptions
---@return planecut.Cloud
function Cloud:vote(options) end

---A sample of the points.
---@param options planecut.SampleOptions
---@return planecut.Cloud
function Cloud:sample(options) end

---The points that are not unusually far from their neighbours.
---@param options? { neighbours?: integer, factor?: number } defaults 16 and 1.8
---@return planecut.Cloud
function Cloud:drop_strays(options) end

---For each query, its nearest points in order, or those within a radius in any order.
---@param options planecut.NeighbourOptions
---@return integer[][] indices
---@return number[][]? distances only with `count`
function Cloud:neighbours(options) end

---Gives each point the label of its nearest point or plane in a sample or, for a selection, its own label.
---@param labels planecut.Labels|planecut.Graph of the sample
---@param sample planecut.Cloud|planecut.Labels or what was given to `select`
---@param options? planecut.CarryOptions
---@return planecut.Labels labels
---@return planecut.Labels? carried for "plane": what each of the sample's labels has become
function Cloud:carry(labels, sample, options) end

---Small groups of neighbours with like normals: a cloud's superpixels.
---@param options? { size?: integer, angle?: number } defaults 64 points and 20 degrees
---@return planecut.Labels
function Cloud:patches(options) end

---The graph of regions that touch. Node i stands for label i.
---@param labels planecut.Labels
---@param options? planecut.GraphOptions
---@return planecut.Graph
function Cloud:graph(labels, options) end

---Moves points to the planes that fit them. Labels of a reduced cloud are carried to this one.
---@param labels planecut.Labels|planecut.Graph
---@param options? planecut.SizeOptions
---@return planecut.Labels
function Cloud:refine(labels, options) end

---Gives label 0 to the regions that are facets of a curved surface.
---@param labels planecut.Labels
---@param options? planecut.CurvedOptions
---@return planecut.Labels
function Cloud:drop_curved(labels, options) end

---The plane of each label.
---@param labels planecut.Labels
---@return planecut.Surface[]
function Cloud:fit(labels) end
