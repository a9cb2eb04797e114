# Tests, linters, fuzzers and benchmarks. The Makefile includes this.

C_FILES = $(wildcard src/*/*.[ch] src/io/optional/*.c spec/*/*.c spec/*/*.cpp examples/*.c bench/*.cpp)
# Not the root: luacheck walks every folder before it excludes any, and a build for aarch64 holds loops of links.
LUA_FILES = lua bin/planecut bench examples spec tools .ci .busted .luacheckrc $(wildcard *.rockspec)
SANITIZERS = -g -DPC_SANITIZE -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZ_SECONDS ?= 300
LANGUAGE_SERVER ?= $(or $(shell command -v lua-language-server),$(BUILD)/tools/bin/lua-language-server)

test: all
	@$(MAKE) --no-print-directory hosts
	PLANECUT_BUILD=$(BUILD) $(PRELOAD) $(LUA) $(shell command -v busted) $(BUSTED)

hosts: $(BUILD)/host $(BUILD)/embed $(BUILD)/locale/de_DE.UTF-8
	@:

$(BUILD)/host: spec/host/host.c
$(BUILD)/embed: examples/embed.c
$(BUILD)/host $(BUILD)/embed:
	$(CC) $(CFLAGS) -Wall -Wextra $(EXTRA) -isystem $(LUA_INCDIR) $(LDFLAGS) -pthread -o $@ $^ -llua5.4

$(BUILD)/locale/de_DE.UTF-8:
	@mkdir -p $(@D)
	localedef -i de_DE -f UTF-8 $@

# Other tools read what we write, and the Python examples run. They come from `make deps-checks`.
peers: $(BUILD)/peers/pcl $(BUILD)/peers/laszip
	PLANECUT_PEERS=1 $(MAKE) test BUSTED="spec/peers_spec.lua spec/stream_spec.lua $(BUSTED)"

PCL_INCLUDES = -I/usr/include/eigen3 $(addprefix -I,$(wildcard /usr/include/pcl-*))
$(BUILD)/peers/pcl: spec/peers/pcl.cpp
	@mkdir -p $(@D)
	$(CXX) -w -o $@ $< $(PCL_INCLUDES) -lpcl_common -lpcl_io -lpcl_io_ply

$(BUILD)/peers/laszip: spec/peers/laszip.c
	@mkdir -p $(@D)
	$(CC) -Wall -Wextra -o $@ $< $(LASZIP)

# The suite under ASan and UBSan, on the widest kernels. Sanitizers and memory caps do not mix.
sanitize:
	$(MAKE) test BUILD=$(BUILD)/sanitize EXTRA="$(SANITIZERS) -O1" BUSTED="--exclude-tags=unsanitized $(BUSTED)" \
	  LSAN_OPTIONS=suppressions=$(CURDIR)/.ci/leaks:print_suppressions=0 \
	  PRELOAD="LD_PRELOAD='$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)'"

# Two states on two threads under ThreadSanitizer, which cannot see into the OpenMP runtime.
race:
	$(MAKE) all $(BUILD)/race/host BUILD=$(BUILD)/race ISAS=portable OPENMP= EXTRA="-g -O1 -fsanitize=thread"
	OPENBLAS_NUM_THREADS=1 LUA_CPATH='$(BUILD)/race/?.so;;' \
	  setarch -R $(BUILD)/race/host threads spec/host/pipelines.lua

READERS = pcd ply vtk csv npy npz las bin ptx obj points3D.txt png pgm dat
FUZZED = $(wildcard src/io/*.c src/base/*.c) spec/fuzz/readers.c
FUZZER = clang -std=gnu11 -D_GNU_SOURCE -O1 $(SANITIZERS) -fsanitize=fuzzer
$(BUILD)/fuzz/readers: $(FUZZED:%.c=$(BUILD)/fuzz/%.o)
	$(FUZZER) -o $@ $^ -lpng -lz -llzf -lm

$(BUILD)/fuzz/%.o: %.c $(wildcard src/base/*.h src/io/*.h)
	@mkdir -p $(@D)
	@$(FUZZER) $(INCLUDES) -c -o $@ $<

fuzz-seeds: all $(BUILD)/fuzz/readers
	$(LUA) spec/fuzz/seeds.lua $(BUILD)/fuzz

fuzz: $(READERS:%=fuzz-%)
$(READERS:%=fuzz-%): fuzz-%: fuzz-seeds
	@cd $(BUILD)/fuzz && PLANECUT_FUZZ=$* ./readers $* -seed=1 -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=5 \
	  -artifact_prefix=$*- >$*.log 2>&1 || { tail -n 40 $*.log; false; }
	@echo "$*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"

deps-checks: deps deps-laszip
	$(call install_packages,clang clang-format clang-tidy libclang-rt-dev libomp-dev lua-check git zip unzip parallel \
	  gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user mmdebstrap libopenblas0-pthread libblas3 liblapack3 \
	  g++ libpcl-dev pcl-tools python3-open3d python3-sklearn python3-opencv python3-vtk9 python3-rosbag python3-sensor-msgs)
	@test -x $(LANGUAGE_SERVER) || micromamba create -y -q -p $(abspath $(BUILD))/tools -c conda-forge lua-language-server

lint:
	@$(LUA) .ci/layers.lua $(wildcard src/*/*.[ch] src/*/*/*.[ch])
	@clang-format --dry-run -Werror $(C_FILES)
	@printf '%s\n' $(filter-out $(UNBUILT),$(filter %.c,$(C_FILES))) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- -std=gnu11 -D_GNU_SOURCE $(INCLUDES) \
	  $(OPTIONAL_INCLUDES) 2>&1 | { ! grep -v 'warnings* generated'; }
	luacheck --quiet $(LUA_FILES)
	$(LANGUAGE_SERVER) --check lua --checklevel=Warning --configpath=$(CURDIR)/.luarc.json --logpath=$(BUILD)/types

deps-bench: deps
	$(call install_packages,g++ libpcl-dev libcgal-dev python3-open3d python3-sklearn)

$(BUILD)/bench/peers: bench/peers.cpp
	@mkdir -p $(@D)
	$(CXX) -O3 -DNDEBUG -fopenmp -w -o $@ $< $(PCL_INCLUDES) \
	  $(addprefix -lpcl_,common features segmentation search kdtree) -lgmp -lmpfr

bench: all $(BUILD)/bench/peers
	PLANECUT_BUILD=$(BUILD) $(LUA) bench/run.lua $(BENCH)

.PHONY: test peers sanitize race hosts fuzz fuzz-seeds $(READERS:%=fuzz-%) deps-checks lint deps-bench bench
