// What the bindings share. Each one checks its arguments, calls down, and pushes the result.
#pragma once

#include "base/cloud.h"
#include "regions/graph.h"

#include <lauxlib.h>
#include <limits.h>
#include <lua.h>

#define IMAGE "planecut.Image"
#define LABELS "planecut.Labels"
#define GRAPH "planecut.Graph"
#define CLOUD "planecut.Cloud"

// call.c. Every function of the module has the Lua state's share of it as upvalue 1.
void push_module_state(lua_State *L);
pc_threads *module_threads(lua_State *L);

// Fixes the number of arguments and opens a context, which closes however the function ends.
pc_context *begin_call(lua_State *L, int arguments);

// Raises the context's error, if it has one.
void check_call(pc_context *ctx);

// Pushes an object that the call has made, or raises the context's error. Returns 1.
int push_object(pc_context *ctx, const void *object, const char *type);

// Pushes nil and the context's error for a file. Returns 2.
int push_file_error(pc_context *ctx, const char *path);
int push_written(pc_context *ctx, const char *path);

static inline const void *check_object(lua_State *L, int index, const char *type) {
  return *(void **)luaL_checkudata(L, index, type);
}

// options.c
typedef enum { NUMBER, INTEGER, BOOLEAN, CHOICE, STRING, VECTOR, VALUE } option_kind;

typedef struct {
  const char *name;
  option_kind kind;
  void *target; // double, int, bool, int, const char *, double[3], or the int index of a copy on the stack
  double low, high;
  const char *const *choices;
} option;

#define NUMBER_OPTION(name, target, low, high)                                                               \
  { name, NUMBER, (double *){target}, low, high, NULL }
#define POSITIVE_OPTION(name, target) NUMBER_OPTION(name, target, 1e-300, 1e300)
#define INTEGER_OPTION(name, target, low, high)                                                              \
  { name, INTEGER, (int *){target}, low, high, NULL }
#define BOOLEAN_OPTION(name, target)                                                                         \
  { name, BOOLEAN, (bool *){target}, 0, 0, NULL }
#define CHOICE_OPTION(name, target, choices)                                                                 \
  { name, CHOICE, (int *){target}, 0, 0, choices }
#define STRING_OPTION(name, target)                                                                          \
  { name, STRING, (const char **){target}, 0, 0, NULL }
#define VECTOR_OPTION(name, target)                                                                          \
  { name, VECTOR, (double *){target}, -1e150, 1e150, NULL }
#define BOUND_OPTION(name, target)                                                                           \
  { name, VECTOR, (double *){target}, -INFINITY, INFINITY, NULL }
#define VALUE_OPTION(name, target)                                                                           \
  { name, VALUE, (int *){target}, 0, 0, NULL }

// Reads an optional table into the targets, which hold the defaults.
void read_options(lua_State *L, int index, const option *options);
#define READ_OPTIONS(L, index, ...) read_options(L, index, (const option[]){__VA_ARGS__, {0}})

int option_error(lua_State *L, int index, const char *format, ...);
const void *option_object(lua_State *L, int index, const char *name, int value, const char *type);
bool to_vector(lua_State *L, int index, double *vector, int length);
const char *check_path(lua_State *L, int index);

// values.c
typedef struct {
  pc_column column;
  size_t count;
  size_t row_length; // of a table of tables; otherwise 0
  bool whole;        // the type is an integer one, or a table holds only integers
} bulk;

// A packed string of `type` (negative if the caller gave none), a table of numbers, or a table of
// equally long rows of them.
bulk check_bulk(lua_State *L, pc_context *ctx, int index, int type);

// Fills in a side that the other one and the data imply.
void check_shape(lua_State *L, int index, bulk data, int channels, int *width, int *height);

// Item by item, each with one number from every column.
int push_table(lua_State *L, const pc_column *columns, int width, size_t count);
int push_packed(lua_State *L, const pc_column *columns, int width, size_t count, pc_type type);
void push_scalar(lua_State *L, pc_column column, size_t index);

// get(i) or get(column, row), as an index from 0.
int check_position(lua_State *L, int count, int width);

int push_vector(lua_State *L, const double *vector, int length);
int push_grid_size(lua_State *L, int width, int height); // or nil
void set_number(lua_State *L, const char *key, double value);
void set_integer(lua_State *L, const char *key, lua_Integer value);
void set_vector(lua_State *L, const char *key, const double *vector, int length);

// buffers.c: where the numbers lie in a packed string.
typedef struct {
  int type;           // negative if the caller gave none
  int stride, offset; // bytes from one row of an image, or one point, to the next; and before the first
  bool big_endian;
} packing;

#define PACKING_OPTIONS(p)                                                                                   \
  CHOICE_OPTION("type", &(p).type, PC_TYPE_NAMES), INTEGER_OPTION("stride", &(p).stride, 1, INT_MAX),        \
      INTEGER_OPTION("offset", &(p).offset, 0, INT_MAX), BOOLEAN_OPTION("big_endian", &(p).big_endian)

// Argument 1 as check_bulk gives it, without any padding after each `row_length` numbers.
bulk check_raster(lua_State *L, pc_context *ctx, const packing *p, size_t row_length);
int cloud_new(lua_State *L);

// regions.c: the parts that images and clouds have in common.
void push_surface(lua_State *L, const pc_surface *surface, int label);
int carry_from_selection(lua_State *L); // in cloud_stages.c

// region_graph.c
const pc_graph *check_region_graph(lua_State *L, int index);
void load_default_model(lua_State *L);
void read_model(lua_State *L, int index, pc_noise_model noise, pc_model *model); // index 0 for the default
void describe_borders(lua_State *L, pc_context *ctx, const pc_graph *graph); // in the list of edges on top
void weigh_in_lua(lua_State *L, pc_context *ctx, pc_graph *graph, int function);

// One registration table a file.
extern const luaL_Reg IMAGE_FUNCTIONS[], IMAGE_METHODS[], IMAGE_FILES[], IMAGE_STAGES[];
extern const luaL_Reg IMAGE_FEATURES[], IMAGE_MEANSHIFT[], IMAGE_VOTING[], CLOUD_FEATURES[],
    CLOUD_MEANSHIFT[], CLUSTERING[];
extern const luaL_Reg COMMAND_FUNCTIONS[];
extern const luaL_Reg LABELS_FUNCTIONS[], LABELS_METHODS[];
extern const luaL_Reg FILE_FUNCTIONS[], SHAPE_FUNCTIONS[], PICTURE_FUNCTIONS[];
extern const luaL_Reg GRAPH_FUNCTIONS[], GRAPH_METHODS[], REGION_GRAPH_METHODS[], REGION_STAGES[];
extern const luaL_Reg CLOUD_FUNCTIONS[], CLOUD_METHODS[], CLOUD_FILES[], CLOUD_FIELDS[], CLOUD_STAGES[],
    CLOUD_CLUSTERS[];

int reduce_channels(lua_State *L); // image:reduce of a plain image
bulk image_bulk(pc_context *ctx, const pc_image *image);
int sweep_runs(lua_State *L);
int simulate(lua_State *L);
const pc_labels *check_labels_for(lua_State *L, int index, const pc_cloud *cloud);
pc_labels check_labels_on(lua_State *L, const pc_image *image); // argument 2
const pc_image *check_range_image(lua_State *L, int index);
