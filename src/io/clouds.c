// Picks the reader of a cloud file by its content, and the writer by its extension.
#include "io/clouds.h"

#include "io/images.h"
#include "io/npy.h"
#include "io/raster.h"

enum { UNIT_PROBES = 64 };
static const double UNIT_TOLERANCE = 0.02;

static bool is_ply(pc_text file) { return pc_equals(pc_trim(pc_take_line(&file)), "ply"); }
static bool is_vtk(pc_text file) { return pc_contains(pc_take_filled_line(&file), "vtk DataFile"); }
static bool is_las(pc_text file) { return pc_has_magic(file, "LASF"); }

// The formats that name their own columns, and take no hints.
static const struct format {
  bool (*matches)(pc_text file);
  bool (*read)(pc_context *ctx, pc_text file, pc_table *table);
} FORMATS[] = {{is_las, pc_read_las},
               {is_ply, pc_read_ply},
               {is_vtk, pc_read_vtk},
               {pc_is_pcd, pc_read_pcd},
               {pc_is_obj, pc_read_obj}};

static const struct format *format_of(pc_text file) {
  for (size_t k = 0; k < sizeof FORMATS / sizeof *FORMATS; k++)
    if (FORMATS[k].matches(file)) return &FORMATS[k];
  return NULL;
}

bool pc_is_cloud_format(pc_text file) { return format_of(file) || pc_is_npy(file) || pc_is_ptx(file); }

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
static const char *usual_names(const pc_table *table, size_t count, const char *path) {
  bool pts = pc_has_extension(path, ".pts");
  if (count == 6 && (pts || pc_has_extension(path, ".xyzrgb"))) return "x y z red green blue";
  if (count == 6 && (pc_has_extension(path, ".xyzn") || are_unit_vectors(table, 3))) return "x y z nx ny nz";
  if (count == 7 && pts) return "x y z intensity red green blue";
  return count == 4 && (pts || pc_has_extension(path, ".xyzi")) ? "x y z intensity" : "x y z";
}

bool pc_name_columns(pc_context *ctx, pc_table *table, const char *path, pc_column_names names) {
  if (names.count && (size_t)names.count != table->count)
    return pc_fail(ctx, "has %zu columns, but the option 'columns' names %d", table->count, names.count);
  size_t numeric = 0;
  while (numeric < table->count && !table->columns[numeric].words) numeric++;
  pc_text usual = pc_text_of(names.count ? "" : usual_names(table, numeric, path));
  for (size_t c = 0; c < table->count; c++) {
    pc_text name = names.count ? pc_text_of(names.names[c]) : pc_take_word(&usual);
    if (pc_length(name))
      snprintf(table->columns[c].name, PC_COLUMN_NAME_SIZE, "%.*s", (int)pc_length(name), name.at);
    else
      snprintf(table->columns[c].name, PC_COLUMN_NAME_SIZE, "column%zu", c + 1);
    // This format's colours run to 1, also where they are written as integers.
    if (c >= 3 && c < numeric && pc_has_extension(path, ".xyzrgb")) table->columns[c].type = PC_F64;
  }
  return true;
}

static bool read_list(pc_context *ctx, const char *path, pc_text file, pc_column_names names,
                      pc_table *table) {
  static const char *const HEADED[] = {".ply", ".pcd", ".vtk", ".las", ".laz", ".npy", ".npz", ".ptx"};
  for (size_t k = 0; k < sizeof HEADED / sizeof *HEADED; k++)
    if (pc_has_extension(path, HEADED[k])) return pc_fail(ctx, "does not start as a %s file does", HEADED[k]);
  if (pc_is_binary(file))
    return pc_fail(ctx, "is neither text nor PCD, PLY, VTK, NumPy, LAS or a .bin of floats");
  if (!pc_read_delimited(ctx, file, 3, names, table)) return false;
  if (table->columns[0].name[0]) return true;
  if (table->count <= PC_MAX_PLAIN_COLUMNS) return pc_name_columns(ctx, table, path, names);
  return pc_fail(ctx,
                 "has %zu columns with no names: if it is a matrix of depths, read it with a camera; if not, "
                 "pass the option 'columns'",
                 table->count);
}

static bool is_floats(const char *path, pc_text file, pc_column_names names) {
  bool named =
      pc_has_extension(path, ".bin") || (strcmp(path, "-") == 0 && names.count && pc_is_binary(file));
  return named && !pc_is_cloud_format(file);
}

static bool has_no_names(pc_context *ctx, pc_column_names names) {
  return !names.count || pc_fail(ctx, "names its own columns, so the option 'columns' has no use");
}

static bool read_table(pc_context *ctx, const char *path, pc_text file, pc_cloud_hints hints,
                       pc_table *table) {
  pc_column_names names = hints.columns;
  if (pc_is_npy(file)) return pc_read_npy_table(ctx, file, names, table);
  if (!pc_is_cloud_format(file) && pc_refuse_foreign(ctx, path, file)) return false;
  if (is_floats(path, file, names)) return pc_read_floats(ctx, path, file, names, table);
  if (pc_is_raster(file) || pc_has_extension(path, ".raw"))
    return pc_fail(ctx, "is an image: read it with pc.image.read and a camera, then call :cloud()");
  if (!pc_decode_text(ctx, &file)) return false;
  const struct format *format = format_of(file);
  if (format) return has_no_names(ctx, names) && format->read(ctx, file, table);
  if (pc_is_ptx(file)) return has_no_names(ctx, names) && pc_read_ptx(ctx, file, hints.scan, table);
  if (pc_has_extension(path, ".obj")) return has_no_names(ctx, names) && pc_read_obj(ctx, file, table);
  if (pc_is_colmap(path, file)) return has_no_names(ctx, names) && pc_read_colmap(ctx, file, table);
  return read_list(ctx, path, file, names, table);
}

pc_cloud *pc_parse_cloud(pc_context *ctx, const char *path, pc_text file, pc_cloud_hints hints) {
  if (!pc_open_archive(ctx, path, &file, hints.array, "")) return NULL;
  pc_text text = file;
  if (hints.scan && !(pc_decode_text(ctx, &text) && pc_is_ptx(text)))
    pc_fail(ctx, "is no PTX, so the option 'scan' has no use");
  if (ctx->failed) return NULL;
  if (pc_is_swissranger(file))
    return pc_decode_text(ctx, &file) ? pc_read_swissranger_cloud(ctx, file) : NULL;
  pc_table table = {0};
  return read_table(ctx, path, file, hints, &table) ? pc_cloud_from_table(ctx, &table) : NULL;
}

pc_cloud *pc_read_cloud(pc_context *ctx, const char *path, pc_cloud_hints hints) {
  pc_text file;
  return pc_read_file(ctx, path, &file) ? pc_parse_cloud(ctx, path, file, hints) : NULL;
}

bool pc_write_cloud(pc_context *ctx, const char *path, pc_cloud_output output) {
  enum { ASCII = 1 << PC_ASCII, COMPRESSED = 1 << PC_COMPRESSED, BIG = 1 << PC_BIG_ENDIAN };
  static const struct {
    const char *extension;
    pc_emitter *emit;
    int encodings; // besides the default
    bool typed;    // whether coordinates can be floats or doubles
  } WRITERS[] = {{".pcd", pc_emit_pcd, ASCII | COMPRESSED, true},
                 {".ply", pc_emit_ply, ASCII | BIG, true},
                 {".vtk", pc_emit_vtk, ASCII | BIG, true},
                 {".npy", pc_emit_npy, 0, true},
                 {".las", pc_emit_las, 0, false},
                 {".laz", pc_emit_laz, 0, false},
                 {".csv", pc_emit_csv, ASCII, false},
                 {".tsv", pc_emit_tsv, ASCII, false},
                 {".xyz", pc_emit_xyz, ASCII, false},
                 {".txt", pc_emit_xyz, ASCII, false}};
  for (size_t k = 0; k < sizeof WRITERS / sizeof *WRITERS; k++) {
    if (!pc_has_extension(path, WRITERS[k].extension)) continue;
    if (output.encoding != PC_BINARY && !(WRITERS[k].encodings & 1 << output.encoding))
      return pc_fail(ctx, "%s has no such encoding", WRITERS[k].extension);
    if (output.precision != PC_SUFFICIENT && !WRITERS[k].typed)
      return pc_fail(ctx, "%s holds neither floats nor doubles, so the option 'type' has no use",
                     WRITERS[k].extension);
    return pc_write_file(ctx, path, WRITERS[k].emit, &output);
  }
  return pc_fail(ctx, "a cloud is written as .pcd, .ply, .vtk, .las, .laz, .npy, .csv, .tsv, .xyz or .txt");
}
