// The compression of LAZ, through LASzip. Its functions return 0 if they succeed.
#include "io/laz.h"
#include "io/optional.h"

#include <laszip/laszip_api.h>
#include <string.h>

enum { FIRST_NEW_FORMAT = 6, OLD_CORE = 20, SHARED_CORE = 14, POLL_POINTS = 1 << 14 };

// A bit for each point format that has these.
enum { TIMED = 0x7FA, COLOURED = 0x5AC, INFRARED = 0x500, WAVES = 0x630 };

typedef struct {
  laszip_POINTER zip;
  laszip_header_struct *header;
  laszip_point_struct *point;
} handle;

static bool create(handle *h) {
  return !laszip_create(&h->zip) && !laszip_get_header_pointer(h->zip, &h->header) &&
         !laszip_get_point_pointer(h->zip, &h->point);
}

static bool open_reader(handle *h, const char *path) {
  return create(h) && !laszip_open_reader(h->zip, path, &(laszip_BOOL){0});
}

static void note_problem(const handle *h, char *problem) {
  char *error = NULL;
  if (h->zip && !laszip_get_error(h->zip, &error) && *error)
    snprintf(problem, PC_LAZ_PROBLEM_SIZE, "%s", error);
}

static void close_reader(handle *h) {
  if (!h->zip) return;
  laszip_close_reader(h->zip);
  laszip_destroy(h->zip);
}

// LASzip's point starts as an old format's record does.
static char *put_core(char *at, const laszip_point_struct *p, int format) {
  if (format < FIRST_NEW_FORMAT) return mempcpy(at, p, OLD_CORE);
  const uint8_t bytes[] = {p->extended_return_number | p->extended_number_of_returns << 4,
                           p->extended_classification_flags | p->extended_scanner_channel << 4 |
                               p->scan_direction_flag << 6 | p->edge_of_flight_line << 7,
                           p->extended_classification, p->user_data};
  at = mempcpy(at, p, SHARED_CORE);
  at = mempcpy(at, bytes, sizeof bytes);
  at = mempcpy(at, &p->extended_scan_angle, sizeof p->extended_scan_angle);
  return mempcpy(at, &p->point_source_ID, sizeof p->point_source_ID);
}

// False if the compressed items are not those of the header's format and size.
static bool put_record(char *record, const laszip_point_struct *p, const laszip_header_struct *header) {
  int format = header->point_data_format;
  char *at = put_core(record, p, format);
  if (TIMED >> format & 1) at = mempcpy(at, &p->gps_time, sizeof p->gps_time);
  if (COLOURED >> format & 1) at = mempcpy(at, p->rgb, (3 + (INFRARED >> format & 1)) * sizeof *p->rgb);
  if (WAVES >> format & 1) at = mempcpy(at, p->wave_packet, sizeof p->wave_packet);
  if (at - record + p->num_extra_bytes != header->point_data_record_length) return false;
  if (p->num_extra_bytes) memcpy(at, p->extra_bytes, p->num_extra_bytes);
  return true;
}

static bool decode(const char *path, int first, int count, char *records, char *problem) {
  handle in = {0};
  bool read = open_reader(&in, path) && !(first && laszip_seek_point(in.zip, first));
  for (size_t i = 0; read && i < (size_t)count; i++)
    read = !laszip_read_point(in.zip) &&
           put_record(records + i * in.header->point_data_record_length, in.point, in.header);
  if (!read) {
    strcpy(problem, "its points are not of its format");
    note_problem(&in, problem);
  }
  close_reader(&in);
  return read;
}

static bool copy_points(pc_context *ctx, const handle *in, const handle *out) {
  uint64_t legacy = in->header->number_of_point_records;
  uint64_t count = legacy ? legacy : in->header->extended_number_of_point_records;
  for (uint64_t i = 0; i < count; i++)
    if ((i % POLL_POINTS == 0 && !pc_proceed(ctx)) || laszip_read_point(in->zip) ||
        laszip_set_point(out->zip, in->point) || laszip_write_point(out->zip))
      return false;
  return true;
}

static bool compress(pc_context *ctx, const char *las_path, const char *laz_path, char *problem) {
  handle in = {0}, out = {0};
  bool opened = open_reader(&in, las_path) && create(&out) && !laszip_set_header(out.zip, in.header) &&
                !laszip_preserve_generating_software(out.zip, true) &&
                !laszip_request_native_extension(out.zip, true) &&
                !laszip_open_writer(out.zip, laz_path, true);
  bool written = opened && copy_points(ctx, &in, &out);
  strcpy(problem, "not enough memory");
  note_problem(&in, problem);
  note_problem(&out, problem);
  if (opened && laszip_close_writer(out.zip)) written = false;
  if (out.zip) laszip_destroy(out.zip);
  close_reader(&in);
  return written;
}

PC_EXPORT const pc_laz_codec PC_LAZ_CODEC = {decode, compress};
