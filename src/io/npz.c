// One array of a NumPy .npz, which is a zip archive of .npy files.
#include "io/npy.h"

#include <zlib.h>

// Offsets in the archive's last record, in an entry of its directory, and before a member.
enum { END_SIZE = 22, END_DIRECTORY = 16 };
enum {
  METHOD = 10,
  CHECKSUM = 16,
  PACKED = 20,
  UNPACKED = 24,
  NAME_LENGTH = 28,
  MEMBER = 42,
  ENTRY_SIZE = 46
};
enum { MEMBER_NAME_LENGTH = 26, MEMBER_SIZE = 30 };
enum { STORED = 0, MAX_DEFLATE_RATIO = 1032 };

static size_t number_at(const char *at, pc_type type) { return (size_t)pc_load(pc_dense(at, type), 0); }

// What follows `offset`, if that is at least `size` bytes.
static const char *part(pc_text file, size_t offset, size_t size) {
  return offset <= pc_length(file) && size <= pc_length(file) - offset ? file.at + offset : NULL;
}

static const char *find_entry(pc_text file, const char *name) {
  const char *end = pc_length(file) >= END_SIZE ? file.end - END_SIZE : NULL;
  while (end && memcmp(end, "PK\5\6", 4) != 0) end = end > file.at ? end - 1 : NULL;
  if (!end) return NULL;
  const char *entry;
  for (size_t at = number_at(end + END_DIRECTORY, PC_U32);
       (entry = part(file, at, ENTRY_SIZE)) && memcmp(entry, "PK\1\2", 4) == 0;) {
    size_t length = number_at(entry + NAME_LENGTH, PC_U16);
    if (length == strlen(name) + 4 && part(file, at + ENTRY_SIZE, length) &&
        memcmp(entry + ENTRY_SIZE, name, length - 4) == 0)
      return entry;
    at += ENTRY_SIZE + length + number_at(entry + NAME_LENGTH + 2, PC_U16) +
          number_at(entry + NAME_LENGTH + 4, PC_U16);
  }
  return NULL;
}

static voidpf allocate(voidpf ctx, uInt count, uInt size) { return pc_scratch(ctx, count, size); }
static void keep_until_the_end(voidpf ctx, voidpf block) { (void)ctx, (void)block; }

bool pc_unpack_npz(pc_context *ctx, pc_text *file, const char *name) {
  const char *entry = find_entry(*file, name),
             *member = entry ? part(*file, number_at(entry + MEMBER, PC_U32), MEMBER_SIZE) : NULL;
  if (!member)
    return pc_fail(ctx, "is cut short, or has no array \"%s\"; the option 'array' names another", name);
  size_t packed = number_at(entry + PACKED, PC_U32), size = number_at(entry + UNPACKED, PC_U32);
  size_t skipped = MEMBER_SIZE + number_at(member + MEMBER_NAME_LENGTH, PC_U16) +
                   number_at(member + MEMBER_NAME_LENGTH + 2, PC_U16);
  const char *data = part(*file, (size_t)(member - file->at) + skipped, packed);
  if (data && number_at(entry + METHOD, PC_U16) == STORED)
    return *file = (pc_text){data, data + packed}, true;
  char *out = data && size / MAX_DEFLATE_RATIO <= packed ? PC_SCRATCH(ctx, char, size) : NULL;
  z_stream z = {.next_in = (Bytef *)data,
                .avail_in = (uInt)packed,
                .next_out = (Bytef *)out,
                .avail_out = (uInt)size,
                .zalloc = allocate,
                .zfree = keep_until_the_end,
                .opaque = ctx};
  if (!out || inflateInit2(&z, -MAX_WBITS) != Z_OK || inflate(&z, Z_FINISH) != Z_STREAM_END ||
      crc32(0, (Bytef *)out, z.total_out) != number_at(entry + CHECKSUM, PC_U32))
    return pc_fail(ctx, "its array \"%s\" is damaged", name);
  *file = (pc_text){out, out + z.total_out};
  return true;
}
