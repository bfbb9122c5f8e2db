# SPDX-License-Identifier: GPL-2.0
# Builds the test programs; "make test" at the top of the tree runs them.
#
# DIR/NAME_test.c becomes DIR/NAME_test. Each program can use all of lib/*.c and
# all other C files of its own folder. DIR/build.mk may add:
#   PROGS += DIR/NAME       a helper with its own main(), put in the guest's PATH
#   PRELOADS += DIR/NAME    a library for LD_PRELOAD, built as DIR/NAME.so
#   DIR/NAME: OTHER/file.o  an object from another folder
#   DIR/NAME: LDLIBS += ... a library

TOP := ../../../..
KSELFTEST ?= ..
BIN ?= bin

CPPFLAGS += -D_GNU_SOURCE -I. -Ilib -I$(KSELFTEST) -I$(TOP)/include/uapi -MMD -MP
CFLAGS += -O1 -g -Wall -Werror -pthread
LDLIBS += -lrdmacm -libverbs -lmnl -lm

all:
PROGS :=
PRELOADS :=
-include $(wildcard */build.mk)

SOURCES := $(filter-out modules/%,$(wildcard */*.c))
ALL_TESTS := $(basename $(filter %_test.c,$(SOURCES)))
SHARED := $(filter-out $(addsuffix .o,$(ALL_TESTS) $(PROGS) $(PRELOADS)),$(SOURCES:.c=.o))

all: $(filter $(or $(TESTS),%),$(ALL_TESTS)) $(PROGS) $(PRELOADS:=.so)
	@mkdir -p $(BIN)
	$(if $(PROGS),@cp -u $(PROGS) $(BIN))

%.o: %.c
	@echo "  CC      $@"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

%.so: %.c
	@echo "  CC      $@"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -shared -o $@ $<

.SECONDARY:
.SECONDEXPANSION:
in_folder = $(filter $(1)/%,$(SHARED))

# Archives, so that a program takes only the objects that it uses.
%/shared.a: $$(call in_folder,$$*)
	@rm -f $@
	@$(AR) rcs $@ $^

$(sort $(ALL_TESTS) $(PROGS)): %: %.o $$(@D)/shared.a lib/shared.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)

-include $(SOURCES:.c=.d)
.PHONY: all
