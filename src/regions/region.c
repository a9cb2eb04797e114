#include "regions/region.h"

enum { CHUNK_SITES = 1 << 12 };

typedef struct {
  const pc_lattice *lattice;
  pc_run_lists members;
  pc_region *regions;
} gather_job;

bool pc_list_runs_by_label(pc_context *ctx, const pc_labels *labels, pc_run_lists *members) {
  members->first = PC_SCRATCH(ctx, int, (size_t)labels->top + 1);
  members->runs = PC_SCRATCH(ctx, pc_run, labels->count);
  if (ctx->failed) return false;
  memset(members->first, -1, ((size_t)labels->top + 1) * sizeof *members->first);
  pc_list_runs(labels->data, 0, labels->count, members->first, members->runs, 0);
  return true;
}

static pc_moments sum_moments(pc_sites sites, const pc_run *runs, int first) {
  pc_moment_lanes sums = {.count = 0};
  for (int r = first; r >= 0; r = runs[r].next)
    for (int at = runs[r].begin; at < runs[r].end; at += PC_LANES)
      pc_add_lanes(&sums, pc_load_sites(sites, at), runs[r].end - at);
  return pc_total(&sums);
}

static double sum_weights(const pc_lattice *lattice, const pc_run *runs, int first) {
  double sum = 0;
  for (int r = first; r >= 0; r = runs[r].next)
    for (int i = runs[r].begin; i < runs[r].end; i++)
      sum += lattice->sites.w[i] > 0 ? lattice->weights[i] : 0;
  return sum;
}

static void gather(void *data, pc_span span) {
  const gather_job *job = data;
  const pc_lattice *lattice = job->lattice;
  const pc_run *runs = job->members.runs;
  for (int n = span.begin; n < span.end; n++) {
    pc_region *region = &job->regions[n];
    int first = job->members.first[n + 1];
    region->moments = sum_moments(lattice->sites, runs, first);
    region->size =
        lattice->weights ? sum_weights(lattice, runs, first) : lattice->weight * region->moments.count;
    region->fit = pc_fit_plane(&region->moments, lattice->frame.model);
    pc_sum_powers(lattice->sites, runs, first, &region->moments, &region->powers);
  }
}

bool pc_gather_regions(pc_context *ctx, const pc_lattice *lattice, const pc_labels *labels,
                       pc_region *regions) {
  gather_job job = {.lattice = lattice, .regions = regions};
  int chunk = (int)pc_min(1 + (double)labels->top * CHUNK_SITES / pc_maxi(labels->count, 1), CHUNK_SITES);
  return pc_list_runs_by_label(ctx, labels, &job.members) &&
         pc_parallel(ctx, gather, &job, labels->top, chunk);
}

pc_ellipse pc_ellipse_of(const pc_region *region) {
  const pc_moments *m = &region->moments;
  pc_symmetric scatter = pc_scatter_of(m);
  pc_spectrum spectrum = pc_eigenvalues(scatter);
  pc_direction along = pc_eigenvector(scatter, spectrum.high);
  pc_ellipse e = {{m->xw / m->ww, m->yw / m->ww, m->zw / m->ww},
                  {sqrt(spectrum.middle / m->ww), sqrt(spectrum.high / m->ww)},
                  {{0}, {along.x, along.y, along.z}}};
  pc_cross(region->fit.plane.n, e.axes[1], e.axes[0]);
  return e;
}
