# SPDX-License-Identifier: GPL-2.0
# The entry points; "make help" lists them. Kbuild describes the modules.

KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build
LAB := scripts/lab
SELFTESTS := tools/testing/selftests/rdma_cm

# The lab's scripts take their settings from the environment, and start their
# own make in the guest's root.
lab := env -u MAKEFLAGS -u MAKELEVEL

.PHONY: modules clean run shell test test-debug bench lint help

modules:
	@test -e $(KDIR)/Makefile || { \
		echo "error: no kernel build folder at $(KDIR): install its headers, or set KDIR" >&2; \
		exit 2; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

clean:
	rm -rf build
	if test -e $(KDIR)/Makefile; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

run:
	@$(lab) $(LAB)/vm bash clients/demo.sh

shell:
	@$(lab) $(LAB)/vm

test:
	@$(lab) $(LAB)/run-tests

test-debug:
	@$(lab) KERNEL=debug $(LAB)/run-tests

bench:
	@$(lab) $(LAB)/build
	@$(lab) $(SELFTESTS)/bench/run.sh

lint:
	@$(lab) $(LAB)/lint

define HELP
For a kernel of your own:
  make [KDIR=dir]   build rdma_cm.ko and rdma_ucm.ko (default: running kernel)
  make clean        remove what was built

In QEMU guests; each sets up what it needs in ~/.cache/rdma-cm-ng:
  make run          show rping and NVMe-oF on our modules
  make shell        open a shell in that guest
  make test         run the selftests
  make test-debug   the same on a kernel with KASAN, lockdep, UBSAN and kmemleak
  make bench        compare our modules with stock
  make lint         checkpatch, sparse, W=1, kernel-doc, shellcheck [FILES=...]

Settings for those:
  CM=stock          use the kernel's own modules
  KERNEL=6.1        or 6.12 (default) or 7.3
  T=dir/name_test   only these tests: names, folders or patterns
  CASE=name         only this case of a test
  LONG=1, SHORT=1   add the long tests; run the short suite only
  JOBS=n            guests and compilers at a time (default: one for each CPU)
  V=1               show the output of every test
endef

help:
	@:$(info $(HELP))
