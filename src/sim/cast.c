// Casts rays at shapes. In its own frame every shape is the unit cube, cylinder or ball.
#include "sim/simulate.h"

#include "base/parallel.h"
#include "sim/field.h"

enum { CHUNK_TESTS = 1 << 15 };   // of a ray against a shape
enum { ROUND = -1 };              // the face that is curved
enum { BISECTIONS = 12 };         // place a dented surface to 1e-5 of the shape's half size
static const double MARCH = 0.04; // of the half size: steps much shorter than the smallest dent

typedef struct {
  const pc_shape *shapes;
  int count;
  pc_image *depth;
  pc_labels *faces;
} cast_job;

// In a shape's frame. The point at depth z is from + z * along.
typedef struct {
  double from[3], along[3];
} local_ray;

typedef struct {
  double depth;
  int face;
} crossing;

// The part of a ray inside a convex shape. It is empty if `near` lies beyond `far`.
typedef struct {
  crossing near, far;
} chord;

static int round_axes(const pc_shape *shape) {
  return shape->kind == PC_SPHERE ? 3 : shape->kind == PC_CYLINDER ? 2 : 0;
}

static local_ray into_frame(const pc_shape *shape, const double direction[3]) {
  local_ray ray;
  for (int k = 0; k < 3; k++) {
    ray.from[k] = -pc_dot(shape->axes[k], shape->centre) / shape->half_size[k];
    ray.along[k] = pc_dot(shape->axes[k], direction) / shape->half_size[k];
  }
  return ray;
}

static void narrow(chord *c, crossing near, crossing far) {
  if (near.depth > c->near.depth) c->near = near;
  if (far.depth < c->far.depth) c->far = far;
}

static void clip_to_slab(chord *c, const local_ray *ray, int axis) {
  bool rising = !signbit(ray->along[axis]);
  crossing low = {(-1 - ray->from[axis]) / ray->along[axis], 2 * axis};
  crossing high = {(1 - ray->from[axis]) / ray->along[axis], 2 * axis + 1};
  narrow(c, rising ? low : high, rising ? high : low);
}

// To the unit ball in the first 2 or 3 axes, where a z^2 + 2 b z + d < 0.
static void clip_to_ball(chord *c, const local_ray *ray, int axes) {
  double a = 1e-300, b = 0, d = -1;
  for (int k = 0; k < axes; k++) {
    a += ray->along[k] * ray->along[k];
    b += ray->along[k] * ray->from[k];
    d += ray->from[k] * ray->from[k];
  }
  double root = b * b > a * d ? sqrt(b * b - a * d) : -INFINITY;
  narrow(c, (crossing){(-b - root) / a, ROUND}, (crossing){(-b + root) / a, ROUND});
}

static chord chord_through(const pc_shape *shape, const local_ray *ray) {
  chord c = {{-INFINITY, ROUND}, {INFINITY, ROUND}};
  if (round_axes(shape)) clip_to_ball(&c, ray, round_axes(shape));
  for (int axis = round_axes(shape); axis < 3; axis++) clip_to_slab(&c, ray, axis);
  return c;
}

// From 0 to 1: a few dents across the shape, and shallower ones of a third their width.
static double dent_at(const double point[3], uint64_t seed) {
  double coarse[3], fine[3];
  for (int k = 0; k < 3; k++) {
    coarse[k] = 1.5 * point[k];
    fine[k] = 3 * coarse[k];
  }
  return 0.5 + (3 * pc_random_field(coarse, seed) + pc_random_field(fine, ~seed)) / 8;
}

static bool is_inside_dented(const pc_shape *shape, const local_ray *ray, double depth, uint64_t seed) {
  double point[3], squares = 0, reach = 0;
  for (int k = 0; k < 3; k++) point[k] = ray->from[k] + depth * ray->along[k];
  for (int k = 0; k < round_axes(shape); k++) squares += point[k] * point[k];
  for (int k = round_axes(shape); k < 3; k++) reach = pc_max(reach, fabs(point[k]));
  reach = pc_max(reach, sqrt(squares));
  return reach < 1 && reach < 1 - shape->dents * dent_at(point, seed);
}

// Marches along a chord until the ray changes sides of the dented surface, and then bisects that step.
static double cross_dents(const pc_shape *shape, const local_ray *ray, chord c, uint64_t seed) {
  double step = MARCH / sqrt(pc_dot(ray->along, ray->along)), depth = pc_max(c.near.depth, PC_MIN_DEPTH);
  bool starts_inside = is_inside_dented(shape, ray, depth, seed);
  while (is_inside_dented(shape, ray, depth + step, seed) == starts_inside) {
    if (!(depth < c.far.depth && depth + step > depth)) return INFINITY;
    depth += step;
  }
  for (int k = 0; k < BISECTIONS; k++) {
    step /= 2;
    if (is_inside_dented(shape, ray, depth + step, seed) == starts_inside) depth += step;
  }
  return depth;
}

// The first crossing ahead of the sensor, or one at no valid depth.
static crossing first_crossing(const pc_shape *shape, const double direction[3], uint64_t seed) {
  local_ray ray = into_frame(shape, direction);
  chord c = chord_through(shape, &ray);
  if (!(c.near.depth <= c.far.depth && c.far.depth > PC_MIN_DEPTH)) return (crossing){INFINITY, ROUND};
  if (shape->dents > 0) return (crossing){cross_dents(shape, &ray, c, seed), ROUND};
  return c.near.depth > PC_MIN_DEPTH ? c.near : c.far;
}

static void cast_pixels(void *data, pc_span span) {
  const cast_job *job = data;
  for (int i = span.begin; i < span.end; i++) {
    pc_vec3 ray = pc_ray(job->depth, i % job->depth->width, i / job->depth->width);
    double nearest = PC_MAX_DEPTH;
    int32_t label = 0;
    for (int s = 0; s < job->count; s++) {
      crossing hit = first_crossing(&job->shapes[s], (double[]){ray.x, ray.y, ray.z}, s);
      if (!(hit.depth < nearest)) continue;
      nearest = hit.depth;
      label = hit.face == ROUND ? PC_CURVED : PC_FACES * s + hit.face + 1;
    }
    job->depth->data[i] = label ? (float)nearest : 0;
    job->faces->data[i] = label;
  }
}

bool pc_cast_rays(pc_context *ctx, const pc_shape *shapes, int count, pc_image *depth, pc_labels *faces) {
  faces->top = PC_CURVED;
  return pc_parallel(ctx, cast_pixels, &(cast_job){shapes, count, depth, faces}, faces->count,
                     CHUNK_TESTS / (count + 1));
}
