---@meta

---An image of the same size, a number, or a list with a number for each channel.
---@alias planecut.Operand planecut.Image|number|number[]

---Most have two defaults: for an image with a scale, and for one without.
---@class planecut.MeanshiftOptions
---@field bandwidth? number in units of the scale, or of the channels; by default 3 times the scale, or the measured one
---@field radius? integer pixels: 2; 7
---@field checkered? boolean the window holds every other pixel: true; false
---@field iterations? integer 1; 5
---@field join? number the share of the bandwidth within which modes are one: 0.44; 0.5
---@field min_size? integer pixels: 4; 20
---@field tile? integer the side of the squares that bound superpixels, or 0 for none: 16; 0

---A field's name, "x", "y" or "z"; or a list of them.
---@alias planecut.Fields string|string[]

---@class planecut.CloudMeanshiftOptions
---@field fields? planecut.Fields default "normal"
---@field bandwidth? number in the fields' unit; by default 3 times their measured scale
---@field neighbours? integer in a window; default 16
---@field iterations? integer default 2
---@field join? number the share of the bandwidth within which modes are one; default 1
---@field min_size? integer points; default 8
---@field max_size? integer points; by default no bound
---@field signed? boolean tells opposite normals apart

---@class planecut.MetricOptions
---@field fields? planecut.Fields of a cloud; by default the coordinates and the normal
---@field lambda? number of a cloud: the weight of normals; by default 4 times its rms radius
---@field signed? boolean of a cloud: tells opposite normals apart
---@field drop_edges? boolean of an image with a scale: leaves out pixels where it jumps; default true

---@class planecut.RestartOptions: planecut.MetricOptions
---@field offset? number of a cloud: the weight of the distance from a cluster's plane; default 2, or 0 if `lambda` is 0
---@field restarts? integer default 10, or 20 in a sweep
---@field iterations? integer default 100
---@field start? "spread"|"random" default "spread"
---@field seed? integer default 1

---On an image with a scale, the default is one restart of 10 iterations.
---@class planecut.KmeansOptions: planecut.RestartOptions
---@field k integer
---@field compactness? number of an image: what a superpixel's side counts as; default 6 with a scale, or else 0

---@class planecut.ScoreOptions: planecut.MetricOptions
---@field sigma? number not for `nic`: CEF's kernel width; by default a tenth of the features' rms radius
---@field pairs? number to sample; by default all up to 10000 items, then 4 million
---@field seed? integer default 1

---@class planecut.SweepOptions: planecut.RestartOptions, planecut.ScoreOptions
---@field k_max? integer default 15
---@field rule? "price"|"valley" default "price"
---@field progress? fun(k: integer, k_max: integer): boolean? returns false to cancel

---@class planecut.PointAffinityOptions: planecut.MetricOptions
---@field neighbours? integer default 12
---@field sigma? number the kernel's width

---What images and clouds both have.
---@class planecut.Features
local Features = {}

---Clusters by k-means.
---@param options planecut.KmeansOptions
---@return planecut.Labels labels ranked by size
---@return number cost
function Features:kmeans(options) end

---Runs k-means for each K up to `k_max`, and chooses one.
---@param options? planecut.SweepOptions
---@return planecut.Sweep
function Features:sweep(options) end

---The NIC score of a clustering. Lower is better.
---@param labels planecut.Labels
---@param options? planecut.ScoreOptions
---@return number
function Features:nic(labels, options) end

---The CEF score of a clustering. Lower is better.
---@param labels planecut.Labels
---@param options? planecut.ScoreOptions
---@return number
function Features:cef(labels, options) end

---@class planecut.Cloud: planecut.Features
local Cloud = {}

---Fields as the channels of an image, on the cloud's grid or in one row.
---@param fields planecut.Fields
---@param options? { origin?: number|number[] } subtracted first
---@return planecut.Image
function Cloud:channels(fields, options) end

---Superpixels by mean shift among neighbours.
---@param options? planecut.CloudMeanshiftOptions
---@return planecut.Labels
function Cloud:meanshift(options) end

---A graph that joins each point to its nearest, weighted by their features.
---@param options? planecut.PointAffinityOptions
---@return planecut.Graph
function Cloud:affinity(options) end

---@class planecut.Image: planecut.Features
---@operator add(planecut.Operand): planecut.Image
---@operator sub(planecut.Operand): planecut.Image
---@operator mul(planecut.Operand): planecut.Image
---@operator div(planecut.Operand): planecut.Image
---@operator pow(planecut.Operand): planecut.Image
---@operator unm: planecut.Image
local Image = {}

---1 where every channel is greater.
---@param operand planecut.Operand
---@return planecut.Labels
function Image:above(operand) end

---1 where every channel is less.
---@param operand planecut.Operand
---@return planecut.Labels
function Image:below(operand) end

---The magnitudes.
---@return planecut.Image
function Image:abs() end

---The sum of the channels.
---@return planecut.Image
function Image:sum() end

---The image with "no data" where the labels are 0.
---@param labels planecut.Labels
---@param options? { invert?: boolean }
---@return planecut.Image
function Image:mask(labels, options) end

---A range image's normal and the saliencies stick, plate and ball, as six channels.
---@param options? { radius?: integer } of a voter's fit, in pixels
---@return planecut.Image
function Image:vote(options) end

---This image's channels, and then those of the others.
---@param other planecut.Image
---@param ... planecut.Image
---@return planecut.Image
function Image:stack(other, ...) end

---These channels, in this order.
---@param channel integer from 1
---@param ... integer
---@return planecut.Image
function Image:pick(channel, ...) end

---Each pixel's noise, in one channel for all or in one for each.
---@return planecut.Image?
function Image:scale() end

---The same values with another scale, or with none.
---@param scale planecut.Operand|"measured"|nil
---@return planecut.Image
function Image:with_scale(scale) end

---Red, green and blue as CIE L*u*v*.
---@return planecut.Image
function Image:luv() end

---Superpixels by mean shift.
---@param options? planecut.MeanshiftOptions
---@return planecut.Labels
function Image:meanshift(options) end
