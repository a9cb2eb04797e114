// Gives a depth camera's cloud its image back, so that its noise is seen along the rays again.
//
// Seen from the camera, such points lie on a regular lattice of directions, whatever their depth and order.
// From any other place, and in any other cloud, they do not.
#include "cloud/planes.h"

enum { MIN_POINTS = 10000, PROBES = 256 }; // a smaller cloud gains nothing from an image
enum { SIDES = 4 };                        // a pixel's nearest neighbours
static const double MIN_COSINE = 0.3;      // with the axis: no camera sees past 72 degrees
static const float REGULAR = 1.3F;   // distances in a lattice differ by less, and so short of a diagonal
static const double PITCH = 0.65;    // of their spacing: two points of a lattice never share such a pixel
static const double MAX_PIXELS = 32; // for each point

typedef struct {
  const double *eye;
  double axes[3][3]; // across, down and ahead
} camera;

// Where a point's ray meets the image plane. False for no data, or a point that is out of view.
static bool project(const camera *c, const double point[3], double at[3]) {
  const double ray[3] = {point[0] - c->eye[0], point[1] - c->eye[1], point[2] - c->eye[2]};
  double ahead = pc_dot(ray, c->axes[2]);
  bool seen = pc_is_valid(point) && ahead > 0 && ahead * ahead > pc_square(MIN_COSINE) * pc_dot(ray, ray);
  at[0] = seen ? pc_dot(ray, c->axes[0]) / ahead : NAN;
  at[1] = pc_dot(ray, c->axes[1]) / ahead;
  at[2] = 0;
  return seen;
}

static bool has_data(const camera *c, const double point[3]) {
  return pc_is_valid(point) && (point[0] != c->eye[0] || point[1] != c->eye[1] || point[2] != c->eye[2]);
}

// Along the mean ray. False unless all of every `stride`-th point are then in view.
static bool aim(const pc_cloud *cloud, int stride, camera *c) {
  double *ahead = memset(c->axes[2], 0, sizeof c->axes[2]), ray[3];
  for (int i = 0; i < cloud->count; i += stride) {
    for (int k = 0; k < 3; k++) ray[k] = cloud->points[i][k] - c->eye[k];
    double length = sqrt(pc_dot(ray, ray));
    for (int k = 0; k < 3 && has_data(c, cloud->points[i]); k++) ahead[k] += ray[k] / length;
  }
  pc_normalize(ahead);
  pc_axes_across(ahead, c->axes[0], c->axes[1]);
  for (int i = 0; i < cloud->count; i += stride)
    if (has_data(c, cloud->points[i]) && !project(c, cloud->points[i], ray)) return false;
  return true;
}

// The points' spacing if most have four neighbours at about that distance, or else 0.
static double lattice_spacing(pc_context *ctx, const pc_cloud *flat) {
  pc_tree tree;
  pc_batch *batch = pc_tree_of(ctx, flat, &tree) ? pc_make_batches(ctx, &tree, SIDES + 1) : NULL;
  if (!batch || tree.count < MIN_POINTS) return 0;
  float nearest[PROBES], fourth[PROBES];
  for (int p = 0; p < PROBES; p++) {
    int i = (int)((p + 0.5) * tree.count / PROBES);
    pc_load_batch(batch, &tree, i / PC_LANES);
    pc_find_nearest(batch, 2);
    nearest[p] = sqrtf(batch->reach[i % PC_LANES]);
    pc_find_nearest(batch, SIDES + 1);
    fourth[p] = sqrtf(batch->reach[i % PC_LANES]);
  }
  int regular = 0;
  for (int p = 0; p < PROBES; p++) regular += fourth[p] < REGULAR * nearest[p];
  return 2 * regular > PROBES ? tree.frame.unit * pc_quantile(nearest, PROBES, 0.02) : 0;
}

static pc_image *rasterize(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *flat, double pitch,
                           pc_labels *pixels) {
  double low[3], high[3];
  pc_bounds(flat, low, high);
  double width = floor((high[0] - low[0]) / pitch) + 1, height = floor((high[1] - low[1]) / pitch) + 1;
  if (!(width * height < pc_min(MAX_PIXELS * cloud->count, PC_MAX_PIXELS))) return NULL;
  pc_image *image = pc_image_with_rays(ctx, (int)width, (int)height);
  if (!image) return NULL;
  memcpy(image->rays.origin, cloud->viewpoint, sizeof image->rays.origin);
  float *const planes[] = {image->data, image->rays.x, image->rays.y, image->rays.z};
  for (int k = 0; k < 4; k++) memset(planes[k], 0, pc_pixel_count(image) * sizeof(float));
  pixels->top = pc_pixel_count(image);
  for (int i = 0; i < cloud->count; i++) {
    const double *at = flat->points[i];
    pixels->data[i] =
        pc_is_valid(at) ? 1 + (int)((at[1] - low[1]) / pitch) * image->width + (int)((at[0] - low[0]) / pitch)
                        : 0;
    if (pixels->data[i]) pc_set_point(image, pixels->data[i] - 1, cloud->points[i]);
  }
  return image;
}

pc_image *pc_project(pc_context *ctx, const pc_cloud *cloud, pc_labels **pixels) {
  camera c = {cloud->viewpoint, {{0}}};
  if (cloud->count < MIN_POINTS || !aim(cloud, cloud->count / PROBES, &c) || !aim(cloud, 1, &c)) return NULL;
  pc_cloud flat = {.count = cloud->count, .points = pc_scratch(ctx, cloud->count, sizeof *flat.points)};
  for (int i = 0; flat.points && i < cloud->count; i++) project(&c, cloud->points[i], flat.points[i]);
  double spacing = flat.points ? lattice_spacing(ctx, &flat) : 0;
  *pixels = spacing > 0 ? pc_labels_of(ctx, cloud) : NULL;
  return *pixels ? rasterize(ctx, cloud, &flat, PITCH * spacing, *pixels) : NULL;
}
