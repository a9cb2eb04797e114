rockspec_format = "3.0"
package = "planecut"
version = "0.3.0-1"

-- The repository has no public address yet. `luarocks make` builds from the checkout.
source = { url = "git+file://." }

description = {
  summary = "Finds planes in noisy range images and segments point clouds",
  detailed = [[
    Normalized cuts on mean-shift superpixels, tensor voting, adapted k-means and a cardinality
    sweep, as stages that compose in Lua, with readers for the common depth and point files.
  ]],
  license = "MIT",
  labels = { "robotics", "point-cloud", "segmentation" },
}

supported_platforms = { "linux" }

dependencies = { "lua >= 5.4, < 5.5", "argparse", "dkjson", "luafilesystem", "lyaml" }

-- Distributions differ on these headers' folders, so the Makefile looks for them. It also finds the optional
-- libraries, through pkg-config.
external_dependencies = {
  AMD = { library = "amd" },
  ARPACK = { library = "arpack" },
  LAPACKE = { library = "lapacke" },
  LDL = { library = "ldl" },
  LZF = { library = "lzf" },
  PNG = { header = "png.h", library = "png" },
  ZLIB = { header = "zlib.h", library = "z" },
}

build = {
  type = "make",
  variables = {
    CFLAGS = "$(CFLAGS)",
    LUA_INCDIR = "$(LUA_INCDIR)",
    AMD_INCDIR = "$(AMD_INCDIR)",
    AMD_LIBDIR = "$(AMD_LIBDIR)",
    ARPACK_INCDIR = "$(ARPACK_INCDIR)",
    ARPACK_LIBDIR = "$(ARPACK_LIBDIR)",
    LAPACKE_INCDIR = "$(LAPACKE_INCDIR)",
    LAPACKE_LIBDIR = "$(LAPACKE_LIBDIR)",
    LDL_INCDIR = "$(LDL_INCDIR)",
    LDL_LIBDIR = "$(LDL_LIBDIR)",
    LZF_INCDIR = "$(LZF_INCDIR)",
    LZF_LIBDIR = "$(LZF_LIBDIR)",
    PNG_INCDIR = "$(PNG_INCDIR)",
    PNG_LIBDIR = "$(PNG_LIBDIR)",
    ZLIB_INCDIR = "$(ZLIB_INCDIR)",
    ZLIB_LIBDIR = "$(ZLIB_LIBDIR)",
  },
  install_variables = { LIBDIR = "$(LIBDIR)", LUADIR = "$(LUADIR)" },
  install = { bin = { planecut = "bin/planecut" } },
  copy_directories = { "docs", "examples" },
}

test = { type = "command", command = "make test" }
