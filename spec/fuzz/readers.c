// A libFuzzer target for the readers. PLANECUT_FUZZ ends the input's name. Whatever reads as a
// cloud is written again, so that the writers see odd names and types too.
#include "io/clouds.h"
#include "io/images.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t MAX_BLOCK = (size_t)256 << 20; // a small file must never ask for this much

static void *resize(void *state, void *block, size_t old_size, size_t new_size) {
  (void)state, (void)old_size;
  if (new_size > MAX_BLOCK) abort();
  if (new_size) return malloc(new_size);
  free(block);
  return NULL;
}

static void *keep(pc_context *ctx, size_t bytes) { return pc_scratch(ctx, bytes, 1); }
static bool share(pc_context *ctx, const void *kept) { return ctx && kept; }
static bool cancelled(const pc_context *ctx) { return !ctx; }

// A writer takes far longer than a reader, so each input tries one.
static void write_cloud(pc_context *ctx, const pc_cloud *cloud, size_t choice) {
  static pc_emitter *const emitters[] = {pc_emit_pcd, pc_emit_ply, pc_emit_vtk,
                                         pc_emit_csv, pc_emit_npy, pc_emit_las};
  size_t k = choice / 2 % (sizeof emitters / sizeof *emitters);
  pc_encoding encoding = choice % 2 && k < 4 ? PC_ASCII : PC_BINARY;
  pc_write_file(ctx, "/dev/null", emitters[k], &(pc_cloud_output){cloud, encoding, PC_SUFFICIENT});
}

enum { CLOUD, FRAME, COLOURS, LABELS, KINDS };

static void read_as(int kind, const char *path, const char *name) {
  pc_context ctx = {
      .allocator = {resize, NULL}, .threads = &(pc_threads){.count = 1}, keep, share, cancelled};
  pc_text file;
  if (!pc_read_file(&ctx, path, &file)) kind = KINDS; // it is empty
  const pc_cloud *cloud = kind == CLOUD ? pc_parse_cloud(&ctx, name, file, (pc_cloud_hints){0}) : NULL;
  if (cloud) write_cloud(&ctx, cloud, pc_length(file));
  if (kind == FRAME) pc_parse_image(&ctx, name, file, (pc_frame_hints){true, 4, 3, NULL}, &(pc_type){PC_F32});
  if (kind == COLOURS) pc_read_colours(&ctx, path);
  if (kind == LABELS) pc_read_labels(&ctx, path, "label");
  pc_release(&ctx, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char path[64], name[64];
  int descriptor = memfd_create("input", 0);
  if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size) abort();
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  snprintf(name, sizeof name, "input.%s", getenv("PLANECUT_FUZZ"));
  for (int kind = 0; kind < KINDS; kind++) read_as(kind, path, name);
  close(descriptor);
  return 0;
}
