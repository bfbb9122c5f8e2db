#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shortest proof that a guest works: one connection on each transport.
#
#	rping -c --+-- rxe or siw -- dummy0, 10.0.0.1
#	rping -s --+
#
# lab: short

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topology.sh"

listening() { rdma resource show cm_id | grep -q LISTEN; }

rping_over() {
	topo_dummy "$1" dummy0 10.0.0.1/24 || return
	timeout 60 rping -s -a 10.0.0.1 -C 3 -V &
	wait_for 60 listening && timeout 60 rping -c -a 10.0.0.1 -C 3 -V && wait $!
}

for type in rxe siw; do
	ktap_case "rping over $type" rping_over "$type"
	topo_cleanup
done
ktap_done
