// Ordinary files that planecut does not read: what each is, and what converts it.
#include "io/clouds.h"

#define CLOUDCOMPARE "export it as PLY or LAS with CloudCompare"
#define MESHLAB "export it as PLY with MeshLab"
#define FROM_BAG "pipe its frames into `planecut stream`, or save PCD files with pcl_ros"
#define TO_NPY "load it in Python, and write the array with numpy.save"
#define TO_PNG "convert it to PNG with ImageMagick"

// A format is known by its first bytes, or else by one of its extensions.
static const struct {
  const char *magic, *extensions, *name, *remedy;
} FORMATS[] = {
    {"ASTM-E57", ".e57", "an E57 file", "convert it with `pdal translate`, or " CLOUDCOMPARE},
    {"<VTKFile", ".vtp .vtu .vts .vti", "XML VTK", "save it as legacy .vtk or PLY with ParaView"},
    {"CCB2", "", "CloudCompare's own format", CLOUDCOMPARE},
    {NULL, ".rcp .rcs", "an Autodesk ReCap scan", "export it as PTS with ReCap"},
    {NULL, ".fls .fws", "a FARO scan", "export it as PTX or LAS with SCENE"},
    {NULL, ".zfs", "a Z+F scan", "export it as PTX or LAS with LaserControl"},
    {NULL, ".rxp .rdbx", "a RIEGL scan", "export it as LAS with RiSCAN PRO"},
    {NULL, ".zdf", "a Zivid frame", "export it as PLY or PCD with Zivid Studio"},
    {NULL, ".lvx .lvx2", "a Livox recording", "export it as LAS with Livox Viewer"},
    {NULL, ".dxf .shp", "a CAD or GIS drawing", CLOUDCOMPARE},
    {NULL, "points3D.bin", "a binary COLMAP model",
     "convert it with `colmap model_converter --output_type TXT`"},
    {"DRACO", ".drc", "Draco data", "unpack it to PLY with draco_decoder"},
    {"glTF", ".glb .gltf", "a glTF scene", MESHLAB},
    {NULL, ".stl", "an STL mesh", MESHLAB},
    {"OFF\n", ".off", "an OFF mesh", MESHLAB},
    {NULL, ".fbx .dae .3ds .usdz", "a 3D scene", "export it as PLY with Blender"},
    {"ISO-10303", ".step .stp .iges .igs .ifc", "a CAD model", "export it as PLY with FreeCAD"},
    {"#ROSBAG", ".bag", "a ROS bag", FROM_BAG},
    {"\x89MCAP", ".mcap", "an MCAP recording", FROM_BAG},
    {"SQLite format 3", ".db3", "an SQLite database, such as a ROS 2 bag", FROM_BAG},
    {"\xD4\xC3\xB2\xA1", ".pcap .pcapng", "a packet capture",
     "export its frames with LidarView or ouster-cli"},
    {"\x1A\x45\xDF\xA3", ".mkv", "a Matroska recording", "save its depth track as PNG frames with ffmpeg"},
    {NULL, ".oni", "an OpenNI recording", "convert it with pcl_oni2pcd"},
    {"MATLAB ", ".mat", "a MATLAB file", "with scipy.io.loadmat, " TO_NPY},
    {"\x89HDF", ".h5 .hdf5", "an HDF5 file", "with h5py, " TO_NPY},
    {NULL, ".pkl .pickle .pt .pth", "a Python pickle", TO_NPY},
    {"PAR1", ".parquet", "a Parquet table", "save it as CSV with pandas"},
    {"\xD0\xCF\x11\xE0", ".xls .xlsx .ods", "a spreadsheet", "save it as CSV with LibreOffice"},
    {"GIF8", ".gif .bmp .webp .heic .avif", "a GIF, BMP, WebP, HEIC or AVIF picture", TO_PNG},
    {"\x1F\x8B\x08", ".gz .tgz", "gzip data", "unpack it with gunzip"},
    {"BZh9", ".bz2", "bzip2 data", "unpack it with bunzip2"},
    {"\xFD\x37zXZ", ".xz", "xz data", "unpack it with unxz"},
    {"\x28\xB5\x2F\xFD", ".zst", "Zstandard data", "unpack it with unzstd"},
    {"7z\xBC\xAF", ".zip .7z .rar .tar", "an archive", "unpack it with 7-Zip"},
    {NULL, ".json .geojson .yaml .yml", "JSON or YAML",
     "if it is a calibration, pass it as a frame's camera"},
    {"<?xml", "", "XML", "if it is VTK data, save it as legacy .vtk or PLY with ParaView"},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the data with `git lfs pull`"}};

static bool is_format(size_t k, const char *path, pc_text file) {
  if (FORMATS[k].magic && pc_has_magic(file, FORMATS[k].magic)) return true;
  for (pc_text rest = pc_text_of(FORMATS[k].extensions); pc_length(rest);) {
    char extension[16];
    pc_text word = pc_take_word(&rest);
    snprintf(extension, sizeof extension, "%.*s", PC_QUOTE(word));
    if (pc_has_extension(path, extension)) return true;
  }
  return false;
}

bool pc_refuse_foreign(pc_context *ctx, const char *path, pc_text file) {
  for (size_t k = 0; k < sizeof FORMATS / sizeof *FORMATS && !ctx->failed; k++)
    if (is_format(k, path, file))
      pc_fail(ctx, "is %s, which planecut does not read: %s", FORMATS[k].name, FORMATS[k].remedy);
  return ctx->failed;
}
