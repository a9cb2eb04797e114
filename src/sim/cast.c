#include "sim/simulate.h"

enum { CHUNK_TESTS = 1 << 15, ROUND = -1 }; // of a ray against a shape; the face that is curved

typedef struct {
  const pc_shape *shapes;
  int count;
  pc_image *depth;
  pc_labels *faces;
} cast_job;

// The part of a ray inside a convex shape, and the faces at its ends.
typedef struct {
  double near, far;
  int near_face, far_face;
} chord;

static void narrow(chord *c, double near, double far, int near_face, int far_face) {
  if (near > c->near) c->near = near, c->near_face = near_face;
  if (far < c->far) c->far = far, c->far_face = far_face;
}

static void clip_to_slab(chord *c, const double from[3], const double along[3], int axis) {
  bool rising = !signbit(along[axis]);
  double low = (-1 - from[axis]) / along[axis], high = (1 - from[axis]) / along[axis];
  narrow(c, rising ? low : high, rising ? high : low, 2 * axis + !rising, 2 * axis + rising);
}

// To the unit ball in the first 2 or 3 axes.
static void clip_to_ball(chord *c, const double from[3], const double along[3], int axes) {
  double a = 1e-300, b = 0, d = -1;
  for (int k = 0; k < axes; k++) a += along[k] * along[k], b += along[k] * from[k], d += from[k] * from[k];
  double root = b * b > a * d ? sqrt(b * b - a * d) : -INFINITY;
  narrow(c, (-b - root) / a, (-b + root) / a, ROUND, ROUND);
}

static chord chord_through(const pc_shape *shape, const double ray[3]) {
  double from[3], along[3];
  for (int k = 0; k < 3; k++)
    from[k] = -pc_dot(shape->axes[k], shape->centre) / shape->half_size[k],
    along[k] = pc_dot(shape->axes[k], ray) / shape->half_size[k];
  chord c = {-INFINITY, INFINITY, ROUND, ROUND};
  int round_axes = shape->kind == PC_SPHERE ? 3 : shape->kind == PC_CYLINDER ? 2 : 0;
  if (round_axes) clip_to_ball(&c, from, along, round_axes);
  for (int axis = round_axes; axis < 3; axis++) clip_to_slab(&c, from, along, axis);
  return c;
}

static void cast_pixels(void *data, pc_span span) {
  const cast_job *job = data;
  for (int i = span.begin; i < span.end; i++) {
    pc_vec3 ray = pc_ray(job->depth, i % job->depth->width, i / job->depth->width);
    double nearest = PC_MAX_DEPTH;
    int32_t label = 0;
    for (int s = 0; s < job->count; s++) {
      chord c = chord_through(&job->shapes[s], (double[]){ray.x, ray.y, ray.z});
      double hit = c.near > PC_MIN_DEPTH ? c.near : c.far;
      int face = c.near > PC_MIN_DEPTH ? c.near_face : c.far_face;
      if (c.near <= c.far && hit > PC_MIN_DEPTH && hit < nearest)
        nearest = hit, label = face == ROUND ? PC_CURVED : PC_FACES * s + face + 1;
    }
    job->depth->data[i] = label ? (float)nearest : 0, job->faces->data[i] = label;
  }
}

bool pc_cast_rays(pc_context *ctx, const pc_shape *shapes, int count, pc_image *depth, pc_labels *faces) {
  faces->top = PC_CURVED;
  return pc_parallel(ctx, cast_pixels, &(cast_job){shapes, count, depth, faces}, faces->count,
                     CHUNK_TESTS / (count + 1));
}
