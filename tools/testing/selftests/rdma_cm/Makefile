# SPDX-License-Identifier: GPL-2.0
# Builds the test programs, as kselftests or for the lab, which passes BIN and TESTS.
# Outside a kernel tree, KSELFTEST must name one's tools/testing/selftests.
#
# DIR/NAME_test.c becomes DIR/NAME_test. Each program can use all of lib/*.c and
# all other C files of its own folder. DIR/build.mk may add, with $(OUTPUT)/ before
# each file in a rule:
#   PROGS += DIR/NAME       a helper with its own main(), put in the tests' PATH
#   PRELOADS += DIR/NAME    a library for LD_PRELOAD, built as DIR/NAME.so
#   UNWANTED += PATTERN     programs not to build this time
#   DIR/NAME: OTHER/file.o  an object from another folder
#   DIR/NAME: LDLIBS += ... a library
#
# kselftest has no folders, so DIR/NAME_test gets a launcher there, DIR.NAME_test.

TOP := ../../../..
KSELFTEST ?= ..
OUTPUT ?= .
IN_LAB := $(BIN)
BIN ?= $(OUTPUT)/bin

ifeq ($(wildcard $(KSELFTEST)/lib.mk),)
$(error $(KSELFTEST)/lib.mk is missing: set KSELFTEST to tools/testing/selftests of a Linux tree)
endif
ifeq ($(findstring __test_passed,$(file <$(KSELFTEST)/kselftest_harness.h)),)
$(error $(KSELFTEST)/kselftest_harness.h is too old: set KSELFTEST to that folder of Linux 6.12)
endif

# A kernel tree's own include/uapi is of use only after "make headers".
UAPI = $(if $(wildcard $(TOP)/include/uapi/linux),$(KHDR_INCLUDES),-I$(TOP)/include/uapi)
CPPFLAGS += -D_GNU_SOURCE= -I. -Ilib -I$(KSELFTEST) $(UAPI) -MMD -MP
CFLAGS += -O1 -g -Wall -pthread $(if $(IN_LAB),-Werror)
LDLIBS += -lrdmacm -libverbs -lmnl -lm

all:
PROGS :=
PRELOADS :=
UNWANTED :=
-include $(wildcard */build.mk)

SOURCES := $(filter-out modules/%,$(wildcard */*.c))
C_TESTS := $(basename $(filter %_test.c,$(SOURCES)))
SHARED := $(filter-out $(addsuffix .o,$(C_TESTS) $(PROGS) $(PRELOADS)),$(SOURCES:.c=.o))
DATA := $(filter-out bench/% install/%,$(wildcard */*.sh */*.py)) \
	$(wildcard hardware/programs launch/needs launch/rping)

ifeq ($(IN_LAB),)
# What can only skip here is not built.
UNWANTED += bench/% $(shell awk '$$2 == "lab" { sub(/\*/, "%", $$1); print $$1 }' launch/needs)
TEST_GEN_PROGS := $(subst /,.,$(sort $(basename $(wildcard */*_test.c */*_test.sh))))
endif
HELPERS := $(filter-out $(UNWANTED),$(PROGS))
BUILT := $(filter-out $(UNWANTED),$(filter $(or $(TESTS),%),$(C_TESTS))) $(PRELOADS:=.so)
EXTRA_CLEAN := $(BIN) $(addprefix $(OUTPUT)/,*/*.[oda] $(C_TESTS) $(PROGS) $(PRELOADS:=.so))

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

all: $(addprefix $(OUTPUT)/,$(BUILT) $(HELPERS))
	@mkdir -p $(BIN) && cp -u $(HELPERS:%=$(OUTPUT)/%) $(BIN)
	$(if $(filter-out $(CURDIR),$(realpath $(OUTPUT))),@cp -u --parents $(DATA) $(OUTPUT))

# lib.mk's own rule would put every file in one folder.
define INSTALL_RULE
	@mkdir -p $(INSTALL_PATH)
	@cp --parents config settings $(DATA) $(INSTALL_PATH)
	@cd $(OUTPUT) && cp -r --parents $(notdir $(TEST_GEN_PROGS)) $(BUILT) bin \
		$(abspath $(INSTALL_PATH))
endef

folder = $(if $(wildcard $(@D)),,mkdir -p $(@D) &&)

$(OUTPUT)/%.o: %.c
	@echo "  CC      $*.o"
	@$(folder) $(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OUTPUT)/%.so: %.c
	@echo "  CC      $*.so"
	@$(folder) $(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -shared -o $@ $<

.SECONDARY:
.SECONDEXPANSION:
in_folder = $(addprefix $(OUTPUT)/,$(filter $(1)/%,$(SHARED)))
source_of = $(wildcard $(addprefix $(subst .,/,$(1)),.c .sh))

# Archives, so that a program takes only the objects that it uses.
$(OUTPUT)/%/shared.a: $$(call in_folder,$$*)
	@rm -f $@
	@$(folder) $(AR) rcs $@ $^

$(addprefix $(OUTPUT)/,$(sort $(C_TESTS) $(PROGS))): %: %.o $$(@D)/shared.a $(OUTPUT)/lib/shared.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)

$(TEST_GEN_PROGS): $$(call source_of,$$(@F))
	@printf '#!/bin/sh\nexec "$$(dirname "$$0")/launch/launch.sh" %s "%s" "$$@"\n' $(basename $<) \
		"$$(sed -En 's,^(#|//| \*|/\*) lab: ,,p' $< | xargs)" >$@
	@chmod +x $@

-include $(SOURCES:%.c=$(OUTPUT)/%.d)
