// Tensor voting with the grid as the neighbourhood: the local planes around a pixel vote for its
// normal (see cluster/votes.h). Voters lie a fit's radius apart, since nearer ones would say the same.
#include "range/vote.h"

#include "cluster/votes.h"
#include "range/range.h"

enum { REACH = 2, CHUNK_PIXELS = 1 << 11 }; // voters on each side of a pixel

// All arrays have a margin of zeros, so that no loop tests for the image's edge.
typedef struct {
  const pc_image *wide, *narrow; // local planes, as normal / distance
  int radius, margin;
  ptrdiff_t pitch;
  float *sites[4];
  float *normal[3], *nearness; // of each voter's plane: 1 / distance
  float *roughness;            // the mean squared error at its window's rim, in units of the noise
  pc_image *out;
} vote_job;

static size_t padded_index(const vote_job *job, int column, int row) {
  return (row + job->margin) * job->pitch + column + job->margin;
}

// Returns the planes' unit normals, which are zero where there is none.
static inline pc_vectors load_planes(const pc_image *planes, int column, int row, pc_floats *nearness) {
  float *const channels[3] = {pc_channel(planes, 0), pc_channel(planes, 1), pc_channel(planes, 2)};
  pc_vectors plane = pc_load3(channels, (size_t)row * planes->width + column);
  pc_floats length = pc_root(pc_dots(plane, plane));
  pc_mask defined = pc_positive(length) & pc_first_lanes(planes->width - column);
  *nearness = pc_only(defined, length);
  return pc_add_where3(defined, pc_splat3((pc_vec3){0}), pc_times(plane, 1 / length));
}

// Of the sites at `at` over planes, in units of their noise.
static inline pc_floats heights(const vote_job *job, size_t at, pc_vectors normal, pc_floats nearness) {
  return nearness * pc_dots(normal, pc_load3(job->sites, at)) + pc_loadf(job->sites[3] + at);
}

static inline pc_floats roughness_of(const vote_job *job, size_t at, pc_vectors normal, pc_floats nearness) {
  pc_floats squares = {0}, count = {0};
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      size_t rim = at + job->radius * (dy * job->pitch + dx);
      pc_floats height = heights(job, rim, normal, nearness);
      squares += height * height;
      count = pc_add_where(pc_positive(pc_loadf(job->sites[3] + rim)), count, pc_splat(1));
    }
  return squares / pc_higher(count, pc_splat(1));
}

static void prepare_voters(void *data, pc_span rows) {
  const vote_job job = *(vote_job *)data;
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < job.out->width; column += PC_LANES) {
      size_t at = padded_index(&job, column, row);
      pc_floats nearness;
      pc_vectors normal = load_planes(job.wide, column, row, &nearness);
      pc_storef(job.normal[0] + at, normal.x);
      pc_storef(job.normal[1] + at, normal.y);
      pc_storef(job.normal[2] + at, normal.z);
      pc_storef(job.nearness + at, nearness);
      pc_storef(job.roughness + at, roughness_of(&job, at, normal, nearness));
    }
}

static inline pc_tensors gather_planes(const vote_job *job, size_t at, pc_vectors own) {
  pc_tensors t = {.xx = {0}};
  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++) {
      size_t voter = at + job->radius * (dy * job->pitch + dx);
      pc_vectors normal = pc_load3(job->normal, voter);
      pc_floats height = heights(job, at, normal, pc_loadf(job->nearness + voter));
      pc_cast vote = pc_plane_vote(normal, pc_loadf(job->roughness + voter), height, 1, own);
      pc_add_outer(&t, vote.u, vote.weight);
    }
  pc_trust_bends(&t, own);
  return t;
}

static inline void vote_lanes(const vote_job *job, int column, int row) {
  size_t at = padded_index(job, column, row);
  pc_floats nearness;
  pc_vectors own = load_planes(job->narrow, column, row, &nearness);
  own = pc_add_where3(pc_at_most(nearness, pc_splat(0)), own, pc_load3(job->normal, at));
  pc_tensors t = gather_planes(job, at, own);
  pc_saliencies outcome = pc_count_votes(&t);
  pc_floats facing = -pc_dots(outcome.normal, pc_load3(job->sites, at));
  pc_vectors normal = pc_times(outcome.normal, facing / pc_magnitude(facing)); // NaN where there is none
  const pc_floats channels[] = {normal.x, normal.y, normal.z, outcome.stick, outcome.plate, outcome.ball};
  pc_mask has_data = pc_positive(pc_loadf(job->sites[3] + at));
  for (int k = 0; k < job->out->channels; k++)
    pc_store_first(pc_channel(job->out, k) + (size_t)row * job->out->width + column,
                   pc_select(has_data, channels[k], pc_splat(NAN)), job->out->width - column);
}

static void vote_rows(void *data, pc_span rows) {
  const vote_job job = *(vote_job *)data;
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < job.out->width; column += PC_LANES) vote_lanes(&job, column, row);
}

pc_image *pc_vote_image(pc_context *ctx, const pc_image *depth, int radius) {
  vote_job job = {.radius = radius, .margin = REACH * radius, .out = pc_image_like(ctx, depth, PC_VALUES, 6)};
  pc_lattice lattice;
  if (!job.out || !pc_image_lattice(ctx, depth, &lattice)) return NULL;
  pc_sites sites = lattice.sites;
  job.wide = pc_local_planes(ctx, depth, radius);
  job.narrow = pc_local_planes(ctx, depth, pc_ceil_div(radius, 2));
  job.pitch = depth->width + PC_LANES + job.margin; // one margin serves both sides
  size_t size = padded_index(&job, 0, depth->height + job.margin);
  for (int k = 0; k < 4; k++) job.sites[k] = PC_ZEROED(ctx, float, size);
  for (int k = 0; k < 3; k++) job.normal[k] = PC_ZEROED(ctx, float, size);
  job.nearness = PC_ZEROED(ctx, float, size);
  job.roughness = PC_ZEROED(ctx, float, size);
  if (ctx->failed) return NULL;
  const float *const coordinates[4] = {sites.x, sites.y, sites.z, sites.w};
  for (int k = 0; k < 4; k++)
    for (int row = 0; row < depth->height; row++)
      memcpy(job.sites[k] + padded_index(&job, 0, row), coordinates[k] + (size_t)row * depth->width,
             depth->width * sizeof(float));
  int chunk = pc_rows_in_chunk(depth, CHUNK_PIXELS);
  return pc_parallel(ctx, prepare_voters, &job, depth->height, chunk) &&
                 pc_parallel(ctx, vote_rows, &job, depth->height, chunk)
             ? job.out
             : NULL;
}
