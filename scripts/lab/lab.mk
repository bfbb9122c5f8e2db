# SPDX-License-Identifier: GPL-2.0
# Run by scripts/lab/build inside the guest's root, in a copy of the sources.
# For a kernel of the user's own, it first makes "kernel-side" with the host's compiler.

KCACHE := /cache/kernel-$(KERNEL)
RELEASE = $(file <$(KCACHE)/release)
CORE := drivers/infiniband/core
STOCK = $(KCACHE)/fs/usr/lib/modules/$(RELEASE)/kernel/$(CORE)
SELFTESTS := tools/testing/selftests/rdma_cm
REPLACED := rdma_cm rdma_ucm ib_cm
FORM := apart
# Sanitizers would slow a stock peer down, and a grafted tree has no stock.
PEER_KCACHE := $(if $(filter debug,$(KERNEL))$(filter-out apart,$(FORM)),/cache/kernel-6.12)

TOOLCHAIN := CC=gcc
KBUILD := -C $(KCACHE)/build $(TOOLCHAIN) CONFIG_DEBUG_INFO_BTF_MODULES=
KBUILD_OURS := $(KBUILD) M=/src VMLINUX=$(firstword $(wildcard $(KCACHE)/build/vmlinux) \
						    $(KCACHE)/vmlinuz) \
	IB_CORE_KO=$(STOCK)/ib_core.ko \
	$(if $(KUNIT),CM_KUNIT=1) $(if $(COVERAGE),CM_GCOV=1)
TEST_MODULES := $(dir $(wildcard $(SELFTESTS)/modules/*/Kbuild tools/rdma/examples/*/Kbuild))
TOOLS := tools/rdma/ tools/rdma/examples/
SOURCES := $(strip $(file <.sources))
sources_in = $(filter $(1)/%,$(SOURCES))

# The stripped copies in ko/ are the ones that guests load.
collect = for ko in $$(sed 's/\.k\?o$$/.ko/; s|^[^/]|$(1)/&|' $(1)/modules.order); do \
		copy=ko/$${ko\#\#*/}; \
		[ $$copy -nt $$ko ] || strip --strip-debug -o $$copy $$ko || exit; \
	done

.DELETE_ON_ERROR:
.PHONY: all kernel-side modules selftests $(TOOLS)
all: kernel-side initrd $(if $(PEER_KCACHE),initrd-peer) ko/build-ids
all: linux-selftests linux-ynl selftests $(TOOLS)
kernel-side: .built $(TEST_MODULES:=.built) $(if $(PLAIN),plain-siw/.built)
all kernel-side:
	@:

bin ko:
	@mkdir -p $@

# kbuild takes a second to find that it has nothing to do, so it is asked only
# after a change. Each folder's ".built" is the time of that.
.built: $(filter Kbuild drivers/% include/% scripts/kbuild/%,$(SOURCES))
.built $(TEST_MODULES:=.built) plain-siw/.built: $(KCACHE)/fs.img scripts/lab/lab.mk | ko

modules: | ko
	@$(MAKE) $(KBUILD_OURS) modules
	@$(call collect,/src)

.built:
ifeq ($(FORM),apart)
	@$(MAKE) -f scripts/lab/lab.mk modules
	@cmp -s Module.symvers our.symvers || cp Module.symvers our.symvers
else
	@rm -f $(REPLACED:%=ko/%.ko)
	$(if $(filter module,$(FORM)),@cp $(wildcard $(REPLACED:%=$(STOCK)/*/%.ko)) ko)
	@touch our.symvers
endif
	@touch $@

our.symvers: .built ;

.SECONDEXPANSION:
$(TEST_MODULES:=.built): our.symvers $(filter include/%,$(SOURCES)) \
			 $$(call sources_in,$$(@D))
	@$(MAKE) $(KBUILD) M=/src/$(@D) KCPPFLAGS=-I/src/include \
		KBUILD_EXTRA_SYMBOLS=/src/our.symvers modules
	@$(call collect,/src/$(@D))
	@touch $@

# siw without the lab's patches. A user's own tree has no such patches.
plain-siw/.built:
	@mkdir -p $(@D)
ifeq ($(filter own-%,$(KERNEL)),)
	@cp /cache/source-$(SERIES)/drivers/infiniband/sw/siw/* $(@D)
	@$(MAKE) $(KBUILD) M=/src/$(@D) CONFIG_RDMA_SIW=m modules
endif
	@touch $@

# For lab-cm: "ours|stock BUILD-ID FILE", with each file's path in a guest.
build_ids = for ko in $(2); do \
		echo $(1) $$(readelf -n $$ko | sed -n 's/.*Build ID: //p') \
			$$(echo $$ko | sed 's|^/cache/[^/]*/fs|/layers/kernel|'); \
	done
ko/build-ids: .built $(PEER_KCACHE:=/fs.img)
	@{ $(call build_ids,ours,$$(find /src/ko $(REPLACED:%=-name %.ko -o) -false)); \
	   $(call build_ids,stock,$(wildcard $(foreach dir,$(KCACHE) $(PEER_KCACHE),\
		$(REPLACED:%=$(dir)/fs/usr/lib/modules/*/kernel/$(CORE)/%.ko)))); } >$@

$(TOOLS): | bin
	@mkdir -p obj/$@
	@$(MAKE) -s -C $@ O=/src/obj/$(@:/=)
	@find obj/$@ -maxdepth 1 -type f -executable -exec cp -u -t bin {} +

selftests: | bin
	@$(MAKE) -C $(SELFTESTS) BIN=/src/bin KSELFTEST=/cache/source-6.12/tools/testing/selftests

# The kernel's own RDMA selftests, where it has any.
linux-selftests:
	@mkdir -p $@
	@for dir in $(wildcard $(addprefix /cache/source-$(SERIES)/tools/testing/selftests/,\
		rdma kselftest)); do cp -r $$dir $@; done

# The kernel's own netlink client, and its schemas.
linux-ynl:
	@cp -r /cache/source-6.12/ynl $@

# Just enough to mount the root.
initrd: $(KCACHE)/fs.img
initrd-peer: /cache/kernel-6.12/fs.img
initrd-peer: KCACHE := /cache/kernel-6.12
initrd initrd-peer: scripts/lab/guest/initrd-init scripts/lab/guest/boot
	@echo "  INITRD  $@"
	@mkdir -p /tmp/$@/modules
	@cp /bin/busybox /tmp/$@
	@cp scripts/lab/guest/initrd-init /tmp/$@/init
	@cp scripts/lab/guest/boot /tmp/$@
	@n=10; modprobe -d $(KCACHE)/fs -S $(RELEASE) -q -a --show-depends \
		virtio_pci virtio_blk virtio_console ext4 overlay | \
		awk '$$1 == "insmod" && !seen[$$2]++ { print $$2 }' | while read -r ko; do \
			cp $$ko /tmp/$@/modules/$$((n += 1)).ko; \
		done
	@cd /tmp/$@ && find . | cpio --quiet -o -H newc >/src/$@
