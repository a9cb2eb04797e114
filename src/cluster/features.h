// Features are the channels of an image. A cloud's fields become an image of one row.
#pragma once

#include "base/cloud.h"
#include "base/vector.h"

// The neighbours of features that lie on no grid. Neighbour n of item i is lists[n * pitch + i]; an
// item with too few names the item count in their place. Rows are padded to whole vectors.
typedef struct {
  int32_t *lists;
  int size;
  size_t pitch;
  int axis; // the first of three channels that are a direction without a sign, or -1
} pc_windows;

// scale.c
// How much `width` channels from `first` on differ between nearby items. Without windows, on the grid.
float pc_measure_scale(const pc_image *features, int first, int width, const pc_windows *windows);

// Writes the scale of one channel: its own, or else the measured one.
void pc_read_scale(const pc_image *image, int channel, float *out);

// The scale as an image: its own, or else the measured one.
pc_image *pc_scale_image(pc_context *ctx, const pc_image *image);

// The scale has one channel or the image's number, and one pixel or the image's number. NULL is none.
pc_image *pc_with_scale(pc_context *ctx, const pc_image *image, const pc_image *scale);

// channels.c
typedef struct {
  const pc_image *image;
  int channel;
} pc_source;

// A plain image of channels from images of one size. It has a scale if any of them has.
pc_image *pc_gather_channels(pc_context *ctx, const pc_source *sources, int count);

// Gives `out`, unless it is NULL, the labels of the items at its places `order`, and 0 elsewhere.
pc_labels *pc_scatter_labels(pc_labels *out, const pc_labels *items, const int *order);

// fields.c
#define PC_MAX_FEATURE 1e30 // larger values are "no data": they must stay finite as floats

// Some of a cloud's fields, as one column for each number.
typedef struct {
  int count;
  pc_column columns[PC_MAX_CHANNELS];
  int field[PC_MAX_CHANNELS]; // the first column of each one's field; x, y and z are one field
  int normal, position;       // those fields, or -1
  bool has_xyz;               // the position is x, y and z in this order
} pc_fields;

// The names are those of fields, or "x", "y" and "z".
bool pc_select_fields(pc_context *ctx, const pc_cloud *cloud, const char *const *names, int count,
                      pc_fields *fields);

// The columns less their origins, on the cloud's grid or in one row.
pc_image *pc_field_image(pc_context *ctx, const pc_cloud *cloud, const pc_fields *fields,
                         const double *origin);

// arithmetic.c. Operands have the same size or one pixel, and the same channels or one.
typedef enum { PC_ADD, PC_SUBTRACT, PC_MULTIPLY, PC_DIVIDE, PC_POWER } pc_operator;

pc_image *pc_calculate(pc_context *ctx, pc_operator operation, const pc_image *a, const pc_image *b);
pc_labels *pc_compare(pc_context *ctx, const pc_image *lower,
                      const pc_image *higher); // 1 where all channels are
pc_image *pc_magnitudes(pc_context *ctx, const pc_image *image);
pc_image *pc_sum_channels(pc_context *ctx, const pc_image *image);
pc_image *pc_mask_image(pc_context *ctx, const pc_image *image, const pc_labels *mask, bool invert);

// cells.c
pc_image *pc_average_cells(pc_context *ctx, const pc_image *image, int step);

// luv.c
pc_image *pc_luv(pc_context *ctx, const pc_image *colours);
