#include "io/las.h"

enum { WAVE_PACKET_SIZE = 29, SCALAR_TYPES = 10, LAST_TYPE = 30 };

// What a format adds to the first items, in this order.
enum { TIME = 1, COLOUR = 2, INFRARED = 4, WAVE = 8 };
static const int FORMATS[LAS_FORMAT_COUNT] = {0,
                                              TIME,
                                              COLOUR,
                                              TIME | COLOUR,
                                              TIME | WAVE,
                                              TIME | COLOUR | WAVE,
                                              TIME,
                                              TIME | COLOUR,
                                              TIME | COLOUR | INFRARED,
                                              TIME | WAVE,
                                              TIME | COLOUR | INFRARED | WAVE};

typedef struct {
  const char *name;
  pc_type type;
  int bits;
} part;

static const part OLD_PARTS[] = {{"intensity", PC_U16, 0},
                                 {"return_number", PC_U8, 3},
                                 {"number_of_returns", PC_U8, 3},
                                 {"scan_direction_flag", PC_U8, 1},
                                 {"edge_of_flight_line", PC_U8, 1},
                                 {"classification", PC_U8, 5},
                                 {"synthetic", PC_U8, 1},
                                 {"key_point", PC_U8, 1},
                                 {"withheld", PC_U8, 1},
                                 {"scan_angle_rank", PC_I8, 0},
                                 {"user_data", PC_U8, 0},
                                 {"point_source_id", PC_U16, 0},
                                 {0}};
static const part NEW_PARTS[] = {{"intensity", PC_U16, 0},
                                 {"return_number", PC_U8, 4},
                                 {"number_of_returns", PC_U8, 4},
                                 {"synthetic", PC_U8, 1},
                                 {"key_point", PC_U8, 1},
                                 {"withheld", PC_U8, 1},
                                 {"overlap", PC_U8, 1},
                                 {"scanner_channel", PC_U8, 2},
                                 {"scan_direction_flag", PC_U8, 1},
                                 {"edge_of_flight_line", PC_U8, 1},
                                 {"classification", PC_U8, 0},
                                 {"user_data", PC_U8, 0},
                                 {"scan_angle", PC_I16, 0},
                                 {"point_source_id", PC_U16, 0},
                                 {0}};

// Extra bytes of type 1 to 10 are one of these, 11 to 30 are pairs and triples, and 0 is plain bytes.
static const pc_type EXTRA_TYPES[SCALAR_TYPES] = {PC_U8,  PC_I8,  PC_U16, PC_I16, PC_U32,
                                                  PC_I32, PC_U64, PC_I64, PC_F32, PC_F64};

int pc_las_with_colour(int format) {
  static const int COLOURED[LAS_FORMAT_COUNT] = {2, 3, 2, 3, 5, 5, 7, 7, 8, 10, 10};
  return COLOURED[format];
}

// Adds `width` items, named as the columns of one field are. Returns the first.
static pc_las_item *add(pc_context *ctx, pc_las_layout *layout, const char *name, pc_type type, int width) {
  if (layout->count + width > PC_MAX_COLUMNS)
    pc_fail(ctx, "has more than %d numbers a point", PC_MAX_COLUMNS);
  while (layout->count + width > layout->capacity && !ctx->failed)
    layout->items = pc_grow(ctx, layout->items, &layout->capacity, sizeof *layout->items);
  if (ctx->failed) return NULL;
  for (int k = 0; k < width; k++) {
    pc_las_item *item = &layout->items[layout->count++];
    *item = (pc_las_item){.offset = layout->size, .type = type, .scale = 1, .no_data = NAN};
    snprintf(item->name, sizeof item->name, width > 1 ? "%s_%d" : "%s", name, k);
    layout->size += pc_type_size(type);
  }
  return layout->items + layout->count - width;
}

static void add_parts(pc_context *ctx, pc_las_layout *layout, const part *parts) {
  for (int shift = 0; parts->name; parts++) {
    layout->size -= shift > 0;
    pc_las_item *item = add(ctx, layout, parts->name, parts->type, 1);
    if (!item) return;
    item->shift = shift;
    item->bits = parts->bits;
    shift = (shift + parts->bits) % 8;
  }
}

bool pc_las_standard_items(pc_context *ctx, const char *header, int format, pc_las_layout *layout) {
  static const part AXES[] = {{"x", PC_I32, 0}, {"y", PC_I32, 0}, {"z", PC_I32, 0}, {0}};
  static const part RGB[] = {{"red", PC_U16, 0}, {"green", PC_U16, 0}, {"blue", PC_U16, 0}, {0}};
  *layout = (pc_las_layout){0};
  add_parts(ctx, layout, AXES);
  add_parts(ctx, layout, format < LAS_FIRST_NEW_FORMAT ? OLD_PARTS : NEW_PARTS);
  if (FORMATS[format] & TIME) add(ctx, layout, "gps_time", PC_F64, 1);
  if (FORMATS[format] & COLOUR) add_parts(ctx, layout, RGB);
  if (FORMATS[format] & INFRARED) add(ctx, layout, "infrared", PC_U16, 1);
  if (FORMATS[format] & WAVE) add(ctx, layout, "wave_packet", PC_U8, WAVE_PACKET_SIZE);
  for (int k = 0; k < 3 && !ctx->failed; k++) {
    layout->items[k].scale = pc_las_number(header, LAS_SCALES + 8 * k, PC_F64);
    layout->items[k].shift_by = pc_las_number(header, LAS_OFFSETS + 8 * k, PC_F64);
  }
  return !ctx->failed;
}

static int code_of(const char *description) { return (uint8_t)description[LAS_TYPE]; }
static pc_type type_of(int code) { return code ? EXTRA_TYPES[(code - 1) % SCALAR_TYPES] : PC_U8; }

static int width_of(const char *description) {
  int code = code_of(description);
  return code ? (code - 1) / SCALAR_TYPES + 1 : (uint8_t)description[LAS_OPTIONS];
}

size_t pc_las_described_size(const char *description) {
  return code_of(description) > LAST_TYPE
             ? 0
             : width_of(description) * pc_type_size(type_of(code_of(description)));
}

static bool is_taken(const pc_las_layout *layout, const char *name) {
  char first[sizeof layout->items->name + 2];
  snprintf(first, sizeof first, "%s_0", name);
  for (size_t i = 0; i < layout->count; i++)
    if (pc_equals(pc_text_of(layout->items[i].name), name) ||
        pc_equals(pc_text_of(layout->items[i].name), first))
      return true;
  return !*name || strcmp(name, "_") == 0;
}

bool pc_las_described_items(pc_context *ctx, const char *description, pc_las_layout *layout) {
  char name[LAS_NAME_SIZE + 16];
  snprintf(name, sizeof name, "%.*s", LAS_NAME_SIZE, description + LAS_NAME);
  if (is_taken(layout, name))
    snprintf(name, sizeof name, "extra_%.*s", LAS_NAME_SIZE, description + LAS_NAME);
  if (is_taken(layout, name))
    snprintf(name, sizeof name, "extra%d_%.*s", (uint16_t)layout->size, LAS_NAME_SIZE,
             description + LAS_NAME);
  int code = code_of(description), options = code ? description[LAS_OPTIONS] : 0;
  pc_type type = type_of(code), widest = pc_is_float(type)           ? PC_F64
                                         : pc_type_kind(type) == 'i' ? PC_I64
                                                                     : PC_U64;
  pc_las_item *items = add(ctx, layout, name, type, width_of(description));
  for (int k = 0; items && k < width_of(description); k++) {
    if (options & LAS_HAS_SCALE) items[k].scale = pc_las_number(description, LAS_SCALE + 8 * k, PC_F64);
    if (options & LAS_HAS_OFFSET) items[k].shift_by = pc_las_number(description, LAS_OFFSET + 8 * k, PC_F64);
    if (options & LAS_HAS_NO_DATA) items[k].no_data = pc_las_number(description, LAS_NO_DATA + 8 * k, widest);
    if (type == PC_F32) items[k].no_data = (float)items[k].no_data;
  }
  return items;
}

void pc_las_describe(char *description, const char *name, int type) {
  memset(description, 0, LAS_DESCRIPTION_SIZE);
  memcpy(description + LAS_NAME, name, strnlen(name, LAS_NAME_SIZE));
  if (type < 0) description[LAS_OPTIONS] = (char)-type;
  for (int k = 0; k < SCALAR_TYPES; k++)
    if ((int)EXTRA_TYPES[k] == type) description[LAS_TYPE] = (char)(k + 1);
}
