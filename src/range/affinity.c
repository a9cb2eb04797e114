// The graph of pixels that plain normalized cuts work on: eq. 3 of Hegde, Ye and Anderson, with the
// minus signs that it lacks.
#include "range/range.h"

static double weight_between(const pc_image *image, int i, int j, int squared_distance,
                             const pc_affinity_options *options) {
  double colour = 0;
  for (int k = 0; k < image->channels; k++)
    colour += pc_square(pc_channel(image, k)[i] - pc_channel(image, k)[j]);
  bool valid = image->kind != PC_RANGE || (image->data[i] > 0 && image->data[j] > 0);
  return valid ? exp(-colour / options->sigma_f - squared_distance / options->sigma_x) : 0;
}

pc_graph *pc_pixel_graph(pc_context *ctx, const pc_image *image, const pc_affinity_options *options) {
  int radius = (int)options->radius, count = pc_pixel_count(image), pairs = 0;
  for (int dy = 0; dy <= radius; dy++)
    for (int dx = dy ? -radius : 1; dx <= radius; dx++)
      pairs += dx * dx + dy * dy <= pc_square(options->radius);
  if ((double)count * pairs > PC_MAX_EDGES)
    return pc_fail(ctx, "a graph has at most %d edges: reduce the image or the radius", PC_MAX_EDGES), NULL;
  pc_graph *graph = pc_graph_new(ctx, count, count * pairs);
  if (!graph) return NULL;
  graph->edge_count = 0;
  for (int i = 0; i < count && (i % image->width || pc_proceed(ctx)); i++)
    for (int dy = 0, column = i % image->width; dy <= pc_mini(radius, image->height - 1 - i / image->width);
         dy++)
      for (int dx = dy ? -pc_mini(radius, column) : 1; dx <= pc_mini(radius, image->width - 1 - column);
           dx++) {
        int j = i + dy * image->width + dx;
        double weight = dx * dx + dy * dy <= pc_square(options->radius)
                            ? weight_between(image, i, j, dx * dx + dy * dy, options)
                            : 0;
        if (weight > 0) graph->edges[graph->edge_count++] = (pc_edge){i, j, weight};
      }
  return ctx->failed ? NULL : graph;
}
