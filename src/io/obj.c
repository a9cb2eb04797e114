// The vertices of a Wavefront OBJ, with the colours that may follow them.
#include "io/clouds.h"

enum { MOST_NUMBERS = 7 }; // x, y, z, and a weight or a colour with perhaps its alpha

typedef struct {
  double (*vertices)[MOST_NUMBERS], (*normals)[3];
  long long vertex_count, normal_count;
  int numbers; // a vertex has, at most
  bool paired; // whether no face gives a vertex another's normal
} mesh;

static pc_text without_comment(pc_text line) {
  const char *mark = memchr(line.at, '#', pc_length(line));
  return (pc_text){line.at, mark ? mark : line.end};
}

bool pc_is_obj(pc_text file) {
  while (pc_length(file)) {
    pc_text line = without_comment(pc_take_line(&file)), key = pc_take_word(&line);
    bool opening =
        pc_equals(key, "mtllib") || pc_equals(key, "usemtl") || pc_equals(key, "o") || pc_equals(key, "g");
    if (!pc_length(key) || opening) continue;
    return (pc_equals(key, "v") || pc_equals(key, "vn")) && *key.at == 'v' &&
           pc_parse_numbers(line, (double[MOST_NUMBERS]){0}, MOST_NUMBERS) >= 3;
  }
  return false;
}

// A corner is vertex/texture/normal.
static bool pairs_normals(pc_text corners) {
  for (pc_text corner; pc_length(corner = pc_take_word(&corners));) {
    const char *first = memchr(corner.at, '/', pc_length(corner)),
               *last = memrchr(corner.at, '/', pc_length(corner));
    if (first != last &&
        (first - corner.at != corner.end - last - 1 || memcmp(corner.at, last + 1, first - corner.at) != 0))
      return false;
  }
  return true;
}

static bool read_statement(mesh *m, pc_text line) {
  pc_text key = pc_take_word(&line);
  if (pc_equals(key, "f")) m->paired = m->paired && pairs_normals(line);
  if (pc_equals(key, "vn")) return pc_parse_numbers(line, m->normals[m->normal_count++], 3) == 3;
  if (!pc_equals(key, "v")) return true;
  double *vertex = m->vertices[m->vertex_count++];
  for (int k = 0; k < MOST_NUMBERS; k++) vertex[k] = NAN;
  int numbers = pc_parse_numbers(line, vertex, MOST_NUMBERS);
  m->numbers = pc_maxi(m->numbers, numbers);
  return numbers >= 3 && numbers != 5;
}

bool pc_read_obj(pc_context *ctx, pc_text file, pc_table *table) {
  size_t room = pc_most_rows(file, 3);
  mesh m = {pc_scratch(ctx, room, sizeof *m.vertices), pc_scratch(ctx, room, sizeof *m.normals),
            .paired = true};
  for (pc_text rest = file; pc_length(rest) && pc_proceed(ctx);) {
    pc_text line = pc_take_line(&rest);
    if (!read_statement(&m, without_comment(line)))
      return pc_fail(ctx, "line %ld: \"%.*s\" is no vertex or normal", pc_line_number(file, line.at),
                     PC_QUOTE(line));
  }
  if (!m.vertex_count) return pc_fail(ctx, "has no vertex, so it is no Wavefront OBJ");
  table->rows = m.vertex_count;
  const char *names = m.numbers == 7   ? "x y z red green blue alpha"
                      : m.numbers == 6 ? "x y z red green blue"
                                       : "x y z";
  pc_table_column *columns = pc_add_named_columns(ctx, table, names, PC_F64);
  for (size_t k = 0; columns && k < table->count; k++)
    columns[k].values = pc_component(pc_dense(m.vertices, PC_F64), (int)k, MOST_NUMBERS);
  columns = m.paired && m.normal_count == m.vertex_count
                ? pc_add_named_columns(ctx, table, "nx ny nz", PC_F64)
                : NULL;
  for (int k = 0; columns && k < 3; k++) columns[k].values = pc_component(pc_dense(m.normals, PC_F64), k, 3);
  return !ctx->failed;
}
