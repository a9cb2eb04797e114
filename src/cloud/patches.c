// Small flat patches, the superpixels of a cloud. Each grows from a seed over linked points that
// face its way and lie on its plane. The flattest points are the first seeds.
#include "cloud/stages.h"

static const float MAX_SIGMAS = 3.5F;              // from the seed's plane
static const float FLAT_SEED = 1.3F, ANY_SEED = 6; // a seed's roughness over its noise's variance
static const int MIN_POINTS = 8;
static const int32_t SPENT = -1; // labels a patch that stayed too small: free to join, but no seeds

typedef struct {
  const pc_survey *survey;
  float *normal[3];
  float min_cosine;
  int size;
  int32_t *labels;
  int *members;
} grower;

static pc_vec3 normal_of(const grower *g, int i) {
  return (pc_vec3){g->normal[0][i], g->normal[1][i], g->normal[2][i]};
}

static int grow(const grower *g, int seed, int label) {
  const pc_tree *tree = &g->survey->tree;
  const pc_local_fits *fits = &g->survey->fits;
  pc_vec3 normal = normal_of(g, seed), at = {tree->x[seed], tree->y[seed], tree->z[seed]};
  float offset = fits->offset[seed] * pc_dot3(normal, (pc_vec3){fits->x[seed], fits->y[seed], fits->z[seed]});
  pc_planef plane = {normal.x, normal.y, normal.z, offset - pc_dot3(normal, at)};
  int count = 0;
  g->labels[g->members[count++] = seed] = label;
  for (int head = 0; head < count; head++) {
    pc_linked near = pc_linked_labels(g->survey, g->labels, g->members[head]);
    unsigned vacant = 0;
    for (int k = 0; k < PC_LINKS; k++) vacant |= (unsigned)(near.of[k] <= 0) << k;
    while (vacant) {
      int i = g->survey->links[(size_t)g->members[head] * PC_LINKS + pc_take_bit(&vacant)];
      if (fabsf(pc_dot3(normal, normal_of(g, i))) < g->min_cosine ||
          !(fabsf(pc_residual(plane, g->survey->sites, i)) < MAX_SIGMAS))
        continue;
      g->labels[g->members[count++] = i] = label;
      if (count == g->size) return count;
    }
  }
  return count;
}

pc_labels *pc_patches(pc_context *ctx, const pc_cloud *cloud, const pc_patch_options *options) {
  grower g = {.survey = pc_survey_of(ctx, cloud),
              .min_cosine = (float)cos(pc_radians(options->angle)),
              .size = options->size};
  if (!g.survey || !pc_normals_in_order(ctx, cloud, &g.survey->tree, g.normal)) return NULL;
  int count = g.survey->tree.count, top = 0;
  g.labels = PC_ZEROED(ctx, int32_t, count), g.members = PC_SCRATCH(ctx, int, count);
  for (int pass = 0; pass < 2 && pc_proceed(ctx); pass++)
    for (int seed = 0; seed < count; seed++) {
      if (g.labels[seed] || g.survey->fits.roughness[seed] * pc_squaref(g.survey->sites.w[seed]) >
                                (pass ? ANY_SEED : FLAT_SEED))
        continue;
      int size = grow(&g, seed, top + 1);
      bool kept = size >= pc_mini(MIN_POINTS, options->size);
      top += kept;
      for (int k = 0; !kept && k < size; k++) g.labels[g.members[k]] = SPENT;
    }
  return ctx->failed ? NULL : pc_in_cloud_order(ctx, cloud, &g.survey->tree, g.labels, top);
}
