# make deps   installs what the build and the tests need (Debian, Ubuntu)
# make demo   segments a bundled frame          make test    runs the suite
# make bench  times planecut beside its peers   make lint    checks format, lint and types

LUA ?= lua5.4
BUILD ?= build
CFLAGS ?= -O2
OPENMP ?= -fopenmp
LUA_INCDIR ?= /usr/include/lua5.4
LIBRARIES = lapacke arpack libpng zlib liblzf

# LuaRocks replaces CFLAGS, so what the code needs stands apart. Without contraction, every
# instruction set rounds alike. The library must outlive lua_close: OpenMP's workers run in it.
INCLUDES = -Isrc -isystem $(LUA_INCDIR) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
REQUIRED = -std=gnu11 -D_GNU_SOURCE -O3 -fPIC -fvisibility=hidden -fno-math-errno -fno-trapping-math \
  -ffp-contract=off $(OPENMP) -pthread -Wall -Wextra
LINK = -shared -Wl,-z,nodelete $(OPENMP) -pthread

SOURCES = $(wildcard src/*/*.c)
CORE = $(BUILD)/planecut/core.so
export LUA_PATH = lua/?.lua;lua/?/init.lua;;
export LUA_CPATH = $(BUILD)/?.so;;

all: $(CORE)

$(CORE): $(SOURCES:src/%.c=$(BUILD)/obj/%.o)
	@mkdir -p $(@D)
	$(CC) $(LINK) $(LDFLAGS) $(EXTRA) -o $@ $^ $(shell pkg-config --libs $(LIBRARIES)) -lm

$(BUILD)/obj/%.o: src/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(REQUIRED) $(EXTRA) $(INCLUDES) -MMD -c -o $@ $<

-include $(wildcard $(BUILD)/obj/*/*.d)
