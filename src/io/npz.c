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

static const char *first_entry(pc_text file) {
  const char *end = pc_length(file) >= END_SIZE ? file.end - END_SIZE : NULL;
  while (end && memcmp(end, "PK\5\6", 4) != 0) end = end > file.at ? end - 1 : NULL;
  return end ? part(file, number_at(end + END_DIRECTORY, PC_U32), ENTRY_SIZE) : NULL;
}

static const char *next_entry(pc_text file, const char *entry) {
  size_t size = ENTRY_SIZE;
  for (int k = 0; k < 3; k++) size += number_at(entry + NAME_LENGTH + 2 * k, PC_U16); // name, extras, comment
  return part(file, (size_t)(entry - file.at) + size, ENTRY_SIZE);
}

// Empty if the entry is no array.
static pc_text array_name(pc_text file, const char *entry) {
  size_t length = number_at(entry + NAME_LENGTH, PC_U16), suffix = strlen(".npy");
  const char *name = part(file, (size_t)(entry - file.at) + ENTRY_SIZE, length);
  if (!name || length < suffix || memcmp(name + length - suffix, ".npy", suffix) != 0) return pc_text_of("");
  return (pc_text){name, name + length - suffix};
}

static const char *find_entry(pc_context *ctx, pc_text file, const char *name, const char *usual) {
  const char *wanted = name ? name : usual, *last = NULL;
  char names[200] = "";
  size_t count = 0, length = 0;
  for (const char *entry = first_entry(file); entry && memcmp(entry, "PK\1\2", 4) == 0;
       entry = next_entry(file, entry)) {
    pc_text own = array_name(file, entry);
    if (!pc_length(own)) continue;
    if (pc_length(own) == strlen(wanted) && pc_has_magic(own, wanted)) return entry;
    if (length < sizeof names)
      length += snprintf(names + length, sizeof names - length, " %.*s", PC_QUOTE(own));
    last = entry;
    count++;
  }
  if (count == 1 && !name) return last;
  if (!count)
    pc_fail(ctx, "is a zip archive that is cut short or holds no NumPy array: unpack it with unzip");
  if (!*wanted) pc_fail(ctx, "has several arrays; the option 'array' names one of:%s", names);
  pc_fail(ctx, "has no array \"%s\"; the option 'array' names one of:%s", wanted, names);
  return NULL;
}

static voidpf allocate(voidpf ctx, uInt count, uInt size) { return pc_scratch(ctx, count, size); }
static void keep_until_the_end(voidpf ctx PC_UNUSED, voidpf block PC_UNUSED) {}

static bool inflate_member(pc_context *ctx, pc_text *data, size_t size) {
  char *out = size / MAX_DEFLATE_RATIO <= pc_length(*data) ? PC_SCRATCH(ctx, char, size) : NULL;
  z_stream z = {.next_in = (Bytef *)data->at,
                .avail_in = (uInt)pc_length(*data),
                .next_out = (Bytef *)out,
                .avail_out = (uInt)size,
                .zalloc = allocate,
                .zfree = keep_until_the_end,
                .opaque = ctx};
  if (!out || inflateInit2(&z, -MAX_WBITS) != Z_OK || inflate(&z, Z_FINISH) != Z_STREAM_END) return false;
  *data = (pc_text){out, out + z.total_out};
  return true;
}

static bool unpack_member(pc_context *ctx, pc_text *file, const char *entry) {
  const char *member = part(*file, number_at(entry + MEMBER, PC_U32), MEMBER_SIZE);
  if (!member) return false;
  size_t packed = number_at(entry + PACKED, PC_U32);
  size_t skipped = MEMBER_SIZE + number_at(member + MEMBER_NAME_LENGTH, PC_U16) +
                   number_at(member + MEMBER_NAME_LENGTH + 2, PC_U16);
  const char *data = part(*file, (size_t)(member - file->at) + skipped, packed);
  if (!data) return false;
  *file = (pc_text){data, data + packed};
  if (number_at(entry + METHOD, PC_U16) != STORED &&
      !inflate_member(ctx, file, number_at(entry + UNPACKED, PC_U32)))
    return false;
  return crc32_z(0, (const Bytef *)file->at, pc_length(*file)) == number_at(entry + CHECKSUM, PC_U32);
}

bool pc_unpack_npz(pc_context *ctx, pc_text *file, const char *name, const char *usual) {
  const char *entry = find_entry(ctx, *file, name, usual);
  if (entry && unpack_member(ctx, file, entry) && pc_is_npy(*file)) return true;
  return pc_fail(ctx, "its array is damaged, or lies past the limit of 2 GiB");
}

bool pc_open_archive(pc_context *ctx, const char *path, pc_text *file, const char *name, const char *usual) {
  if (!pc_is_zip(*file)) return !name || pc_fail(ctx, "is no .npz, so the option 'array' has no use");
  return !pc_refuse_foreign(ctx, path, *file) && pc_unpack_npz(ctx, file, name, usual);
}
