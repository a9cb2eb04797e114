// The pixel work under planecut.pictures. Every result is a PC_COLOURS image.
#pragma once

#include "base/cloud.h"

// colours.c
// One channel through a colour scale, or three stretched over red, green and blue.
pc_image *pc_show_values(pc_context *ctx, const pc_image *image);

typedef struct {
  float low, high;
} pc_value_range;

// The same over a given range or, for NULL, over the bulk of each channel.
pc_image *pc_show_range(pc_context *ctx, const pc_image *image, const pc_value_range *range);
pc_value_range pc_bulk_range(const pc_image *image, int channel);

// Turns a range image's local planes, in place, into a picture of its surfaces under a light.
void pc_shade(pc_image *planes, const pc_image *depth);

// palette.c
// Neighbours on a grid get clearly different colours, and 0 is black. Labels without a grid make
// one row.
pc_image *pc_paint_labels(pc_context *ctx, const pc_labels *labels);

// These stretch a grid's labels over a canvas: in those colours, and as dark lines where they change.
bool pc_tint(pc_context *ctx, pc_image *canvas, const pc_labels *labels);
bool pc_darken_borders(pc_context *ctx, pc_image *canvas, const pc_labels *labels);

// canvas.c
// For each pixel, the nearest point that covers it, from 1. Points are in pixels, with z as depth.
pc_labels *pc_splat_points(pc_context *ctx, const pc_cloud *cloud, int width, int height, int size);
// The same for triangles, each three of the cloud's points from 1. Those that face away are left out.
pc_labels *pc_fill_triangles(pc_context *ctx, const pc_cloud *cloud, const pc_labels *corners, int width,
                             int height);
pc_image *pc_gather_pixels(pc_context *ctx, const pc_image *colours, const pc_labels *indices);
pc_image *pc_blank(pc_context *ctx, int width, int height);

// These two change the canvas. A picture is resized to its box, and text is white on dark.
typedef struct {
  int left, top, width, height;
} pc_box;

void pc_paste(pc_image *canvas, const pc_image *picture, pc_box box);

// font.c
enum { PC_GLYPH_WIDTH = 6, PC_GLYPH_HEIGHT = 8 };
void pc_print(pc_image *canvas, const char *text, int left, int top, int scale);

// A pixel well inside each label from 1 to top, or -1. In scratch memory.
int *pc_label_anchors(pc_context *ctx, const pc_labels *labels);
