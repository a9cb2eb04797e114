// Thins a cloud to what finding its planes needs, and surveys it once for the stages that follow.
#include "cloud/stages.h"

static const double POINTS_IN_SMALLEST = 150; // that the smallest plane wanted keeps
static const double ALWAYS_KEPT = 150000;     // points

static void keep_survey(pc_context *ctx, pc_survey *s) {
  float **const arrays[] = {&s->tree.x,        &s->tree.y,     &s->tree.z,         &s->fits.x,
                            &s->fits.y,        &s->fits.z,     &s->fits.offset,    &s->fits.roughness,
                            &s->fits.breadth,  &s->fits.reach, &s->sites.x,        &s->sites.y,
                            &s->sites.z,       &s->sites.w,    &s->fits.narrow[0], &s->fits.narrow[1],
                            &s->fits.narrow[2]};
  for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
    *arrays[k] = pc_keep_copy(ctx, *arrays[k], s->tree.count, sizeof(float));
  s->tree.order = pc_keep_copy(ctx, s->tree.order, s->tree.count, sizeof(int));
  s->tree.nodes = pc_keep_copy(ctx, s->tree.nodes, s->tree.node_count, sizeof *s->tree.nodes);
  s->links = pc_keep_copy(ctx, s->links, s->tree.count, PC_LINKS * sizeof(int));
}

// The tree's points in the cloud's order. The tree then indexes those.
static pc_cloud *take_members(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree) {
  int *position = PC_ZEROED(ctx, int, cloud->count), *chosen = PC_SCRATCH(ctx, int, tree->count), count = 0;
  if (ctx->failed) return NULL;
  for (int i = 0; i < tree->count; i++) position[tree->order[i]] = i + 1;
  for (int i = 0; i < cloud->count; i++)
    if (position[i]) tree->order[position[i] - 1] = count, chosen[count++] = i;
  return pc_take(ctx, cloud, chosen, count);
}

pc_cloud *pc_reduce_cloud(pc_context *ctx, const pc_cloud *cloud, int min_size) {
  pc_survey *survey = PC_KEEP(ctx, pc_survey, 1);
  double share = pc_max(POINTS_IN_SMALLEST / min_size, ALWAYS_KEPT / pc_maxi(cloud->count, 1));
  if (!survey || !pc_flat_tree(ctx, cloud, pc_min(share, 1), &survey->tree)) return NULL;
  pc_cloud *reduced = take_members(ctx, cloud, &survey->tree);
  if (!reduced || !pc_complete_survey(ctx, reduced, survey)) return NULL;
  keep_survey(ctx, survey);
  reduced->survey = survey, reduced->reduced = reduced;
  return ctx->failed ? NULL : reduced;
}
