# SPDX-License-Identifier: GPL-2.0-only
# Builds rdma_cm.ko, rdma_ucm.ko and ib_cm.ko outside a kernel tree. ENGINE=stock leaves
# out ib_cm.ko, and the other two then run on the kernel's own.

# "make clean" reads no configuration.
ifdef CONFIG_MODULES
ifeq ($(filter /ours/ /stock/,/$(or $(ENGINE),ours)/),)
$(error ENGINE must be ours or stock, not '$(ENGINE)')
endif
ifneq ($(filter 2.% 3.% 4.% 5.% 6.0,$(VERSION).$(PATCHLEVEL)),)
$(error Linux $(VERSION).$(PATCHLEVEL) is not supported: rdma-cm-ng needs 6.1 or later)
endif
ifneq ($(CONFIG_INFINIBAND_ADDR_TRANS),y)
$(error this kernel has no RDMA CM to replace: CONFIG_INFINIBAND_ADDR_TRANS is not set)
endif
ifneq ($(CONFIG_INFINIBAND),m)
$(error this kernel has its RDMA CM built in (CONFIG_INFINIBAND=y), and no module can replace that)
endif
ifeq ($(wildcard $(objtree)/Module.symvers),)
$(error this kernel has no Module.symvers: build it and its modules first)
endif

# kbuild reads this file twice: to compile, and then to run modpost.
ifeq ($(.DEFAULT_GOAL),__modpost)
include $(src)/scripts/kbuild/Makefile.crcs
else ifneq ($(wildcard $(MODLIB)),)
cma-conflict := $(shell $(CONFIG_SHELL) $(src)/scripts/kbuild/check-ib-core $(MODLIB) 2>&1)
$(if $(cma-conflict),$(error $(cma-conflict)))
endif
endif

subdir-ccflags-y := -I$(src)/include

obj-m := drivers/infiniband/core/cma/ drivers/infiniband/core/ucma/
ifneq ($(ENGINE),stock)
obj-m += drivers/infiniband/core/ibcm/
endif
