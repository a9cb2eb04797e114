#include "shape/net.h"

#include "base/order.h"
#include "cloud/planes.h"
#include "cloud/stages.h"
#include "range/range.h"

static const double MAX_SLANT =
    8; // the tangent of the incidence past which two cells lie across a depth edge
enum { RAY_PROBES = 64, CHUNK_ROWS = 16, CHUNK_POINTS = 1 << 12 };

// The typical angle between a cell's ray and the next in its row, or in its column if that is more.
static double cell_angle(const pc_image *cells) {
  float angles[RAY_PROBES];
  int found = 0, count = pc_pixel_count(cells) - cells->width;
  for (int k = 0; k < pc_mini(RAY_PROBES, count); k++) {
    int i = pc_probe(k, RAY_PROBES, count), column = i % cells->width, row = i / cells->width;
    pc_vec3 own = pc_ray(cells, column, row);
    pc_vec3 next[2] = {pc_ray(cells, pc_maxi(column - 1, 0), row), pc_ray(cells, column, row + 1)};
    angles[found] = 0;
    for (int n = 0; n < 2; n++) {
      pc_vec3 step = {next[n].x - own.x, next[n].y - own.y, next[n].z - own.z};
      if (pc_dot3(next[n], next[n]) > 0) angles[found] = pc_maxf(angles[found], pc_dot3(step, step));
    }
    found += pc_dot3(own, own) > 0;
  }
  return sqrtf(pc_quantile(angles, found, 0.5));
}

static pc_area pixels_of(const pc_net *net, int column, int row) {
  const pc_image *depth = net->source->depth;
  int step = pc_maxi(net->cells.depth->step, 1);
  return (pc_area){column * step, row * step, pc_mini((column + 1) * step, depth->width),
                   pc_mini((row + 1) * step, depth->height)};
}

// A cell has the label of its middle pixel, unless that lies across an edge from it.
static void place_cells(pc_net *net, int32_t *labels) {
  const pc_image *cells = net->cells.depth, *depth = net->source->depth;
  for (int row = 0, cell = 0; row < cells->height; row++)
    for (int column = 0; column < cells->width; column++, cell++) {
      pc_place_pixel(cells, column, row, net->at[cell]);
      if (!labels) continue;
      pc_area area = pixels_of(net, column, row);
      int pixel = (area.top + area.bottom) / 2 * depth->width + (area.left + area.right) / 2;
      bool is_typical =
          fabsf(depth->data[pixel] - cells->data[cell]) < MAX_SLANT * net->angle * cells->data[cell];
      labels[cell] = is_typical ? net->source->labels.data[pixel] : 0;
    }
}

static bool read_label_field(pc_context *ctx, pc_net *net) {
  const pc_field *field = pc_find_field(net->cells.cloud, "label");
  bool read = field && pc_fill_labels(&net->cells.labels, pc_field_column(field, 0));
  return (read && net->cells.labels.top <= net->source->labels.top) || pc_fail(ctx, "the cells need labels");
}

bool pc_make_net(pc_context *ctx, const pc_source *source, pc_source cells, pc_net *net) {
  *net = (pc_net){.source = source, .cells = cells};
  if (cells.depth) pc_image_lattice(ctx, cells.depth, &net->lattice);
  if (cells.cloud) pc_cloud_lattice(ctx, cells.cloud, &net->lattice);
  net->count = net->lattice.count;
  net->at = cells.cloud ? cells.cloud->points : pc_scratch(ctx, net->count, sizeof *net->at);
  int32_t *labels = cells.labels.data ? NULL : PC_SCRATCH(ctx, int32_t, net->count);
  if (ctx->failed) return false;
  if (labels) net->cells.labels = (pc_labels){.count = net->count, .top = source->labels.top, .data = labels};
  if (cells.cloud) return !labels || read_label_field(ctx, net);
  pc_area last = pixels_of(net, cells.depth->width - 1, cells.depth->height - 1);
  if (last.left >= last.right || last.right < source->depth->width || last.top >= last.bottom ||
      last.bottom < source->depth->height)
    return pc_fail(ctx, "these are not the image's cells");
  net->angle = cell_angle(cells.depth);
  place_cells(net, labels);
  return true;
}

bool pc_is_beside(const pc_net *net, int cell, const double point[3]) {
  double distance = pc_distance(point, net->at[cell]);
  if (net->cells.depth) return distance <= MAX_SLANT * net->angle * net->cells.depth->data[cell];
  const int32_t *near = pc_neighbours(&net->lattice, cell, NULL);
  for (int k = 0; k < PC_LINKS; k++)
    if (distance <= pc_distance(net->at[near[k]], net->at[cell])) return true;
  return false;
}

double pc_cell_width(const pc_net *net, int cell) {
  if (net->cells.depth) return net->cells.depth->step > 1 ? net->angle * net->cells.depth->data[cell] : 0;
  bool is_mean = net->lattice.weights && net->lattice.weights[cell] > 1;
  return is_mean ? pc_distance(net->at[cell], net->at[pc_neighbours(&net->lattice, cell, NULL)[0]]) / 2 : 0;
}

typedef struct {
  const pc_net *net;
  pc_transfer transfer;
  int32_t *out;
  const int *points; // a cloud's that are open, and the cell nearest to each, from 1
  const int32_t *nearest;
} transfer_job;

// One cell for each label at or beside a cell.
typedef struct {
  int count, cells[PC_LINKS + 1];
  int32_t sole; // the cell's own label, if there is no other
} choices;

static inline void list_choices(const transfer_job *job, int cell, choices *c) {
  const int32_t *labels = job->transfer.labels->data;
  int32_t room[PC_GRID_LINKS];
  const int32_t *near = pc_neighbours(&job->net->lattice, cell, room);
  c->cells[0] = cell;
  c->count = labels[cell] ? 1 : 0;
  for (int k = 0; k < pc_link_count(&job->net->lattice); k++) {
    bool is_new = labels[near[k]] != 0;
    for (int known = 0; is_new && known < c->count; known++)
      is_new = labels[c->cells[known]] != labels[near[k]];
    if (is_new) c->cells[c->count++] = near[k];
  }
  c->sole = c->count == 1 ? labels[cell] : 0;
}

static void take_cheapest(const transfer_job *job, const choices *c, int item, const double point[3]) {
  double least = INFINITY;
  for (int k = 0; k < c->count; k++) {
    double cost =
        job->transfer.cost(job->transfer.state, c->cells[k], job->net->source->labels.data[item], point);
    if (!(cost < least)) continue;
    least = cost;
    job->out[item] = job->transfer.labels->data[c->cells[k]];
  }
}

static void label_cell(const transfer_job *job, const choices *c, pc_area area) {
  const pc_image *image = job->net->source->depth;
  const int32_t *own = job->net->source->labels.data, sole = c->sole;
  const bool *open = job->transfer.open;
  const float *depth = image->data, middle = job->net->cells.depth->data[c->cells[0]];
  float reach = sole ? (float)(MAX_SLANT * job->net->angle) * middle : -1;
  int32_t *out = job->out;
  for (int row = area.top, width = image->width; row < area.bottom; row++)
    for (int column = area.left, i = row * width + column; column < area.right; column++, i++) {
      double point[3];
      if (!open[own[i]] || !(depth[i] > 0)) continue;
      if (!out[i] && fabsf(depth[i] - middle) <= reach) {
        out[i] = sole;
      } else {
        pc_place_pixel(image, column, row, point);
        take_cheapest(job, c, i, point);
      }
    }
}

static void label_pixels(void *data, pc_span rows) {
  const transfer_job *job = data;
  const int32_t *labels = job->transfer.labels->data, last = job->net->count - 1;
  choices c;
  for (int row = rows.begin, width = job->net->lattice.width; row < rows.end; row++)
    for (int column = 0; column < width; column++) {
      int cell = row * width + column;
      if (!(labels[cell] | labels[pc_maxi(cell - 1, 0)] | labels[pc_mini(cell + 1, last)] |
            labels[pc_maxi(cell - width, 0)] | labels[pc_mini(cell + width, last)]))
        continue;
      list_choices(job, cell, &c);
      if (c.count) label_cell(job, &c, pixels_of(job->net, column, row));
    }
}

static void label_points(void *data, pc_span span) {
  const transfer_job *job = data;
  choices c;
  for (int k = span.begin; k < span.end; k++) {
    int i = job->points[k];
    const double *point = job->net->source->cloud->points[i];
    if (!job->nearest[k]) continue;
    list_choices(job, job->nearest[k] - 1, &c);
    if (c.sole && !job->out[i] && pc_is_beside(job->net, c.cells[0], point))
      job->out[i] = c.sole;
    else
      take_cheapest(job, &c, i, point);
  }
}

static bool label_cloud(pc_context *ctx, transfer_job *job) {
  const pc_source *source = job->net->source;
  int *points = PC_SCRATCH(ctx, int, source->cloud->count), *numbers = pc_identity(ctx, job->net->count + 1);
  pc_cloud open = {.points = pc_scratch(ctx, source->cloud->count, sizeof *open.points)};
  if (ctx->failed) return false;
  for (int i = 0; i < source->cloud->count; i++) {
    if (!job->transfer.open[source->labels.data[i]]) continue;
    memcpy(open.points[open.count], source->cloud->points[i], sizeof *open.points);
    points[open.count++] = i;
  }
  pc_labels cells = {.count = job->net->count, .top = job->net->count, .data = numbers + 1};
  const pc_labels *nearest = pc_carry(ctx, &open, job->net->cells.cloud, &cells, INFINITY);
  if (!nearest) return false;
  job->points = points;
  job->nearest = nearest->data;
  return pc_parallel(ctx, label_points, job, open.count, CHUNK_POINTS);
}

pc_labels *pc_label_source(pc_context *ctx, const pc_net *net, const pc_transfer *transfer) {
  pc_labels map = {
      .count = net->source->labels.top, .top = transfer->labels->top, .data = (int32_t *)transfer->map + 1};
  pc_labels *out = pc_relabel(ctx, &net->source->labels, &map);
  if (!out) return NULL;
  out->top = transfer->labels->top;
  transfer_job job = {.net = net, .transfer = *transfer, .out = out->data};
  if (net->cells.cloud) return label_cloud(ctx, &job) ? out : NULL;
  return pc_parallel(ctx, label_pixels, &job, net->cells.depth->height, CHUNK_ROWS) ? out : NULL;
}
