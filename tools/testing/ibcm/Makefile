# SPDX-License-Identifier: GPL-2.0
# Builds the engine's protocol files into two user-space programs, sim and fuzz, and runs them.
# scripts/lab/test-sim calls this in the lab's root. Elsewhere, give HEADERS, the include/
# folder of Linux 6.12, and O, the absolute path of an output folder.

ENGINE_DIR := ../../../drivers/infiniband/core/ibcm
CC := clang
MINUTES ?= 30
FUZZ_RUNS := $(if $(LONG),2000000,40000)
FUZZ_OPTIONS := -max_len=600 -timeout=60 -print_final_stats=1

BORROWED := rdma/ib_cm.h rdma/iba.h rdma/ibta_vol1_c12.h linux/hash.h linux/jhash.h
# shim.h stands in for these.
EMPTY := $(addprefix linux/,bitfield.h bitops.h bits.h compiler.h kernel.h ktime.h minmax.h \
	string.h unaligned.h unaligned/packed_struct.h) rdma/ib_mad.h rdma/ib_sa.h rdma/rdma_cm.h
INCLUDES := $(addprefix $(O)/include/,$(BORROWED) $(EMPTY))

CFLAGS := -std=gnu2x -Wall -fno-strict-aliasing -include shim.h -I$(O)/include -I. -I$(ENGINE_DIR)
SANITIZE := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_LDFLAGS := -fsanitize=fuzzer -Wl,--wrap=icm_find_rule

objects = $(patsubst %.c,$(O)/$(1)/%.o,$(2))
PROTO := $(patsubst $(ENGINE_DIR)/%,%,$(wildcard $(ENGINE_DIR)/proto/*.c))
SIM := $(PROTO) sim.c $(wildcard model/*.c explore/*.c storm/*.c)
# Only the protocol files and the target guide the fuzzer.
FUZZ := $(call objects,guided,$(PROTO) fuzz/fuzz.c) $(call objects,checked,$(wildcard model/*.c))

.DELETE_ON_ERROR:
.PHONY: all check check-sim check-fuzz check-planted long-fuzz $(O)/planted/sim $(O)/planted/fuzz
all: $(O)/sim $(O)/fuzz $(O)/seeds

check: check-sim check-fuzz check-planted

check-sim: $(O)/sim
	$< $(if $(LONG),-l) $(if $(V),-v) '$(or $(CASE),*)'

# Each run is the same: it starts from the seeds, and takes no hints from compared pointers.
BRIEF_FUZZ := $(FUZZ_OPTIONS) -verbosity=0 -seed=1 -runs=$(FUZZ_RUNS) -reload=0 -use_cmp=0 -use_memmem=0
check-fuzz: $(O)/fuzz $(O)/seeds
	rm -rf $(O)/brief && mkdir $(O)/brief
	cd $(O) && ./fuzz $(BRIEF_FUZZ) brief seeds

check-planted: all
	rm -rf $(O)/planted && mkdir -p $(O)/planted/corpus
	./plant $(ENGINE_DIR)/proto $(O) $(BRIEF_FUZZ) corpus ../seeds

long-fuzz: $(O)/fuzz $(O)/seeds
	mkdir -p $(O)/corpus
	cd $(O) && ./fuzz $(FUZZ_OPTIONS) -max_total_time=$$((60 * $(MINUTES))) corpus seeds

$(O)/sim: $(call objects,checked,$(SIM))
	$(CC) $(SANITIZE) -o $@ $^

$(O)/fuzz: $(FUZZ)
	$(CC) $(SANITIZE) $(FUZZ_LDFLAGS) -o $@ $^

$(O)/seeds: $(call objects,checked,fuzz/seeds.c proto/wire.c)
	$(CC) $(SANITIZE) -o $@.write $^
	rm -rf $@ && mkdir $@ && cd $@ && ../seeds.write

# The same two, with the copy of the file PLANTED that "plant" has changed. This sim is
# linked many times, and with sanitizers that would take longer than all the cases.
$(O)/planted/sim: $(call objects,plain,$(SIM))
$(O)/planted/fuzz: $(FUZZ)
$(O)/planted/sim: private PLANTED_FLAGS := -O1
$(O)/planted/fuzz: private PLANTED_FLAGS := $(SANITIZE) $(FUZZ_LDFLAGS)
$(O)/planted/sim $(O)/planted/fuzz:
	$(CC) $(CFLAGS) $(PLANTED_FLAGS) -w -c -o $@.o $(@D)/$(PLANTED)
	$(CC) $(PLANTED_FLAGS) -Wl,-S -o $@ $@.o $(filter-out %/proto/$(PLANTED:.c=.o),$^)

vpath %.c $(ENGINE_DIR)
compile = mkdir -p $(@D) && $(CC) $(CFLAGS) -Werror -MMD -MP -c -o $@ $<

$(O)/checked/%.o: %.c Makefile | $(INCLUDES)
	$(compile) $(SANITIZE)

$(O)/plain/%.o: %.c Makefile | $(INCLUDES)
	$(compile) -O1

$(O)/guided/%.o: %.c Makefile | $(INCLUDES)
	$(compile) $(SANITIZE) -fsanitize=fuzzer-no-link

$(BORROWED:%=$(O)/include/%): $(O)/include/%: $(HEADERS)/%
	install -D -m 644 $< $@

$(EMPTY:%=$(O)/include/%):
	install -D -m 644 /dev/null $@

-include $(wildcard $(O)/*/*.d $(O)/*/*/*.d)
