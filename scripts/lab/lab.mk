# SPDX-License-Identifier: GPL-2.0
# Run by scripts/lab/build inside the guest's root, in a copy of the sources.

KCACHE := /cache/kernel-$(KERNEL)
RELEASE = $(file <$(KCACHE)/release)
STOCK := $(KCACHE)/fs/usr/lib/modules/$(RELEASE)
SELFTESTS := tools/testing/selftests/rdma_cm

KBUILD := -C $(KCACHE)/build CC=gcc CONFIG_DEBUG_INFO_BTF_MODULES=
KBUILD_OURS := $(KBUILD) M=/src VMLINUX=$(firstword $(wildcard $(KCACHE)/build/vmlinux) \
						    $(KCACHE)/vmlinuz) \
	IB_CORE_KO=$(STOCK)/kernel/drivers/infiniband/core/ib_core.ko \
	$(if $(filter debug,$(KERNEL)),CM_KUNIT=1) $(if $(COVERAGE),CM_GCOV=1)
TEST_MODULES := $(dir $(wildcard $(SELFTESTS)/modules/*/Kbuild tools/rdma/examples/*/Kbuild))
TOOLS := tools/rdma/ tools/rdma/examples/

# The stripped copies in ko/ are the ones that guests load.
collect = for ko in $$(sed 's/\.k\?o$$/.ko/; s|^[^/]|$(1)/&|' $(1)/modules.order); do \
		copy=ko/$${ko\#\#*/}; \
		[ $$copy -nt $$ko ] || strip --strip-debug -o $$copy $$ko || exit; \
	done

.PHONY: all modules selftests $(TEST_MODULES) $(TOOLS)
all: initrd $(if $(filter debug,$(KERNEL)),initrd-peer)
all: linux-selftests modules selftests $(TEST_MODULES) $(TOOLS)
	@:

bin ko:
	@mkdir -p $@

modules: | ko
	@$(MAKE) $(KBUILD_OURS) modules
	@$(call collect,/src)

$(TEST_MODULES): modules
	@$(MAKE) $(KBUILD) M=/src/$(@:/=) KCPPFLAGS=-I/src/include \
		KBUILD_EXTRA_SYMBOLS=/src/Module.symvers modules
	@$(call collect,/src/$(@:/=))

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

# Just enough to mount the root. The debug kernel's stock peer boots Debian's.
initrd: $(KCACHE)/fs.img
initrd-peer: /cache/kernel-6.12/fs.img
initrd-peer: KCACHE := /cache/kernel-6.12
initrd initrd-peer: scripts/lab/guest/initrd-init
	@echo "  INITRD  $@"
	@mkdir -p /tmp/$@/modules
	@cp /bin/busybox /tmp/$@
	@cp $< /tmp/$@/init
	@n=10; modprobe -d $(KCACHE)/fs -S $(RELEASE) -q -a --show-depends \
		virtio_pci virtio_blk virtio_console ext4 overlay 9pnet_virtio 9p | \
		awk '$$1 == "insmod" && !seen[$$2]++ { print $$2 }' | while read -r ko; do \
			cp $$ko /tmp/$@/modules/$$((n += 1)).ko; \
		done
	@cd /tmp/$@ && find . | cpio --quiet -o -H newc >/src/$@
