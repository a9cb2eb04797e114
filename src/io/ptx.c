// Leica's PTX: scans, each with a grid and a pose, whose points come column by column.
#include "io/clouds.h"

// A header's lines: two counts, the scanner's place and axes, and a matrix that takes a row vector
// from the scanner's frame to the site's.
enum { POSE_LINES = 4, MATRIX_LINES = 4 };
enum { INTENSITY = 3, MOST_NUMBERS = 7, SCAN = MOST_NUMBERS, SLOTS };

typedef struct {
  long long columns, rows;
  double matrix[MATRIX_LINES][4];
} header;

typedef struct {
  pc_context *ctx;
  pc_text file, rest;
  double (*points)[SLOTS];
  long long count;
  int numbers; // a point has, at most
} reader;

static bool take_header(pc_text *rest, header *h) {
  if (!pc_parse_count(pc_take_filled_line(rest), &h->columns) ||
      !pc_parse_count(pc_take_filled_line(rest), &h->rows))
    return false;
  for (int k = 0; k < POSE_LINES; k++)
    if (pc_parse_numbers(pc_take_filled_line(rest), (double[3]){0}, 3) != 3) return false;
  for (int k = 0; k < MATRIX_LINES; k++)
    if (pc_parse_numbers(pc_take_filled_line(rest), h->matrix[k], 4) != 4) return false;
  return true;
}

bool pc_is_ptx(pc_text file) { return take_header(&file, &(header){0}); }

// Zeros stand for a ray with no return.
static bool take_point(reader *r, const header *h, int scan) {
  pc_text line = pc_take_filled_line(&r->rest);
  double own[MOST_NUMBERS] = {0}, *point = r->points[r->count++];
  int numbers = pc_parse_numbers(line, own, MOST_NUMBERS);
  if (numbers != 3 && numbers != INTENSITY + 1 && numbers != MOST_NUMBERS)
    return pc_fail(r->ctx, "line %ld: \"%.*s\" is not x, y, z, intensity and perhaps a colour",
                   pc_line_number(r->file, line.at), PC_QUOTE(line));
  r->numbers = pc_maxi(r->numbers, numbers);
  memcpy(point, own, sizeof own);
  for (int k = 0; k < 3; k++) {
    const double column[3] = {h->matrix[0][k], h->matrix[1][k], h->matrix[2][k]};
    point[k] = pc_dot(own, own) > 0 ? pc_dot(own, column) + h->matrix[3][k] : NAN;
  }
  point[SCAN] = scan;
  return true;
}

static bool take_scan(reader *r, header *h, int scan, bool wanted) {
  const char *start = r->rest.at;
  if (!take_header(&r->rest, h))
    return pc_fail(r->ctx, "line %ld starts no header of a scan", pc_line_number(r->file, start));
  double count = (double)h->columns * (double)h->rows;
  for (long long i = 0; (double)i < count && !r->ctx->failed; i++) {
    if (!pc_length(r->rest))
      return pc_fail(r->ctx, "is cut short: scan %d promises %.0f points, but has %lld", scan, count, i);
    if (wanted)
      take_point(r, h, scan);
    else
      pc_take_filled_line(&r->rest);
    if (i % PC_POLL_ROWS == 0) pc_proceed(r->ctx);
  }
  return !r->ctx->failed;
}

// To keep the file's order, each of the scan's columns is a row of the grid.
static void set_grid_and_pose(pc_table *table, const header *h) {
  double axes[3][3];
  for (int k = 0; k < 3; k++) memcpy(axes[k], h->matrix[k], sizeof axes[k]);
  pc_quaternion_of_axes(axes, table->orientation);
  memcpy(table->viewpoint, h->matrix[3], sizeof table->viewpoint);
  table->has_viewpoint = true;
  table->width = h->rows;
  table->height = h->columns;
}

static bool add_columns(const reader *r, pc_table *table, bool several) {
  static const char *const NAMES[SLOTS] = {"x", "y", "z", "intensity", "red", "green", "blue", "scan"};
  table->rows = r->count;
  for (int k = 0; k < SLOTS; k++) {
    if (k == SCAN ? !several : k >= r->numbers) continue;
    pc_table_column *column = pc_add_named_columns(r->ctx, table, NAMES[k], k > INTENSITY ? PC_I32 : PC_F64);
    if (!column) return false;
    column->values = pc_component(pc_dense(r->points, PC_F64), k, SLOTS);
  }
  return true;
}

bool pc_read_ptx(pc_context *ctx, pc_text file, int wanted, pc_table *table) {
  file = pc_trim(file);
  reader r = {ctx, file, file, pc_scratch(ctx, pc_most_rows(file, 3), sizeof *r.points), .numbers = 3};
  header h = {0};
  int scans = 0;
  while (pc_length(r.rest) && (!wanted || scans < wanted) && !ctx->failed) {
    scans++;
    take_scan(&r, &h, scans, !wanted || scans == wanted);
  }
  if (scans < wanted) return pc_fail(ctx, "has %d scans, so there is no scan %d", scans, wanted);
  bool several = !wanted && scans > 1;
  if (!several) set_grid_and_pose(table, &h);
  return !ctx->failed && add_columns(&r, table, several);
}
