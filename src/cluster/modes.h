// What mean shift hands to the fill that makes superpixels of it.
#pragma once

#include "cluster/meanshift.h"

typedef struct {
  pc_image features;
  pc_meanshift_options options;
  const pc_windows *windows;
  int window;                 // items in a full one
  float *at[PC_MAX_CHANNELS]; // each item's mode
  float *support;             // how many items of its window it draws on; 0 for "no data"
  int pitch;
} pc_modes;

// How a kernel is to take its features. The usual form is passed as a constant, so that its loops
// unroll and its vectors stay in registers.
typedef struct {
  int channels;
  bool weighted; // each channel has a scale of its own
  int axis;      // as in pc_windows
} pc_form;

static const pc_form PC_USUAL_FORM = {.channels = 3, .axis = -1};

static inline pc_form pc_form_of(const pc_modes *modes) {
  return (pc_form){modes->features.channels, modes->features.scale_for_each,
                   modes->windows ? modes->windows->axis : -1};
}

static inline bool pc_is_usual(pc_form form) { return form.channels == 3 && !form.weighted && form.axis < 0; }

// In each lane, the features that are near a centre. Distances are in the first channel's unit.
typedef struct {
  pc_floats centre[PC_MAX_CHANNELS], weight[PC_MAX_CHANNELS];
  pc_floats reach; // squared
} pc_ball;

// Sizes the balls of the items from `first` on or, without `spread`, that item's in every lane.
PC_INLINE void pc_size_ball(pc_ball *ball, pc_form form, const pc_image *features, size_t first, bool spread,
                            float radius) {
  pc_floats unit = pc_splat(1);
  for (int k = 0; k < (form.weighted ? form.channels : features->scale != NULL); k++) {
    const float *scale = pc_scale_of(features, k) + first;
    pc_floats own = spread ? pc_loadf(scale) : pc_splat(*scale);
    if (k == 0) unit = own;
    ball->weight[k] = unit / own;
  }
  ball->reach = (radius * unit) * (radius * unit);
}

// Turns features into their offsets from the centre, and tells which are inside. NaN never is.
PC_INLINE pc_mask pc_in_ball(const pc_ball *ball, pc_form form, pc_floats *features) {
  if (form.axis >= 0) {
    pc_floats cosine = {0};
    for (int k = form.axis; k < form.axis + 3; k++) cosine += features[k] * ball->centre[k];
    pc_mask opposed = pc_less(cosine, pc_splat(0));
    for (int k = form.axis; k < form.axis + 3; k++)
      features[k] = pc_select(opposed, -features[k], features[k]);
  }
  pc_floats squared = {0};
  for (int k = 0; k < form.channels; k++) {
    features[k] -= ball->centre[k];
    pc_floats offset = form.weighted ? features[k] * ball->weight[k] : features[k];
    squared = k ? squared + offset * offset : offset * offset;
  }
  return pc_at_most(squared, ball->reach);
}

bool pc_fill_modes(pc_context *ctx, const pc_modes *modes, pc_labels *out);
