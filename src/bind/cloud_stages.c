// The stages that find a cloud's neighbours, normals and planes.
#include "bind/bind.h"

#include "cloud/planes.h"
#include "cloud/stages.h"

static int cloud_reduce(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  int min_size = PC_MIN_REGION;
  READ_OPTIONS(L, 2, INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  pc_labels *owners = pc_labels_of(ctx, cloud);
  push_object(ctx, pc_reduce_cloud(ctx, cloud, min_size, owners), CLOUD);
  return 1 + push_object(ctx, owners, LABELS);
}

static int cloud_noise(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 1);
  double sigma = pc_typical_noise(ctx, cloud);
  check_call(ctx);
  lua_createtable(L, 0, 1);
  set_number(L, "sigma", sigma);
  return 1;
}

static int cloud_vote(lua_State *L) {
  static const char *const methods[] = {"plane", "ball", "stick", "fit", NULL};
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_vote_options o = {.max_scatter = -1};
  int method = PC_VOTE_PLANE;
  READ_OPTIONS(L, 2, CHOICE_OPTION("method", &method, methods), POSITIVE_OPTION("sigma", &o.sigma),
               INTEGER_OPTION("neighbours", &o.neighbours, 3, PC_MAX_NEIGHBOURS / 4.0),
               NUMBER_OPTION("max_scatter", &o.max_scatter, 0, 1));
  o.method = method;
  bool by_radius = method == PC_VOTE_BALL || method == PC_VOTE_STICK;
  luaL_argcheck(L, by_radius ? !o.neighbours : o.sigma == 0, 2,
                "'sigma' is for the methods 'ball' and 'stick', and 'neighbours' for 'plane' and 'fit'");
  luaL_argcheck(L, method == PC_VOTE_PLANE || o.max_scatter < 0, 2,
                "'max_scatter' is for the method 'plane'");
  if (o.max_scatter < 0) o.max_scatter = 1;
  return push_object(ctx, pc_vote(ctx, cloud, &o), CLOUD);
}

static int cloud_sample(lua_State *L) {
  static const char *const methods[] = {"density", "voxel", "random", NULL};
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_sample_options o = {.seed = -1};
  int method = PC_BY_DENSITY;
  READ_OPTIONS(L, 2, INTEGER_OPTION("count", &o.count, 1, INT_MAX), POSITIVE_OPTION("spacing", &o.spacing),
               CHOICE_OPTION("method", &method, methods), INTEGER_OPTION("seed", &o.seed, 0, INT_MAX));
  luaL_argcheck(L, (o.count > 0) != (o.spacing > 0), 2, "one of the options 'count' and 'spacing' is needed");
  luaL_argcheck(L, method != PC_BY_VOXEL || o.count || o.seed < 0, 2,
                "voxels of a given 'spacing' need no 'seed'");
  if (o.seed < 0) o.seed = 1;
  o.method = method;
  return push_object(ctx, pc_sample(ctx, cloud, &o), CLOUD);
}

static int cloud_drop_strays(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  int neighbours = 16;
  double factor = 1.8;
  READ_OPTIONS(L, 2, INTEGER_OPTION("neighbours", &neighbours, 2, PC_MAX_NEIGHBOURS),
               POSITIVE_OPTION("factor", &factor));
  return push_object(ctx, pc_drop_strays(ctx, cloud, neighbours, factor), CLOUD);
}

static void push_list(lua_State *L, const void *values, pc_type type, size_t first, int count, int query) {
  pc_column column = pc_column_from(pc_dense(values, type), first);
  push_table(L, &column, 1, count);
  lua_rawseti(L, -2, query + 1);
}

static int push_within(lua_State *L, pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries,
                       double radius) {
  size_t *first;
  int *counts, *indices;
  pc_within(ctx, cloud, queries, radius, &first, &counts, &indices);
  check_call(ctx);
  lua_createtable(L, queries->count, 0);
  for (int q = 0; q < queries->count; q++)
    push_list(L, indices, PC_I32, counts[q] ? first[q] : 0, counts[q], q);
  return 1;
}

static int push_nearest(lua_State *L, pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries,
                        int k) {
  pc_neighbour_lists lists;
  pc_nearest(ctx, cloud, queries, k, &lists);
  check_call(ctx);
  for (int pass = 0; pass < 2; pass++) {
    lua_createtable(L, queries->count, 0);
    for (int q = 0; q < queries->count; q++) {
      int count = 0;
      while (count < k && lists.indices[(size_t)q * k + count]) count++;
      push_list(L, pass ? (void *)lists.distances : lists.indices, pass ? PC_F64 : PC_I32, (size_t)q * k,
                count, q);
    }
  }
  return 2;
}

static int cloud_neighbours(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  int count = 0, of = 0;
  double radius = 0;
  READ_OPTIONS(L, 2, INTEGER_OPTION("count", &count, 1, PC_MAX_NEIGHBOURS),
               POSITIVE_OPTION("radius", &radius), VALUE_OPTION("of", &of));
  const pc_cloud *queries = of ? option_object(L, 2, "of", of, CLOUD) : cloud;
  luaL_argcheck(L, (count > 0) != (radius > 0), 2, "one of the options 'count' and 'radius' is needed");
  return count ? push_nearest(L, ctx, cloud, queries, count) : push_within(L, ctx, cloud, queries, radius);
}

// Undoes cloud:select(selection) for labels.
int carry_from_selection(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_labels *labels = check_object(L, 2, LABELS), *selection = check_labels_for(L, 3, cloud);
  pc_context *ctx = begin_call(L, 4);
  read_options(L, 4, &(option){0});
  int selected = 0;
  for (int i = 0; i < cloud->count; i++) selected += selection->data[i] != 0;
  if (selected != labels->count)
    option_error(L, 2, "there are %d labels for %d selected points", labels->count, selected);
  pc_labels *out = pc_labels_of(ctx, cloud);
  check_call(ctx);
  out->top = labels->top;
  for (int i = 0, next = 0; i < cloud->count; i++)
    out->data[i] = selection->data[i] ? labels->data[next++] : 0;
  return push_object(ctx, out, LABELS);
}

static int cloud_project(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  read_options(L, 2, &(option){0});
  pc_labels *pixels = NULL;
  const pc_image *image = pc_project(ctx, cloud, &pixels);
  check_call(ctx);
  if (image) return push_object(ctx, image, IMAGE) + push_object(ctx, pixels, LABELS);
  luaL_pushfail(L);
  lua_pushliteral(L, "the cloud is not one view of a depth camera at its viewpoint or the origin");
  return 2;
}

static int cloud_normals(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  read_options(L, 2, &(option){0});
  return push_object(ctx, pc_cloud_normals(ctx, cloud), CLOUD);
}

static int cloud_patches(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  int size = 64;
  double angle = 20;
  READ_OPTIONS(L, 2, INTEGER_OPTION("size", &size, 3, INT_MAX), NUMBER_OPTION("angle", &angle, 0, 89));
  return push_object(ctx, pc_patches(ctx, cloud, size, angle), LABELS);
}

const luaL_Reg CLOUD_STAGES[] = {
    {"reduce", cloud_reduce},
    {"noise", cloud_noise},
    {"vote", cloud_vote},
    {"sample", cloud_sample},
    {"drop_strays", cloud_drop_strays},
    {"neighbours", cloud_neighbours},
    {"project", cloud_project},
    {"normals", cloud_normals},
    {"patches", cloud_patches},
    {0},
};
