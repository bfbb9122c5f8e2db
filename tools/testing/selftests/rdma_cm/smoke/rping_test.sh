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
. "$SELFTESTS/lib/programs.sh"

rping_over() { topo_dummy "$1" dummy0 10.0.0.1/24 && rping_to 10.0.0.1; }

for type in rxe siw; do
	ktap_case "rping over $type" rping_over "$type"
	topo_cleanup
done
ktap_done
