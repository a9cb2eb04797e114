rockspec_format = "3.0"
package = "planecut"
version = "0.2.0-1"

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

external_dependencies = {
  ARPACK = { library = "arpack" },
  LAPACKE = { header = "lapacke.h" },
  LZF = { header = "liblzf/lzf.h" },
  PNG = { header = "png.h" },
}

build = {
  type = "make",
  variables = { CFLAGS = "$(CFLAGS)", LUA_INCDIR = "$(LUA_INCDIR)" },
  install_variables = { LIBDIR = "$(LIBDIR)", LUADIR = "$(LUADIR)" },
  install = { bin = { planecut = "bin/planecut" } },
  copy_directories = { "docs", "examples" },
}

test = { type = "command", command = "make test" }
