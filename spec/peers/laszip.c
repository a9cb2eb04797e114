// Prints a LAS or LAZ file as LASzip's own reader sees it: a line for the header and its records, and then a
// line for each point, which ends with its extra bytes.
#include <laszip/laszip_api.h>
#include <stdio.h>
#include <string.h>

static void print_bytes(const laszip_U8 *bytes, int count) {
  for (int k = 0; k < count; k++) printf("%02x", bytes[k]);
}

static void print_header(const laszip_header_struct *h) {
  printf("%d.%d %d %d %a %a %a %a %a %a ", h->version_major, h->version_minor, h->point_data_format,
         h->global_encoding, h->x_scale_factor, h->y_scale_factor, h->z_scale_factor, h->x_offset,
         h->y_offset, h->z_offset);
  for (const laszip_vlr_struct *r = h->vlrs; r < h->vlrs + h->number_of_variable_length_records; r++)
    if (strncmp(r->user_id, "LASF_Projection", sizeof r->user_id) == 0)
      print_bytes(r->data, r->record_length_after_header);
  putchar('\n');
}

static void print_point(const laszip_point_struct *p) {
  printf("%d %d %d %d %d %d %d %d ", p->X, p->Y, p->Z, p->intensity, p->return_number, p->number_of_returns,
         p->scan_direction_flag, p->edge_of_flight_line);
  printf("%d %d %d %d %d %d %d ", p->classification, p->synthetic_flag, p->keypoint_flag, p->withheld_flag,
         p->scan_angle_rank, p->user_data, p->point_source_ID);
  printf("%d %d %d %d %d %d ", p->extended_scan_angle, p->extended_scanner_channel,
         p->extended_classification_flags, p->extended_classification, p->extended_return_number,
         p->extended_number_of_returns);
  printf("%a %d %d %d %d ", p->gps_time, p->rgb[0], p->rgb[1], p->rgb[2], p->rgb[3]);
  print_bytes(p->wave_packet, sizeof p->wave_packet);
  print_bytes(p->extra_bytes, p->num_extra_bytes);
  putchar('\n');
}

int main(int argc, char **argv) {
  laszip_POINTER zip;
  laszip_header_struct *header;
  laszip_point_struct *point;
  if (argc != 2 || laszip_create(&zip) || laszip_open_reader(zip, argv[1], &(laszip_BOOL){0}) ||
      laszip_get_header_pointer(zip, &header) || laszip_get_point_pointer(zip, &point))
    return 1;
  print_header(header);
  laszip_U64 legacy = header->number_of_point_records;
  for (laszip_U64 left = legacy ? legacy : header->extended_number_of_point_records; left > 0; left--) {
    if (laszip_read_point(zip)) return 1;
    print_point(point);
  }
  return 0;
}
