#include "io/optional.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const struct {
  const char *module, *symbol, *need;
} LIBRARIES[] = {
    [PC_GEOS] = {"geos", "luaopen_planecut_geos", "outlines need GEOS 3.10 or later (Debian's libgeos-dev)"},
    [PC_JPEG] = {"jpeg", "pc_decode_jpeg", "JPEG needs libjpeg (Debian's libjpeg-dev)"},
    [PC_TIFF] = {"tiff", "pc_decode_tiff", "TIFF needs libtiff 4.5 or later (Debian's libtiff-dev)"},
    [PC_EXR] = {"exr", "pc_decode_exr", "EXR needs OpenEXR 3.1 or later (Debian's libopenexr-dev)"},
    [PC_LASZIP] = {"laszip", "PC_LAZ_CODEC",
                   "LAZ needs LASzip 3 (liblaszip-dev, or conda-forge's laszip by `make deps-laszip`)"}};

static void *open_beside_this_module(const char *name) {
  Dl_info self;
  if (!dladdr(LIBRARIES, &self)) return NULL;
  char path[PATH_MAX];
  const char *slash = strrchr(self.dli_fname, '/');
  snprintf(path, sizeof path, "%.*s/%s.so", slash ? (int)(slash - self.dli_fname) : 0, self.dli_fname, name);
  return dlopen(path, RTLD_NOW | RTLD_NODELETE);
}

void *pc_load_optional(pc_context *ctx, pc_library library) {
  void *module = open_beside_this_module(LIBRARIES[library].module);
  void *symbol = module ? dlsym(module, LIBRARIES[library].symbol) : NULL;
  if (!symbol)
    pc_fail(ctx, "%s: install it, then build planecut again\n(%s)", LIBRARIES[library].need, dlerror());
  if (module) dlclose(module);
  return symbol;
}
