#include "io/file.h"

#include "io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const size_t MAX_FILE = (size_t)16 << 30, MAX_STREAM = (size_t)1 << 30; // bytes
enum { READ_CHUNK = 1 << 26, TEMPORARY_TRIES = 1000 };

static bool fail_with_errno(pc_context *ctx) {
  char buffer[128];
  return pc_fail(ctx, "%s", strerror_r(errno, buffer, sizeof buffer));
}

static bool read_all(pc_context *ctx, int descriptor, size_t limit, pc_text *file) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return fail_with_errno(ctx);
  if (!S_ISREG(status.st_mode) && limit > MAX_STREAM) limit = MAX_STREAM;
  size_t size = 0, capacity = (size_t)status.st_size + 4096;
  char *data = NULL;
  for (ssize_t got = -1; got != 0 && pc_proceed(ctx); size += got > 0 ? (size_t)got : 0) {
    if (size >= limit || (size_t)status.st_size > limit)
      return pc_fail(ctx, "is past the limit of %zu MiB", limit >> 20);
    if (!data) data = PC_SCRATCH(ctx, char, capacity);
    if (size == capacity) data = pc_grow(ctx, data, &capacity, 1);
    if (!data) return false;
    got = read(descriptor, data + size, capacity - size < READ_CHUNK ? capacity - size : READ_CHUNK);
    if (got < 0 && errno != EINTR) return fail_with_errno(ctx);
  }
  if (ctx->failed || size == 0) return pc_fail(ctx, "is empty");
  data[size] = 0;
  *file = (pc_text){data, data + size};
  return true;
}

bool pc_read_file(pc_context *ctx, const char *path, pc_text *file) {
  return pc_read_small_file(ctx, path, MAX_FILE, file);
}

bool pc_read_small_file(pc_context *ctx, const char *path, size_t limit, pc_text *file) {
  if (strcmp(path, "-") == 0) return read_all(ctx, STDIN_FILENO, limit, file);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return fail_with_errno(ctx);
  bool read = read_all(ctx, descriptor, limit, file);
  close(descriptor);
  return read;
}

static bool emit_and_close(pc_context *ctx, int descriptor, pc_emitter *emit, const void *subject) {
  FILE *out = fdopen(descriptor, "wb");
  if (!out) {
    fail_with_errno(ctx);
    close(descriptor);
    return false;
  }
  locale_t host = uselocale(pc_c_locale());
  emit(ctx, out, subject);
  uselocale(host);
  if (fflush(out) != 0 || ferror(out)) fail_with_errno(ctx);
  if (!ctx->failed && fsync(descriptor) != 0 && errno != EINVAL) fail_with_errno(ctx); // a pipe has no disk
  if (fclose(out) != 0) fail_with_errno(ctx);
  return !ctx->failed;
}

// Unlike mkstemp, this leaves the new file's mode to the umask.
static int create_beside(const char *target, char temporary[PATH_MAX]) {
  const char *slash = strrchr(target, '/');
  int folder = slash ? (int)(slash + 1 - target) : 0, descriptor = -1;
  errno = EEXIST;
  for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < TEMPORARY_TRIES; attempt++) {
    if (snprintf(temporary, PATH_MAX, "%.*s.planecut-%d-%d", folder, target, getpid(), attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return -1;
    }
    descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  return descriptor;
}

bool pc_write_file(pc_context *ctx, const char *path, pc_emitter *emit, const void *subject) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) { // a device or a pipe must not be replaced
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? fail_with_errno(ctx) : emit_and_close(ctx, descriptor, emit, subject);
  }
  char resolved[PATH_MAX], temporary[PATH_MAX];
  const char *target = exists ? realpath(path, resolved) : path; // a link keeps pointing at its file
  if (!target || (exists && access(target, W_OK) != 0)) return fail_with_errno(ctx);
  int descriptor = create_beside(target, temporary);
  if (descriptor < 0) return fail_with_errno(ctx);
  if (exists) fchmod(descriptor, old.st_mode & 0777);
  if (emit_and_close(ctx, descriptor, emit, subject) && rename(temporary, target) != 0) fail_with_errno(ctx);
  if (ctx->failed) unlink(temporary);
  return !ctx->failed;
}

bool pc_has_extension(const char *path, const char *extension) {
  size_t length = strlen(path), tail = strlen(extension);
  return length >= tail && strcasecmp_l(path + length - tail, extension, pc_c_locale()) == 0;
}
