// Tensor voting (see cluster/votes.h) among the nearest neighbours of a cloud's points.
//
// Local planes are fitted to cells (see reduce.c), and each point takes its cell's outcome. The neighbours
// of a cell span a surface even where the points lie on scan lines, and a flat stretch has few cells.
#include "cloud/stages.h"

#include "cloud/local_planes.h"
#include "cloud/planes.h"
#include "cluster/votes.h"

enum { VOTER_STRIDE = 5 };        // neighbouring fits share most of their points, so one in this many votes
enum { SPACING_NEIGHBOURS = 16 }; // the default sigma is the distance to this one
enum { BUFFER_NEIGHBOURS = 16 };  // sizes a radius search's buffer
enum { RADIUS_CHUNK = 4 };        // batches; a wide radius makes each of them slow
static const float FLAT_VOTERS = 0.2F; // the share that must be within max_scatter; a crease has more

typedef struct {
  float *normal[3], *stick, *plate, *ball;
} outcome;

typedef struct vote_job vote_job;
typedef pc_tensors gatherer(const vote_job *job, pc_batch *voters);

struct vote_job {
  pc_tree receivers; // points or cells
  pc_batch *batches; // over the voters
  gatherer *gather;
  outcome out;

  float sigma;
  outcome balls; // for the stick pass

  pc_tree fitted; // the receivers, or some of them
  pc_batch *fitted_batches;
  pc_local_planes planes;
  float max_scatter;
  int neighbours;
};

static pc_vectors splat_at(float *const vectors[3], int i) {
  return pc_splat3((pc_vec3){vectors[0][i], vectors[1][i], vectors[2][i]});
}

static pc_tensors gather_balls(const vote_job *job, pc_batch *b) {
  float over_sigma2 = 1 / (job->sigma * job->sigma);
  pc_tensors t = {.xx = {0}};
  pc_floats total = pc_splat(1);
  for (pc_start_within(b, PC_VOTE_REACH * job->sigma); pc_next_within(b);)
    for (int c = 0; c < b->count; c++) {
      pc_cast vote = pc_ball_vote(pc_offsets_to(b, b->point[c]), b->distances[c], over_sigma2);
      pc_add_outer(&t, vote.u, -vote.weight);
      total += vote.weight;
    }
  t.xx += total;
  t.yy += total;
  t.zz += total;
  return t;
}

static pc_tensors gather_sticks(const vote_job *job, pc_batch *b) {
  const outcome *balls = &job->balls;
  float over_sigma2 = 1 / (job->sigma * job->sigma);
  pc_tensors t = {.xx = {0}};
  pc_add_outer(&t, pc_load3(balls->normal, b->first), pc_loadf(balls->stick + b->first));
  for (pc_start_within(b, PC_VOTE_REACH * job->sigma); pc_next_within(b);)
    for (int c = 0; c < b->count; c++) {
      int p = b->point[c];
      pc_cast vote = pc_stick_vote(pc_offsets_to(b, p), b->distances[c], over_sigma2,
                                   splat_at(balls->normal, p), balls->stick[p]);
      pc_add_outer(&t, vote.u, vote.weight);
    }
  return t;
}

// Only a receiver without a local plane needs a search of its own.
static pc_vectors own_normals(const vote_job *job, const pc_batch *voters) {
  pc_batch *b = &job->fitted_batches[voters - job->batches];
  pc_load_batch(b, &job->receivers, voters->first / PC_LANES);
  if (!b->foreign) return pc_load3(job->planes.narrow, b->first);
  pc_find_nearest(b, job->neighbours);
  return pc_narrow_normals(b);
}

static pc_tensors gather_planes(const vote_job *job, pc_batch *b) {
  const pc_local_planes *planes = &job->planes;
  pc_tensors t = {.xx = {0}};
  float over_variance = 1 / planes->noise;
  pc_floats flat_surplus = {0};
  pc_vectors own = own_normals(job, b);
  pc_find_nearest(b, job->neighbours);
  for (int c = 0; c < b->count; c++) {
    int p = b->tree->order[b->point[c]];
    pc_vectors normal = splat_at(planes->normal, p);
    pc_floats height = planes->offset[p] - pc_dots(normal, pc_offsets_to(b, b->point[c]));
    pc_cast vote = pc_plane_vote(normal, pc_splat(planes->roughness[p]), height, over_variance, own);
    pc_add_outer(&t, vote.u, pc_only(pc_reached(b, c), vote.weight));
    float is_flat = planes->roughness[p] <= job->max_scatter * planes->breadth[p];
    flat_surplus = pc_add_where(pc_reached(b, c), flat_surplus, pc_splat(is_flat - FLAT_VOTERS));
  }
  pc_trust_bends(&t, own);
  pc_floats kept = pc_only(pc_positive(flat_surplus), pc_splat(1));
  return (pc_tensors){t.xx * kept, t.xy * kept, t.xz * kept, t.yy * kept, t.yz * kept, t.zz * kept};
}

// No voting: the nearest local plane, which has the usual PCA normal.
static pc_tensors gather_fit(const vote_job *job, pc_batch *b) {
  const pc_local_planes *planes = &job->planes;
  pc_ints closest = b->foreign ? pc_find_closest(b, INFINITY) : b->first + pc_lane_numbers();
  pc_vectors normal = pc_splat3((pc_vec3){0});
  pc_floats flatness = {0};
  for (int i = 0; i < b->lanes; i++) {
    int p = closest[i];
    normal.x[i] = planes->normal[0][p];
    normal.y[i] = planes->normal[1][p];
    normal.z[i] = planes->normal[2][p];
    flatness[i] = 1 - planes->roughness[p] / pc_maxf(planes->breadth[p], 1e-37F);
  }
  pc_tensors t = {.xx = {0}};
  pc_add_outer(&t, normal, flatness);
  return t;
}

static void count_votes(void *data, pc_span span) {
  const vote_job *job = data;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, &job->receivers, index);
    pc_tensors t = job->gather(job, b);
    pc_saliencies s = pc_count_votes(&t);
    pc_store_vectors(job->out.normal, b, s.normal);
    pc_store_lanes(job->out.stick, b, s.stick);
    pc_store_lanes(job->out.plate, b, s.plate);
    pc_store_lanes(job->out.ball, b, s.ball);
  }
}

static bool run_pass(pc_context *ctx, vote_job *job, gatherer *gather, int chunk) {
  int count = job->receivers.count;
  job->gather = gather;
  for (int k = 0; k < 3; k++) job->out.normal[k] = PC_SCRATCH(ctx, float, count);
  job->out.stick = PC_SCRATCH(ctx, float, count);
  job->out.plate = PC_SCRATCH(ctx, float, count);
  job->out.ball = PC_SCRATCH(ctx, float, count);
  return pc_parallel(ctx, count_votes, job, pc_batch_count(&job->receivers), chunk);
}

static double default_sigma(pc_context *ctx, const pc_cloud *cloud, pc_tree tree) {
  float *reaches = pc_thin_until_flat(ctx, cloud, &tree) ? pc_reaches(ctx, &tree, SPACING_NEIGHBOURS) : NULL;
  int count = 0;
  for (int i = 0; reaches && i < tree.count; i++)
    if (reaches[i] > 0) reaches[count++] = reaches[i];
  return sqrtf(pc_quantile(reaches, count, 0.5)) * tree.frame.unit;
}

// Returns the receiver of each point of the tree.
static int *vote_by_radius(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree,
                           const pc_vote_options *options, vote_job *job) {
  double sigma = options->sigma > 0 ? options->sigma : default_sigma(ctx, cloud, *tree);
  job->sigma = (float)pc_min(pc_max(sigma / tree->frame.unit, 1e-12), 1e12);
  job->receivers = *tree;
  job->batches = pc_make_batches(ctx, tree, BUFFER_NEIGHBOURS);
  run_pass(ctx, job, gather_balls, RADIUS_CHUNK);
  job->balls = job->out;
  if (options->method == PC_VOTE_STICK) run_pass(ctx, job, gather_sticks, RADIUS_CHUNK);
  return pc_identity(ctx, tree->count);
}

// In the tree's frame and in scratch memory.
static pc_cloud means_of(pc_context *ctx, const pc_tree *tree, const pc_cells *cells) {
  pc_cloud means = {.count = cells->count, .points = pc_zeroed(ctx, cells->count, sizeof *means.points)};
  for (int first = 0, end = 0; means.points && first < tree->count; first = end) {
    double *mean = means.points[cells->cell[first]];
    for (; end < tree->count && cells->cell[end] == cells->cell[first]; end++) {
      mean[0] += tree->x[end];
      mean[1] += tree->y[end];
      mean[2] += tree->z[end];
    }
    for (int k = 0; k < 3; k++) mean[k] /= end - first;
  }
  return means;
}

// Returns the receiver of each point of the tree. A count of neighbours is one of points, not of cells.
static int *vote_by_planes(pc_context *ctx, const pc_tree *tree, const pc_vote_options *options,
                           vote_job *job) {
  pc_cells cells;
  if (!pc_find_cells(ctx, tree, options->neighbours ? 1 : INT32_MAX, false, &cells)) return NULL;
  pc_cloud means = means_of(ctx, tree, &cells);
  if (ctx->failed || !pc_build_tree(ctx, &means, &(pc_frame){.unit = 1}, 1, &job->receivers)) return NULL;
  job->neighbours = options->neighbours ? options->neighbours : PC_FIT_NEIGHBOURS;
  job->fitted = job->receivers;
  if (!options->neighbours && !pc_thin_until_flat(ctx, &means, &job->fitted)) return NULL;
  if (!pc_fit_local_planes(ctx, &job->fitted, job->neighbours, &job->planes)) return NULL;
  pc_tree voters = job->fitted;
  bool votes = options->method == PC_VOTE_PLANE;
  if (votes && !pc_thin_tree(ctx, &job->fitted, VOTER_STRIDE, &voters)) return NULL;
  job->batches = pc_make_batches(ctx, &voters, job->neighbours);
  job->fitted_batches = pc_make_batches(ctx, &job->fitted, job->neighbours);
  int *place = PC_SCRATCH(ctx, int, cells.count);
  if (!run_pass(ctx, job, votes ? gather_planes : gather_fit, PC_BATCH_CHUNK)) return NULL;
  for (int i = 0; i < cells.count; i++) place[job->receivers.order[i]] = i;
  for (int i = 0; i < tree->count; i++) cells.cell[i] = place[cells.cell[i]];
  return cells.cell;
}

// A normal that is not defined becomes NaN.
static void face_normals(const pc_tree *receivers, const pc_frame *frame, float *const normal[3]) {
  for (int i = 0; i < receivers->count; i++) {
    pc_plane plane = {{normal[0][i], normal[1][i], normal[2][i]}, 0};
    plane.d = -pc_dot(plane.n, (double[]){receivers->x[i], receivers->y[i], receivers->z[i]});
    float sign = pc_dot(plane.n, plane.n) < 0.5 ? NAN : pc_faces_away(&plane, frame) ? -1.0F : 1.0F;
    for (int k = 0; k < 3; k++) normal[k][i] *= sign;
  }
}

static float *add_floats(pc_context *ctx, pc_cloud *cloud, const char *name, int width, float blank) {
  pc_field *field = pc_add_field(ctx, cloud, name, PC_F32, width);
  float *values = field ? field->data : NULL;
  for (size_t i = 0; values && i < (size_t)cloud->count * width; i++) values[i] = blank;
  return values;
}

static pc_cloud *with_outcome(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree,
                              const int *receiver, const outcome *o) {
  pc_cloud *voted = pc_cloud_like(ctx, cloud, "", 4);
  if (!voted) return NULL;
  float *normals = add_floats(ctx, voted, "normal", 3, NAN), *stick = add_floats(ctx, voted, "stick", 1, 0);
  float *plate = add_floats(ctx, voted, "plate", 1, 0), *ball = add_floats(ctx, voted, "ball", 1, 0);
  if (ctx->failed) return NULL;
  for (int i = 0; i < tree->count; i++) {
    size_t at = tree->order[i];
    for (int k = 0; k < 3; k++) normals[3 * at + k] = o->normal[k][receiver[i]];
    stick[at] = o->stick[receiver[i]];
    plate[at] = o->plate[receiver[i]];
    ball[at] = o->ball[receiver[i]];
  }
  return voted;
}

pc_cloud *pc_vote(pc_context *ctx, const pc_cloud *cloud, const pc_vote_options *options) {
  pc_tree tree;
  if (!pc_tree_of(ctx, cloud, &tree)) return NULL;
  vote_job job = {.max_scatter = (float)options->max_scatter};
  const int *receiver = options->method == PC_VOTE_BALL || options->method == PC_VOTE_STICK
                            ? vote_by_radius(ctx, cloud, &tree, options, &job)
                            : vote_by_planes(ctx, &tree, options, &job);
  if (ctx->failed) return NULL;
  const pc_frame frame = pc_facing_frame(cloud);
  face_normals(&job.receivers, &frame, job.out.normal);
  return with_outcome(ctx, cloud, &tree, receiver, &job.out);
}
