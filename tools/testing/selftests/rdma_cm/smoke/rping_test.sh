#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shortest proof that a guest works: one connection on each transport.
#
#	rping -c --+-- rxe0 or siw0
#	rping -s --+
#
# lab: short sample

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"
. "$SELFTESTS/lib/programs.sh"

rping_over() { make_devices "$1" && rping_to "${IP4[$1]}"; }

for type in rxe siw; do
	ktap_case "rping over $type" rping_over "$type"
	topo_cleanup
done
ktap_done
