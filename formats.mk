# The optional libraries. Each that is found becomes a module of its own, which src/io/optional.c
# loads when it is first needed. Its variable holds its flags, and an empty one leaves it out.

PKG_CONFIG ?= pkg-config
flags_of = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags --libs $1 2>/dev/null))

# LASzip has no pkg-config file. Debian 12 lacks it, so `make deps-laszip` takes it from conda-forge.
CONDA_LASZIP = $(CURDIR)/build/laszip
LASZIP_PREFIX ?= $(patsubst %/include/laszip,%,$(firstword $(wildcard $(addsuffix /include/laszip,/usr/local /usr $(CONDA_LASZIP)))))

GEOS ?= $(call flags_of,"geos >= 3.10")
JPEG ?= $(call flags_of,libjpeg)
TIFF ?= $(call flags_of,"libtiff-4 >= 4.5")
EXR ?= $(filter-out -lOpenEXR-% -lOpenEXRUtil% -lI%,$(call flags_of,"OpenEXR >= 3.1"))
LASZIP ?= $(foreach prefix,$(LASZIP_PREFIX),$(if $(filter-out /usr,$(prefix)),$(call flags_under,$(prefix))) -llaszip)
flags_under = -isystem $1/include -L$1/lib -Wl,-rpath,$1/lib

OPTIONAL_PACKAGES = libgeos-dev libjpeg-dev libtiff-dev libopenexr-dev

# A module takes from src/base the few functions that it calls.
OPTIONAL_BASE = $(patsubst %,$(BUILD)/optional/base/%.o,context image scalar)
compile_flags = $(filter-out -l% -L% -Wl%,$1)

# The module's name, its flags, and its source under src.
define optional
ifneq ($(strip $2),)
MODULES += $(BUILD)/planecut/$1.so
OPTIONAL_INCLUDES += $(call compile_flags,$2)
$(BUILD)/optional/$3.o: OPTIONAL_FLAGS = $(call compile_flags,$2)
$(BUILD)/planecut/$1.so: $(BUILD)/optional/$3.o $(OPTIONAL_BASE)
	@mkdir -p $$(@D)
	@echo "link $$@"
	@$$(LINK) -Wl,-z,nodelete -Wl,--gc-sections $2 -lm
else
UNBUILT += src/$3.c spec/peers/$1.c
endif
endef
$(eval $(call optional,geos,$(GEOS),bind/geos))
$(eval $(call optional,jpeg,$(JPEG),io/optional/jpeg))
$(eval $(call optional,tiff,$(TIFF),io/optional/tiff))
$(eval $(call optional,exr,$(EXR),io/optional/exr))
$(eval $(call optional,laszip,$(LASZIP),io/optional/laszip))

$(BUILD)/optional/%.o: src/%.c Makefile formats.mk
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE) -ffunction-sections $(OPTIONAL_FLAGS)

deps-laszip:
	@test -n "$(LASZIP_PREFIX)" || micromamba create -y -q -p $(CONDA_LASZIP) -c conda-forge laszip

.PHONY: deps-laszip
-include $(wildcard $(BUILD)/optional/io/optional/*.d)
