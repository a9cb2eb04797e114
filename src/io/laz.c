// LAZ, and COPC as plain LAZ: hands files in memory to LASzip.
#include "io/laz.h"

#include "base/parallel.h"
#include "io/las.h"
#include "io/optional.h"

#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_POINTS = 250000 }; // five of LASzip's usual chunks, so that a seek wastes little

typedef struct {
  FILE *stream;
  char path[32];
} memory_file;

static bool open_memory_file(pc_context *ctx, memory_file *file, const pc_text *pieces, int count) {
  int descriptor = memfd_create("planecut", MFD_CLOEXEC);
  file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file->stream && descriptor >= 0) close(descriptor);
  snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", descriptor);
  for (int k = 0; file->stream && k < count; k++) fwrite(pieces[k].at, 1, pc_length(pieces[k]), file->stream);
  return (file->stream && fflush(file->stream) == 0 && !ferror(file->stream)) ||
         pc_fail(ctx, "there is no room for LASzip's copy of the file");
}

static void close_memory_file(memory_file *file) {
  if (file->stream) fclose(file->stream);
}

typedef struct {
  const pc_laz_codec *codec;
  memory_file file;
  char *records;
  size_t size;
  int chunk;
  char (*problems)[PC_LAZ_PROBLEM_SIZE]; // by chunk
  bool failed;
} decode_job;

static void decode_chunk(void *data, pc_span span) {
  decode_job *job = data;
  if (__atomic_load_n(&job->failed, __ATOMIC_RELAXED)) return;
  if (!job->codec->decode(job->file.path, span.begin, span.end - span.begin,
                          job->records + span.begin * job->size, job->problems[span.begin / job->chunk]))
    __atomic_store_n(&job->failed, true, __ATOMIC_RELAXED);
}

const char *pc_laz_decode(pc_context *ctx, pc_text file, int count, size_t size, bool seekable) {
  decode_job job = {pc_load_optional(ctx, PC_LASZIP), .size = size,
                    .chunk = seekable ? CHUNK_POINTS : count + 1};
  int chunks = pc_ceil_div(count, job.chunk);
  job.records = pc_scratch(ctx, count, size);
  job.problems = pc_zeroed(ctx, chunks, sizeof *job.problems);
  if (!ctx->failed && open_memory_file(ctx, &job.file, &file, 1))
    pc_parallel(ctx, decode_chunk, &job, count, job.chunk);
  close_memory_file(&job.file);
  for (int k = 0; job.failed && k < chunks; k++)
    if (job.problems[k][0]) pc_fail(ctx, "is LAZ that is cut short or damaged (%s)", job.problems[k]);
  return ctx->failed ? NULL : job.records;
}

bool pc_laz_encode(pc_context *ctx, pc_text *head, pc_text points) {
  const pc_laz_codec *codec = pc_load_optional(ctx, PC_LASZIP);
  memory_file las = {0}, laz = {0};
  char problem[PC_LAZ_PROBLEM_SIZE];
  if (codec && open_memory_file(ctx, &las, (pc_text[]){*head, points}, 2) &&
      open_memory_file(ctx, &laz, NULL, 0) && !codec->compress(ctx, las.path, laz.path, problem))
    pc_fail(ctx, "LASzip could not compress the points (%s)", problem);
  close_memory_file(&las);
  if (!ctx->failed) pc_read_file(ctx, laz.path, head);
  close_memory_file(&laz);
  return !ctx->failed;
}
