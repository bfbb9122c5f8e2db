#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-core's own RDMA CM tests, from python3-pyverbs. The topology is in topo.h.
# lab: timeout=600 full
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

# run_suite TYPE [TEST-TO-LEAVE-OUT...]
run_suite() {
	local mark verdict name reason

	python3 rdma_core.py "${DEVICE[$1]}" "${IP4[$1]}" "${@:2}" >/tmp/suite 2>&1 ||
		echo "result fail the_suite_runs" >>/tmp/suite
	grep -q '^result pass' /tmp/suite || echo "result fail the_suite_finds_tests" >>/tmp/suite
	while read -r mark verdict name reason; do
		case $mark.$verdict in
		result.pass) ktap_pass "$name on $1" ;;
		result.fail) ktap_fail "$name on $1" ;;
		result.skip) ktap_skip "$name on $1" "$reason" ;;
		*) ktap_log "$mark $verdict $name $reason" ;;
		esac
	done </tmp/suite
}

defer topo_cleanup
make_devices rxe siw || exit 1

run_suite rxe
declare -A not_on_siw=(
	[test_rdmacm_async_traffic]="siw has no ACK timeout to check"
	[test_rdmacm_async_traffic_external_qp]="iWARP has no CONNECT_RESPONSE"
	[test_rdmacm_async_udp_traffic]="siw has no UD QPs"
)
run_suite siw "${!not_on_siw[@]}"
for name in "${!not_on_siw[@]}"; do
	ktap_skip "$name on siw" "fails on stock too: ${not_on_siw[$name]}"
done
ktap_done
