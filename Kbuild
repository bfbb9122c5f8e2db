# SPDX-License-Identifier: GPL-2.0-only
# Builds rdma_cm.ko and rdma_ucm.ko outside a kernel tree.

# "make clean" reads no configuration.
ifdef CONFIG_MODULES
ifeq ($(shell test $(VERSION) -gt 6 -o \( $(VERSION) -eq 6 -a $(PATCHLEVEL) -ge 1 \) && echo y),)
$(error Linux $(VERSION).$(PATCHLEVEL) is not supported: rdma-cm-ng needs 6.1 or later)
endif
ifneq ($(CONFIG_INFINIBAND_ADDR_TRANS),y)
$(error this kernel has no RDMA CM to replace: CONFIG_INFINIBAND_ADDR_TRANS is not set)
endif
ifneq ($(CONFIG_INFINIBAND),m)
$(error this kernel has its RDMA CM built in (CONFIG_INFINIBAND=y), and no module can replace that)
endif
endif

subdir-ccflags-y := -I$(src)/include

obj-m := drivers/infiniband/core/cma/ drivers/infiniband/core/ucma/
