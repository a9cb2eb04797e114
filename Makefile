# make deps   installs what the build and the tests need (Debian, Ubuntu)
# make demo   segments a bundled frame          make test   runs the suite
# make bench  times planecut beside its peers   make lint   checks format, lint and types

.DEFAULT_GOAL = all
LUA ?= lua5.4
BUILD ?= build
CFLAGS ?= -O2
OPENMP ?= -fopenmp
LUA_INCDIR ?= /usr/include/lua5.4
PKG_CONFIG ?= pkg-config
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib/lua/5.4
LUADIR ?= $(PREFIX)/share/lua/5.4
JOBS ?= $(shell nproc)

# The arithmetic is compiled once for each instruction set, and chosen when the module loads.
ISAS ?= portable $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_avx2 = -mavx2 -mbmi -mbmi2 -mfma
FLAGS_avx512 = $(FLAGS_avx2) -mavx512f -mavx512vl -mavx512bw -mavx512dq

# Each library as NAME:link name:pkg-config name. NAME_INCDIR and NAME_LIBDIR, as LuaRocks sets them, come
# first. Some distributions put the headers in a folder of the library's, and some have no pkg-config file.
LIBRARIES = LAPACKE:lapacke:lapacke ARPACK:arpack:arpack PNG:png:libpng ZLIB:z:zlib LZF:lzf:liblzf LDL:ldl:LDL AMD:amd:AMD
part = $(word $1,$(subst :, ,$2))
places = $(sort $(foreach library,$(LIBRARIES),$($(call part,1,$(library))_$1)))
configured = $(shell $(PKG_CONFIG) $1 $(call part,3,$2) 2>/dev/null)
OWN_INCDIRS := $(filter-out /usr/include,$(call places,INCDIR))
OWN_LIBDIRS := $(filter-out /usr/lib /usr/lib64 /usr/lib/%-linux-gnu /lib /lib64 /lib/%,$(call places,LIBDIR))
subfolders = $(wildcard $(foreach folder,$1,$(addprefix $(folder)/,arpack arpack-ng lapacke liblzf)))
LIBRARY_INCLUDES := $(addprefix -isystem ,$(OWN_INCDIRS) $(call subfolders,$(OWN_INCDIRS))) \
  $(patsubst -I%,-isystem %,$(foreach library,$(LIBRARIES),$(call configured,--cflags,$(library)))) \
  $(addprefix -idirafter ,$(call subfolders,/usr/local/include /usr/include))
LIBRARY_LINKS := $(OWN_LIBDIRS:%=-L%) $(foreach folder,$(OWN_LIBDIRS),-Xlinker -rpath=$(folder)) \
  $(foreach library,$(LIBRARIES),$(or $(call configured,--libs,$(library)),-l$(call part,2,$(library))))

# LuaRocks replaces CFLAGS, so what the code needs stands apart. Without contraction, every
# instruction set rounds alike. The library must outlive lua_close: OpenMP's workers run in it.
INCLUDES = -Isrc -isystem $(LUA_INCDIR) $(LIBRARY_INCLUDES)
REQUIRED = -std=gnu11 -D_GNU_SOURCE -O3 -fPIC -fvisibility=hidden -fno-math-errno -fno-trapping-math \
  -ffp-contract=off $(OPENMP) -pthread -Wall -Wextra
COMPILE = $(CC) $(CFLAGS) $(REQUIRED) $(EXTRA) $(INCLUDES) -MMD -c -o $@ $<
LINK = $(CC) -shared $(LDFLAGS) $(EXTRA) -o $@ $^

PLUMBING = $(filter-out src/bind/cpu.c src/bind/geos.c,$(wildcard src/bind/*.c src/io/*.c))
ARITHMETIC = $(filter-out src/bind/% src/io/%,$(wildcard src/*/*.c))
MODULES = $(BUILD)/planecut/cpu.so $(ISAS:%=$(BUILD)/planecut/kernels-%.so)

include formats.mk

export LUA_PATH = $(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;
export LUA_CPATH = $(abspath $(BUILD))/?.so;;

# The inner make sees the libraries that `deps` has just installed.
all: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) modules

modules: $(MODULES)
	@:

$(BUILD)/planecut/cpu.so: $(BUILD)/portable/bind/cpu.o
	@mkdir -p $(@D)
	$(LINK)

define variant
$(BUILD)/planecut/kernels-$1.so: $(PLUMBING:src/%.c=$(BUILD)/portable/%.o) $(ARITHMETIC:src/%.c=$(BUILD)/$1/%.o)
	@mkdir -p $$(@D)
	@echo "link $$@"
	@$$(LINK) -Wl,-z,nodelete $(OPENMP) -pthread $(LIBRARY_LINKS) -ldl -lm

$(BUILD)/$1/%.o: src/%.c Makefile
	@mkdir -p $$(@D)
	@echo "compile $$< ($1)"
	@$$(COMPILE) $(FLAGS_$1)
endef
$(foreach isa,$(sort portable $(ISAS)),$(eval $(call variant,$(isa))))

# ---- Using it

APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get
# The second argument is a package that only some releases have.
install_packages = @test "$$(dpkg-query -W -f '$${db:Status-Status}\n' $1 2>/dev/null | grep -cx installed)" = $(words $1) || \
  { $(APT) update && $(APT) install -y --no-install-recommends $1 $(patsubst %,'?exact-name(%)',$2); }

deps:
	$(call install_packages,gcc libc6-dev pkg-config lua5.4 liblua5.4-dev luarocks liblapacke-dev libarpack2-dev libsuitesparse-dev \
	  libpng-dev zlib1g-dev liblzf-dev libyaml-dev lua-dkjson lua-yaml lua-argparse lua-filesystem lua-busted locales \
	  $(OPTIONAL_PACKAGES),liblaszip-dev)

demo: all
	$(LUA) examples/planes.lua

install: all
	install -D -t "$(LIBDIR)/planecut" $(MODULES)
	cd lua && find planecut -name '*.lua' -exec install -D -m 644 {} "$(LUADIR)/{}" ';'

clean:
	rm -rf $(BUILD)

include checks.mk

.PHONY: all modules deps demo install clean
-include $(wildcard $(patsubst %,$(BUILD)/%/*/*.d,portable avx2 avx512 optional))

# A header that has gone must not stop the objects that once needed it.
src/%.h: ;
