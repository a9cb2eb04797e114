// Tensor voting (see cluster/votes.h) among the nearest neighbours of a cloud's points.
#include "cloud/stages.h"

#include "base/order.h"
#include "cluster/tensor.h"
#include "cluster/votes.h"

enum {
  SPACING_NEIGHBOURS = 16, // sigma is the distance to this one
  STREAM = 16,             // sizes a radius search's buffer
  VOTER_STRIDE = 5         // neighbouring fits share most of their points, so one in this many votes
};
static const float FLAT_VOTERS = 0.2F; // the share that must be within max_scatter; a crease has more

typedef struct {
  float *x, *y, *z, *stick, *plate, *ball;
} outcome;

typedef struct {
  pc_vote_method pass;
  const pc_tree *receivers;
  pc_batch *batches;        // over the voters
  pc_batch *survey_batches; // over all surveyed points
  float sigma, max_scatter;
  int neighbours;
  const pc_survey *survey; // for the plane pass and the plain fit
  outcome first;           // the ball pass's, for the stick pass
  outcome out;
} vote_job;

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
  t.xx += total, t.yy += total, t.zz += total;
  return t;
}

static pc_tensors gather_sticks(const vote_job *job, pc_batch *b) {
  const outcome *first = &job->first;
  float over_sigma2 = 1 / (job->sigma * job->sigma);
  pc_tensors t = {.xx = {0}};
  pc_add_outer(&t, pc_load3((float *[]){first->x, first->y, first->z}, b->first),
               pc_loadf(first->stick + b->first));
  for (pc_start_within(b, PC_VOTE_REACH * job->sigma); pc_next_within(b);)
    for (int c = 0; c < b->count; c++) {
      int p = b->point[c];
      pc_vectors normal = pc_splat3((pc_vec3){first->x[p], first->y[p], first->z[p]});
      pc_cast vote =
          pc_stick_vote(pc_offsets_to(b, p), b->distances[c], over_sigma2, normal, first->stick[p]);
      pc_add_outer(&t, vote.u, vote.weight);
    }
  return t;
}

static pc_vectors normal_of(const pc_local_fits *fits, int p) {
  return pc_splat3((pc_vec3){fits->x[p], fits->y[p], fits->z[p]});
}

// Only a receiver that the survey left out needs a search of its own.
static pc_vectors own_normals(const vote_job *job, const pc_batch *voters) {
  pc_batch *b = &job->survey_batches[voters - job->batches];
  pc_load_batch(b, job->receivers, voters->first / PC_LANES);
  if (!b->foreign) return pc_load3(job->survey->fits.narrow, b->first);
  pc_find_nearest(b, job->neighbours);
  return pc_narrow_normals(b);
}

static pc_tensors gather_planes(const vote_job *job, pc_batch *b) {
  const pc_local_fits *fits = &job->survey->fits;
  float over_variance = 1 / pc_squaref(job->survey->noise);
  pc_tensors t = {.xx = {0}};
  pc_floats flat_surplus = {0};
  pc_vectors own = own_normals(job, b);
  pc_find_nearest(b, job->neighbours);
  for (int c = 0; c < b->count; c++) {
    int p = b->tree->order[b->point[c]];
    pc_floats height = fits->offset[p] - pc_dots(normal_of(fits, p), pc_offsets_to(b, b->point[c]));
    pc_cast vote = pc_plane_vote(normal_of(fits, p), pc_splat(fits->roughness[p]), height, over_variance, own);
    pc_add_outer(&t, vote.u, pc_only(pc_reached(b, c), vote.weight));
    float is_flat = fits->roughness[p] <= job->max_scatter * fits->breadth[p];
    flat_surplus = pc_add_where(pc_reached(b, c), flat_surplus, pc_splat(is_flat - FLAT_VOTERS));
  }
  pc_trust_bends(&t, own);
  pc_floats heard = pc_only(pc_positive(flat_surplus), pc_splat(1));
  return (pc_tensors){t.xx * heard, t.xy * heard, t.xz * heard, t.yy * heard, t.yz * heard, t.zz * heard};
}

// No voting: the nearest voter's own fit, which is the usual PCA normal.
static pc_tensors gather_fit(const vote_job *job, pc_batch *b) {
  const pc_local_fits *fits = &job->survey->fits;
  pc_tensors t = {.xx = {0}};
  pc_find_nearest(b, 1);
  for (int c = 0; c < b->count; c++) {
    int p = b->point[c];
    pc_add_outer(
        &t, normal_of(fits, p),
        pc_only(pc_reached(b, c), pc_splat(1 - fits->roughness[p] / pc_maxf(fits->breadth[p], 1e-37F))));
  }
  return t;
}

static void count_votes(void *data, pc_span span) {
  static pc_tensors (*const gather[])(const vote_job *, pc_batch *) = {[PC_VOTE_PLANE] = gather_planes,
                                                                       [PC_VOTE_BALL] = gather_balls,
                                                                       [PC_VOTE_STICK] = gather_sticks,
                                                                       [PC_VOTE_FIT] = gather_fit};
  const vote_job *job = data;
  const outcome *out = &job->out;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, job->receivers, index);
    pc_tensors t = gather[job->pass](job, b);
    pc_verdict v = pc_count_votes(&t);
    pc_store_lanes(out->x, b, v.normal.x);
    pc_store_lanes(out->y, b, v.normal.y);
    pc_store_lanes(out->z, b, v.normal.z);
    pc_store_lanes(out->stick, b, v.stick);
    pc_store_lanes(out->plate, b, v.plate);
    pc_store_lanes(out->ball, b, v.ball);
  }
}

static bool run_pass(pc_context *ctx, vote_job *job, pc_vote_method pass) {
  int count = job->receivers->count;
  job->pass = pass, job->first = job->out;
  job->out =
      (outcome){PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count),
                PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count)};
  return pc_parallel(ctx, count_votes, job, pc_batch_count(job->receivers), job->survey ? PC_BATCH_CHUNK : 4);
}

static float default_sigma(pc_context *ctx, const pc_cloud *cloud) {
  pc_tree flat;
  float *reaches = pc_flat_tree(ctx, cloud, 1, &flat) ? pc_reaches(ctx, &flat, SPACING_NEIGHBOURS) : NULL;
  int count = 0;
  for (int i = 0; reaches && i < flat.count; i++)
    if (reaches[i] > 0) reaches[count++] = reaches[i];
  return sqrtf(pc_quantile(reaches, count, 0.5));
}

static bool vote_by_radius(pc_context *ctx, const pc_cloud *cloud, const pc_vote_options *options,
                           pc_tree *tree, vote_job *job) {
  if (!pc_tree_of(ctx, cloud, tree)) return false;
  double sigma = options->sigma > 0 ? options->sigma / tree->frame.unit : default_sigma(ctx, cloud);
  job->sigma = (float)pc_min(pc_max(sigma, 1e-12), 1e12), job->batches = pc_make_batches(ctx, tree, STREAM);
  return run_pass(ctx, job, PC_VOTE_BALL) &&
         (options->method == PC_VOTE_BALL || run_pass(ctx, job, PC_VOTE_STICK));
}

static bool vote_by_fits(pc_context *ctx, const pc_cloud *cloud, const pc_vote_options *options,
                         pc_tree *tree, vote_job *job) {
  int neighbours = options->neighbours ? options->neighbours : PC_FIT_NEIGHBOURS, valid = 0;
  {
    pc_survey *survey = PC_ZEROED(ctx, pc_survey, 1);
    if (!survey || !(options->neighbours ? pc_tree_of(ctx, cloud, &survey->tree)
                                         : pc_flat_tree(ctx, cloud, 1, &survey->tree)))
      return false;
    if (!pc_fit_locally(ctx, survey, neighbours)) return false;
    job->survey = survey;
  }
  *tree = job->survey->tree;
  for (int i = 0; i < cloud->count; i++) valid += pc_is_valid(cloud->points[i]);
  if (tree->count < valid && !pc_build_tree(ctx, cloud, &job->survey->tree.frame, 1, tree)) return false;
  job->neighbours = neighbours;
  job->batches = job->survey_batches = pc_make_batches(ctx, &job->survey->tree, neighbours);
  pc_tree voters;
  if (options->method == PC_VOTE_PLANE && pc_thin_tree(ctx, &job->survey->tree, VOTER_STRIDE, &voters))
    job->batches = pc_make_batches(ctx, &voters, neighbours);
  return run_pass(ctx, job, options->method);
}

static float *add_floats(pc_context *ctx, pc_cloud *cloud, const char *name, int width, float blank) {
  pc_field *field = pc_add_field(ctx, cloud, name, PC_F32, width);
  float *values = field ? field->data : NULL;
  for (size_t i = 0; values && i < (size_t)cloud->count * width; i++) values[i] = blank;
  return values;
}

// A normal that is not defined is NaN.
static pc_cloud *with_outcome(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree, const outcome *o) {
  pc_cloud *voted = pc_cloud_like(ctx, cloud, "", 4);
  if (!voted) return NULL;
  float *normals = add_floats(ctx, voted, "normal", 3, NAN), *stick = add_floats(ctx, voted, "stick", 1, 0);
  float *plate = add_floats(ctx, voted, "plate", 1, 0), *ball = add_floats(ctx, voted, "ball", 1, 0);
  if (ctx->failed) return NULL;
  pc_frame frame = tree->frame;
  if (cloud->has_viewpoint) pc_to_frame(&frame, cloud->viewpoint, frame.facing);
  for (int i = 0; i < tree->count; i++) {
    size_t at = tree->order[i];
    pc_plane plane = {{o->x[i], o->y[i], o->z[i]},
                      -(o->x[i] * tree->x[i] + o->y[i] * tree->y[i] + o->z[i] * tree->z[i])};
    double sign = pc_dot(plane.n, plane.n) < 0.5 ? NAN : pc_faces_away(&plane, &frame) ? -1 : 1;
    for (int k = 0; k < 3; k++) normals[3 * at + k] = (float)(sign * plane.n[k]);
    stick[at] = o->stick[i], plate[at] = o->plate[i], ball[at] = o->ball[i];
  }
  return voted;
}

pc_cloud *pc_vote(pc_context *ctx, const pc_cloud *cloud, const pc_vote_options *options) {
  pc_tree tree;
  vote_job job = {.receivers = &tree, .max_scatter = (float)options->max_scatter};
  bool by_radius = options->method == PC_VOTE_BALL || options->method == PC_VOTE_STICK;
  return (by_radius ? vote_by_radius : vote_by_fits)(ctx, cloud, options, &tree, &job)
             ? with_outcome(ctx, cloud, &tree, &job.out)
             : NULL;
}

bool pc_normals_in_order(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree, float *normals[3]) {
  const pc_field *field = pc_find_field(cloud, "normal");
  if (!field || field->width != 3) return pc_fail(ctx, "the cloud has no normals: call :vote() first");
  float(*given)[3] = field->type == PC_F32 ? field->data : pc_scratch(ctx, cloud->count, sizeof *given);
  for (int k = 0; k < 3; k++) normals[k] = PC_SCRATCH(ctx, float, tree->count);
  if (ctx->failed) return false;
  if (field->type != PC_F32)
    pc_convert(pc_dense(given, PC_F32), pc_dense(field->data, field->type), 3 * (size_t)cloud->count);
  for (int i = 0; i < tree->count; i++) {
    const float *n = given[tree->order[i]];
    float length = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int k = 0; k < 3; k++) normals[k][i] = length > 0 && length < INFINITY ? n[k] / length : 0;
  }
  return true;
}
