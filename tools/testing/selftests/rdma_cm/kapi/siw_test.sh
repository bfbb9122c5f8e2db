#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every export and every handler rule, as a kernel client sees them on siw.
#
#	cm_kapi.ko (both ends) -- rdma_cm.ko -- siw -- the netdevs in soft.sh
#
# lab: short

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/kapi/soft.sh"

defer soft_cleanup
soft_setup siw || exit
kapi_run siw
ktap_done
