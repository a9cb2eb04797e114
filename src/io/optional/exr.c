// EXR through OpenEXR's C library: the channels of the first part that hold depth, points or colour.
#include "io/optional.h"
#include "io/raster.h"

#include <openexr.h>
#include <strings.h>

typedef struct {
  pc_context *ctx;
  pc_text file;
  exr_context_t exr;
  exr_decode_pipeline_t pipeline;
  int chosen[3];         // the file's channel for each of the raster's
  exr_attr_box2i_t data; // the pixels that are stored
  exr_attr_box2i_t frame;
  float *block; // a chunk, with one whole channel after another
  char problem[200];
} decoder;

static int64_t size_of(exr_const_context_t exr PC_UNUSED, void *state) {
  return (int64_t)pc_length(((decoder *)state)->file);
}

static int64_t read_bytes(exr_const_context_t exr, void *state, void *out, uint64_t wanted, uint64_t offset,
                          exr_stream_error_func_ptr_t report PC_UNUSED) {
  uint64_t size = size_of(exr, state), left = offset < size ? size - offset : 0;
  uint64_t count = wanted < left ? wanted : left;
  if (count) memcpy(out, ((decoder *)state)->file.at + offset, count);
  return (int64_t)count;
}

static void note(exr_const_context_t exr, exr_result_t code PC_UNUSED, const char *message) {
  void *state = NULL;
  if (exr && exr_get_user_data(exr, &state) == EXR_ERR_SUCCESS && state)
    snprintf(((decoder *)state)->problem, sizeof((decoder *)state)->problem, "%s", message);
}

// Renderers put a layer's name and a dot before a channel's.
static int find_channel(const exr_attr_chlist_t *list, const char *ending) {
  for (int c = 0; c < list->num_channels; c++) {
    const char *name = list->entries[c].name.str;
    size_t length = strlen(name), tail = strlen(ending);
    if (strcasecmp(name, ending + (*ending == '.')) == 0) return c;
    if (*ending == '.' && length > tail && strcasecmp(name + length - tail, ending) == 0) return c;
  }
  return -1;
}

// Returns how many.
static int choose_channels(decoder *d, const exr_attr_chlist_t *list) {
  static const char *const SETS[][3] = {
      {".depth.Z"}, {".depth.V"}, {".depth"}, {"X", "Y", "Z"}, {"Z"}, {"R", "G", "B"}, {"Y"}, {"V"}, {"R"}};
  for (size_t s = 0; s < sizeof SETS / sizeof *SETS; s++) {
    int count = SETS[s][1] ? 3 : 1, found = 0;
    for (int k = 0; k < count; k++) {
      d->chosen[k] = find_channel(list, SETS[s][k]);
      found += d->chosen[k] >= 0;
    }
    if (found == count) return count;
  }
  d->chosen[0] = 0;
  return list->num_channels == 1;
}

// Every channel is unpacked: version 3.1 misplaces the others when one is left out.
static bool unpack(decoder *d, const exr_chunk_info_t *chunk) {
  exr_decode_pipeline_t *p = &d->pipeline;
  if ((p->channels ? exr_decoding_update : exr_decoding_initialize)(d->exr, 0, chunk, p)) return false;
  d->block = pc_scratch(d->ctx, (size_t)chunk->width * chunk->height, p->channel_count * sizeof(float));
  for (int c = 0; d->block && c < p->channel_count; c++) {
    exr_coding_channel_info_t *channel = &p->channels[c];
    channel->decode_to_ptr = (uint8_t *)(d->block + (size_t)c * chunk->width * chunk->height);
    channel->user_data_type = EXR_PIXEL_FLOAT;
    channel->user_bytes_per_element = sizeof(float);
    channel->user_pixel_stride = sizeof(float);
    channel->user_line_stride = chunk->width * (int)sizeof(float);
  }
  return d->block && !exr_decoding_choose_default_routines(d->exr, 0, p) && !exr_decoding_run(d->exr, 0, p);
}

// The stored pixels may cover less than the frame, or more.
static void paste(const decoder *d, const exr_chunk_info_t *chunk, long left, long top, pc_raster *raster) {
  const long first = left < 0 ? -left : 0, end = (long)pc_min(chunk->width, (double)(raster->width - left));
  for (int k = 0; k < raster->channels; k++)
    for (long row = top < 0 ? -top : 0; first < end && row < chunk->height && top + row < raster->height;
         row++)
      pc_convert(
          pc_column_from(pc_component(raster->values, k, raster->channels),
                         (top + row) * raster->width + left + first),
          pc_dense(d->block + ((long)d->chosen[k] * chunk->height + row) * chunk->width + first, PC_F32),
          end - first);
}

static long long width_of(exr_attr_box2i_t box) { return (long long)box.max.x - box.min.x + 1; }
static long long height_of(exr_attr_box2i_t box) { return (long long)box.max.y - box.min.y + 1; }

static bool read_chunks(decoder *d, bool tiled, pc_raster *raster) {
  int32_t width = (int32_t)width_of(d->data), height = 0;
  if (tiled ? exr_get_tile_sizes(d->exr, 0, 0, 0, &width, &height)
            : exr_get_scanlines_per_chunk(d->exr, 0, &height))
    return false;
  size_t mark = pc_mark(d->ctx);
  for (int top = 0; top < height_of(d->data) && pc_proceed(d->ctx); top += height)
    for (int left = 0; left < width_of(d->data); left += width) {
      exr_chunk_info_t chunk;
      if (tiled ? exr_read_tile_chunk_info(d->exr, 0, left / width, top / height, 0, 0, &chunk)
                : exr_read_scanline_chunk_info(d->exr, 0, d->data.min.y + top, &chunk))
        return false;
      if (!unpack(d, &chunk)) return false;
      paste(d, &chunk, (long)d->data.min.x + left - d->frame.min.x,
            (long)d->data.min.y + top - d->frame.min.y, raster);
      pc_release(d->ctx, mark);
    }
  return !d->ctx->failed;
}

static bool decode(decoder *d, pc_raster *raster) {
  const exr_attr_chlist_t *list;
  exr_storage_t storage;
  if (exr_get_channels(d->exr, 0, &list) || exr_get_storage(d->exr, 0, &storage) ||
      exr_get_data_window(d->exr, 0, &d->data) || exr_get_display_window(d->exr, 0, &d->frame))
    return false;
  bool flat = storage == EXR_STORAGE_SCANLINE || storage == EXR_STORAGE_TILED;
  for (int c = 0; c < list->num_channels; c++)
    flat &= list->entries[c].x_sampling == 1 && list->entries[c].y_sampling == 1;
  if (!flat) return pc_fail(d->ctx, "is a deep or subsampled EXR: flatten it with oiiotool");
  int channels = choose_channels(d, list);
  if (!channels)
    return pc_fail(d->ctx, "has no channel called Z, depth, Y or R: pick one with oiiotool --ch");
  if (!pc_check_size(d->ctx, width_of(d->data), height_of(d->data))) return false;
  float *values = pc_raster_new(d->ctx, raster, width_of(d->frame), height_of(d->frame), channels, PC_F32);
  for (size_t i = 0; values && i < (size_t)raster->width * raster->height * channels; i++) values[i] = NAN;
  return values && read_chunks(d, storage == EXR_STORAGE_TILED, raster);
}

PC_EXPORT bool pc_decode_exr(pc_context *ctx, pc_text file, pc_raster *raster) {
  decoder d = {.ctx = ctx, .file = file, .problem = "it is damaged"};
  exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
  setup.user_data = &d;
  setup.error_handler_fn = note;
  setup.read_fn = read_bytes;
  setup.size_fn = size_of;
  if (exr_start_read(&d.exr, "EXR", &setup) || !decode(&d, raster))
    pc_fail(ctx, "is an EXR that OpenEXR cannot read (%s)", d.problem);
  if (d.pipeline.channels) exr_decoding_destroy(d.exr, &d.pipeline);
  exr_finish(&d.exr);
  return !ctx->failed;
}
