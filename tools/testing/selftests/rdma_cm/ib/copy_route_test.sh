#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel client that copies a route does not ask the SA for it again.
#
#	cm_kapi.ko (both ends) -- ib0 10.8.0.1 -- ibsim0/1 -- SA
#
# lab: ours

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/ibsim.sh"
. "$SELFTESTS/kapi/kapi.sh"

need_modules ib_ipoib
ibsim_load devices=1 ports=1 || exit
defer ibsim_unload
defer kapi_unload
ip link set ib0 up && ip address add 10.8.0.1/24 dev ib0 || exit
wait_for 60 grep -q 1 /sys/class/net/ib0/carrier || exit
kapi_load link=ib no_data=1 server=10.8.0.1 || exit

ibsim_set path/queries 0
kapi_run ib ext.copied_route_connects
ktap_case "a route and its copy cost one query" expect_eq "$(ibsim_get path/queries)" 1
ktap_done
