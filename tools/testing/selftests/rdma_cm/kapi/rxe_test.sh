#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every export and every handler rule, as a kernel client sees them on rxe.
#
#	cm_kapi.ko (both ends) -- rdma_cm.ko -- rxe -- the netdevs in soft.sh
#
# lab: short sample

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/kapi/soft.sh"

defer soft_cleanup
soft_setup rxe || exit
kapi_run rxe
ktap_done
