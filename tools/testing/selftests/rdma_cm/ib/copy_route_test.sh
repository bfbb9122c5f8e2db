#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel client that copies a route does not ask the SA for it again.
#
#	cm_kapi.ko (both ends) -- ib0 10.8.0.1 -- ibsim0/1 -- SA
#
# lab: ours

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"
. "$SELFTESTS/kapi/kapi.sh"

defer topo_cleanup
make_devices ibsim || exit
need_modules ib_ipoib
defer kapi_unload
topo address ib0 8 || exit
kapi_load link=ib server=10.8.0.1 || exit

ibsim_set path/queries 0
kapi_run ib ext.copied_route_connects
ktap_case "a route and its copy cost one query" expect_eq "$(ibsim_get path/queries)" 1
ktap_done
