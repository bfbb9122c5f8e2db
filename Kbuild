# SPDX-License-Identifier: GPL-2.0-only
# Builds rdma_cm.ko and rdma_ucm.ko outside a kernel tree.

subdir-ccflags-y := -I$(src)/include

obj-m := drivers/infiniband/core/cma/ drivers/infiniband/core/ucma/
