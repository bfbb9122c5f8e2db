#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Kernel clients and librdmacm on a device that uses the IW CM without being
# iWARP. not_iwarp_test.c shows how far stock gets.
#
#	cm_kapi.ko, rping -- rdma_cm.ko -- siw, less its iWARP bit -- see soft.sh
#
# lab: ours reloads

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/kapi/soft.sh"
. "$SELFTESTS/lib/programs.sh"

lab-cm none && insmod "$MODULES/cm_not_iwarp.ko" device=siw0 && lab-cm "$CM" || exit
defer rmmod cm_not_iwarp
defer soft_cleanup
soft_setup siw || exit

ktap_case "rping" rping_to "${IP4[siw]}"
kapi_run "not iWARP" 'resolve.*' 'connect.*' 'refuse.*' 'qp.*' bind.finds_the_device \
	bind.lower_iw_id hotplug.wildcard_listener_follows_the_device
ktap_done
