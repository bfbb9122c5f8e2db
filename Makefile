# SPDX-License-Identifier: GPL-2.0
# The entry points; "make help" lists them. Kbuild describes the modules.

KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build
LAB := scripts/lab
SELFTESTS := tools/testing/selftests/rdma_cm

# The lab's scripts take their settings from the environment, and start their
# own make in the guest's root.
lab := env -u MAKEFLAGS -u MAKELEVEL

# Debian's kernel.release does not always hold what uname -r prints.
RELEASE = $(shell cut -d '"' -f 2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
MODLIB = $(DESTDIR)/lib/modules/$(or $(RELEASE),$(KVER))
UPDATES = $(MODLIB)/updates/rdma-cm-ng
CORE := drivers/infiniband/core
KOS = $(CORE)/cma/rdma_cm.ko $(CORE)/ucma/rdma_ucm.ko \
	$(if $(filter stock,$(ENGINE)),,$(CORE)/ibcm/ib_cm.ko)
PREFIX ?= /usr/local
SWITCH = $(DESTDIR)$(PREFIX)/sbin/rdma-cm-switch
MODPROBEDIR ?= $(PREFIX)/lib/modprobe.d
RULES_HOOK = $(DESTDIR)$(MODPROBEDIR)/rdma-cm-switch.conf
# A staging folder has no kernel to index.
depmod = if test -d $(MODLIB)/kernel; then \
		PATH=$$PATH:/sbin depmod $(if $(DESTDIR),-b $(DESTDIR)) $(notdir $(MODLIB)); fi

.PHONY: modules install uninstall clean deb htmldocs lint help
.PHONY: run shell test test-debug test-known-bugs coverage bench
.PHONY: test-install test-graft test-toolchain test-own-code test-sim fuzz

modules:
	@test -e $(KDIR)/Makefile || { \
		echo "error: no kernel build folder at $(KDIR): install its headers, or set KDIR" >&2; \
		exit 2; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) $(if $(DESTDIR),INSTALL_MOD_PATH=$(abspath $(DESTDIR))) modules

install: modules
	install -D -m 644 -t $(UPDATES) $(KOS)
	$(if $(filter stock,$(ENGINE)),rm -f $(UPDATES)/ib_cm.ko*)
	install -D scripts/rdma-cm-switch $(SWITCH)
	install -D -m 644 scripts/package/rdma-cm-switch.conf $(RULES_HOOK)
	sed -i 's,/usr/sbin/,$(PREFIX)/sbin/,g' $(RULES_HOOK)
	$(depmod)

uninstall:
	rm -rf $(UPDATES)
	test -n "$(filter-out $(UPDATES),$(wildcard $(DESTDIR)/lib/modules/*/updates/rdma-cm-ng))" || \
		rm -f $(SWITCH) $(RULES_HOOK)
	$(depmod)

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

# The debug kernel has no iSER, and only it shows what siw's race leaves behind.
test-known-bugs:
	@$(lab) KNOWN_BUGS=1 T=clients/scsi_test CASE=iSER $(LAB)/run-tests
	@$(lab) KNOWN_BUGS=1 T=stress/race_test CASE=race.siw_request.destroy_close_migrate \
		KERNEL=debug $(LAB)/run-tests

bench:
	@$(lab) $(LAB)/build
	@$(lab) $(SELFTESTS)/bench/run.sh

lint htmldocs coverage test-install test-graft test-toolchain test-own-code test-sim:
	@$(lab) $(LAB)/$@

fuzz:
	@$(lab) $(LAB)/test-sim fuzz

deb:
	@$(lab) scripts/package/mkdeb

define HELP
For a kernel of your own:
  make [KDIR=dir]       build rdma_cm.ko, rdma_ucm.ko and ib_cm.ko (default: running kernel)
  make install          put them in the kernel's updates/ folder [DESTDIR=dir]
  make uninstall        take them out again
  make clean            remove what was built
  ENGINE=stock          with make, install or deb: keep the kernel's own ib_cm.ko

In the lab, which installs scripts/lab/host-packages and fills ~/.cache/rdma-cm-ng:
  make run              show rping, NVMe-oF and a lost packet on our modules
  make shell            open a shell in that guest
  make test             run the selftests
  make test-debug       the same on a kernel with KASAN, lockdep, UBSAN and kmemleak
  make test-sim         check ib_cm's protocol in user space [LONG=1] [CASE=pattern]
  make fuzz             fuzz that protocol [MINUTES=30]
  make test-install     install, reboot and remove in a guest, as a user would
  make test-graft       build and boot a kernel with our sources in its tree
  make test-toolchain   build and boot with gendwarfksyms, clang's LTO, and on arm64
  make test-own-code    run the commands of the manual's "Test your own code"
  make test-known-bugs  run the cases that a known bug of another module can fail
  make coverage         line coverage of the three modules, on the debug kernel
  make bench            compare our modules with stock
  make lint             checkpatch, sparse, W=1, kernel-doc, shellcheck [FILES=...]
  make htmldocs         build the manual in build/html
  make deb              build the DKMS and tool packages in build/deb

Settings for make test; run and shell take CM, ENGINE and KERNEL, and bench KERNEL:
  CM=stock              use the kernel's own modules
  ENGINE=stock          or ours: which ib_cm runs under them (default: as CM)
  KERNEL=6.1            or 6.12 (default), 7.3, or the path of a built kernel tree
  T=dir/name_test       only these tests: names, folders or patterns
  CASE=name             only this case of a test
  LONG=1, SHORT=1       add the slow cases; run the short suite only
  FULL=1                add the slowest test programs
  SAMPLE=1              run only a sample of each folder
  CLOCK=real            give every test two CPUs, and no clock that skips idle time
  PLAIN=1               leave siw unpatched, and TCP's TIME_WAIT on
  JOBS=n                guests and compilers at a time (default: one for each CPU)
  V=1                   show the output of every test
endef

help:
	@:$(info $(HELP))
