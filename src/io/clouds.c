#include "io/clouds.h"

#include "io/images.h"
#include "io/npy.h"

enum { UNIT_PROBES = 64 };
static const double UNIT_TOLERANCE = 0.02;

static bool is_ply(pc_text file) { return pc_equals(pc_trim(pc_take_line(&file)), "ply"); }
static bool is_vtk(pc_text file) { return pc_contains(pc_take_filled_line(&file), "vtk DataFile"); }

bool pc_is_cloud_format(pc_text file) {
  return is_ply(file) || is_vtk(file) || pc_is_pcd(file) || pc_is_npy(file);
}

static bool are_unit_vectors(const pc_table *table, int first) {
  int units = 0;
  for (long long row = 0; row < table->rows; row += table->rows / UNIT_PROBES + 1) {
    double length = 0;
    for (int k = 0; k < 3; k++) length += pc_square(pc_load(table->columns[first + k].values, row));
    if (length > 0 && fabs(length - 1) > UNIT_TOLERANCE) return false;
    units += length > 0;
  }
  return units > 0;
}

// The layouts that an extension or the values themselves settle.
static const char *usual_names(const pc_table *table, const char *path) {
  bool pts = pc_has_extension(path, ".pts");
  if (table->count == 6 && (pts || pc_has_extension(path, ".xyzrgb"))) return "x y z red green blue";
  if (table->count == 6 && (pc_has_extension(path, ".xyzn") || are_unit_vectors(table, 3)))
    return "x y z nx ny nz";
  if (table->count == 7 && pts) return "x y z intensity red green blue";
  return table->count == 4 && (pts || pc_has_extension(path, ".xyzi")) ? "x y z intensity" : "x y z";
}

bool pc_name_columns(pc_context *ctx, pc_table *table, const char *path, pc_column_names names) {
  if (names.count && (size_t)names.count != table->count)
    return pc_fail(ctx, "has %zu columns, but the option 'columns' names %d", table->count, names.count);
  pc_text usual = pc_text_of(names.count ? "" : usual_names(table, path));
  for (size_t c = 0; c < table->count; c++) {
    pc_text name = names.count ? pc_text_of(names.names[c]) : pc_take_word(&usual);
    if (pc_length(name))
      snprintf(table->columns[c].name, PC_COLUMN_NAME_SIZE, "%.*s", (int)pc_length(name), name.at);
    else
      snprintf(table->columns[c].name, PC_COLUMN_NAME_SIZE, "column%zu", c + 1);
  }
  return true;
}

static bool read_text(pc_context *ctx, const char *path, pc_text file, pc_column_names names,
                      pc_table *table) {
  static const char *const HEADED[] = {".ply", ".pcd", ".vtk", ".las", ".laz", ".npy"};
  if (pc_refuse_foreign(ctx, path, file)) return false;
  for (size_t k = 0; k < sizeof HEADED / sizeof *HEADED; k++)
    if (pc_has_extension(path, HEADED[k])) return pc_fail(ctx, "does not start as a %s file does", HEADED[k]);
  if (pc_has_extension(path, ".obj") || pc_has_extension(path, ".stl") || pc_has_extension(path, ".off"))
    return pc_fail(ctx, "is a mesh format that is not supported: export it as PLY");
  if (memchr(file.at, 0, pc_length(file)))
    return pc_fail(ctx, "is neither text nor PCD, PLY, VTK, NumPy, LAS or KITTI .bin");
  if (!pc_read_delimited(ctx, file, 3, names, table)) return false;
  return table->columns[0].name[0] || pc_name_columns(ctx, table, path, names);
}

static bool read_table(pc_context *ctx, const char *path, pc_text file, pc_column_names names,
                       pc_table *table) {
  if (pc_is_npy(file)) return pc_read_npy_table(ctx, file, names, table);
  if (pc_has_magic(file, "LASF")) return pc_read_las(ctx, file, table);
  if (pc_has_extension(path, ".bin") && !pc_is_cloud_format(file)) return pc_read_kitti(ctx, file, table);
  if (!pc_decode_text(ctx, &file)) return false;
  if (is_ply(file)) return pc_read_ply(ctx, file, table);
  if (is_vtk(file)) return pc_read_vtk(ctx, file, table);
  return pc_is_pcd(file) ? pc_read_pcd(ctx, file, table) : read_text(ctx, path, file, names, table);
}

pc_cloud *pc_parse_cloud(pc_context *ctx, const char *path, pc_text file, pc_cloud_hints hints) {
  pc_table table = {0};
  if (!pc_is_swissranger(file))
    return read_table(ctx, path, file, hints.columns, &table) ? pc_cloud_from_table(ctx, &table) : NULL;
  const pc_image *image = pc_decode_text(ctx, &file) ? pc_read_swissranger(ctx, file) : NULL;
  return image ? pc_cloud_from_image(ctx, image) : NULL;
}

pc_cloud *pc_read_cloud(pc_context *ctx, const char *path, pc_cloud_hints hints) {
  pc_text file;
  return pc_read_file(ctx, path, &file) ? pc_parse_cloud(ctx, path, file, hints) : NULL;
}

bool pc_write_cloud(pc_context *ctx, const char *path, const pc_cloud *cloud, pc_encoding encoding) {
  enum { ASCII = 1 << PC_ASCII, COMPRESSED = 1 << PC_COMPRESSED, BIG = 1 << PC_BIG_ENDIAN };
  static const struct {
    const char *extension;
    pc_emitter *emit;
    int encodings; // besides the default
  } WRITERS[] = {{".pcd", pc_emit_pcd, ASCII | COMPRESSED},
                 {".ply", pc_emit_ply, ASCII | BIG},
                 {".vtk", pc_emit_vtk, ASCII | BIG},
                 {".csv", pc_emit_csv, ASCII},
                 {".tsv", pc_emit_tsv, ASCII},
                 {".xyz", pc_emit_xyz, ASCII},
                 {".txt", pc_emit_xyz, ASCII},
                 {".npy", pc_emit_npy, 0}};
  for (size_t k = 0; k < sizeof WRITERS / sizeof *WRITERS; k++) {
    if (!pc_has_extension(path, WRITERS[k].extension)) continue;
    if (encoding != PC_BINARY && !(WRITERS[k].encodings & 1 << encoding))
      return pc_fail(ctx, "%s has no such encoding", WRITERS[k].extension);
    return pc_write_file(ctx, path, WRITERS[k].emit, &(pc_cloud_output){cloud, encoding});
  }
  return pc_fail(ctx, "a cloud is written as .pcd, .ply, .vtk, .npy, .csv, .tsv, .xyz or .txt");
}
