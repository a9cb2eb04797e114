---@meta

---@alias planecut.Solver "auto"|"dense"|"banded"|"arpack"

---@class planecut.Edge
---@field [1] integer a node
---@field [2] integer the other node
---@field [3] number the weight
---@field border? integer in a graph of regions, the length of their border
---@field hidden? number for a bridge, how far apart its regions are
---@field evidence? planecut.Clues nil for regions that are plainly two surfaces

---Nodes that a merge has joined so far. Only in a graph of regions do they have a plane.
---@class planecut.Set: planecut.Surface
---@field members integer[]
---@field size? number
---@field features? number[]

---@class planecut.Link
---@field weight number of all edges between two sets
---@field cost number what the method makes of them
---@field border? integer
---@field hidden? number
---@field evidence? planecut.Clues

---@alias planecut.GraphField "weight"|"moments"|"borders"|"features"

---Without either limit, a graph of regions is cut into planes, and any other as with `threshold = 0.1`.
---@class planecut.NcutOptions
---@field segments? integer cut until there are this many
---@field threshold? number the highest Ncut value at which to cut
---@field solver? planecut.Solver default "auto"

---@class planecut.MergeOptions
---@field method? "best"|"transitive"|"warp" default "best"
---@field tolerance? number for "best" and "warp", the cost under which a pair is joined; default 1
---@field cost? fun(a: planecut.Set, b: planecut.Set, link: planecut.Link): number in place of the method's
---@field flatness? number for "warp": the rms that a plane may have, in place of the model
---@field angle? number for "transitive", in degrees; default 10
---@field distance? number for "transitive"; default 0.03

---@class planecut.GraphLibrary
local graph = {}

---A graph from its edges.
---@param nodes integer how many
---@param edges planecut.Bulk each { node, node, weight }, with nodes from 1
---@param options? planecut.BulkOptions default type "f64"
---@return planecut.Graph
function graph.new(nodes, edges, options) end

---An immutable weighted graph. Its length counts the nodes, and its stages give each node a label.
---@class planecut.Graph: userdata
---@operator len: integer
local Graph = {}

---In a graph of regions, one region's plane.
---@param index integer
---@return planecut.Node
function Graph:node(index) end

---Every edge, once.
---@return planecut.Edge[]
function Graph:edges() end

---Every edge as a packed node, node and weight.
---@param type? planecut.Type default "f64"
---@return string
function Graph:pack(type) end

---Recursive two-way normalized cuts.
---@param options? planecut.NcutOptions
---@return planecut.Labels
function Graph:ncut(options) end

---Joins neighbours, the cheapest pair first.
---@param options? planecut.MergeOptions
---@return planecut.Labels
function Graph:merge(options) end

---Spectral clustering into k groups.
---@param options { k: integer, solver?: planecut.Solver }
---@return planecut.Labels
function Graph:spectral(options) end

---The connected components, leaving out weak edges.
---@param options? { min_weight?: number } default 0
---@return planecut.Labels
function Graph:components(options) end

---The graph in which node n has become part of node `map:get(n)`, or is gone if that is 0.
---@param map planecut.Labels
---@return planecut.Graph
function Graph:contract(map) end

---In a graph of regions, the labels that its nodes stand for.
---@return planecut.Labels
function Graph:labels() end

---In a graph of regions, which of them are planes.
---@param options? planecut.CurvedOptions
---@return planecut.Labels planes n for a node n that is one, and 0 for the others
---@return number[] confidence
function Graph:classify(options) end

---In a graph of regions, each node's clues to whether it is a plane.
---@return planecut.Clues[]
function Graph:evidence() end

---The numbers that the graph holds for each edge or each node.
---@param name planecut.GraphField
---@return number[]|number[][]
function Graph:field(name) end

---This graph with other such numbers.
---@param name planecut.GraphField
---@param data planecut.Bulk
---@return planecut.Graph
function Graph:with(name, data) end
