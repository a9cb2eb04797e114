-- Steps a to f of Hegde, Ye and Anderson, literally, on a frame like their sensor's.
local pc = require "planecut"

local depth, truth = pc.simulate.image(pc.scenes.hallway(), { sensor = "tof" })
local planar = 0.025 -- metres of rms error

local smooth = depth:median() -- not in the paper, but strays spoil its 3x3 normals
local colours = smooth:eri({ method = "paper" }):luv() -- a: eq. 4
local superpixels = colours:meanshift { radius = 7, bandwidth = 11, min_size = 5 }
local graph = smooth:graph(superpixels, { weight = "paper", features = colours, max_rms = planar }) -- b, c: eq. 6
local segments = superpixels:relabel(graph:ncut { segments = 75 }) -- d
local merged = smooth:graph(segments, { max_rms = planar }):merge { method = "transitive", angle = 15, distance = 0.05 }
local labels = segments:relabel(merged):rank { min_size = 40 } -- e, f: eq. 7

local sqi, f1 = pc.metrics.sqi(truth, labels), pc.metrics.hoover(truth, labels).f1
print(("%d superpixels, %d planes, SQI %.2f, F1 %.2f"):format(#graph, #depth:fit(labels), sqi, f1))
