#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perftest, libfabric and UCX, unmodified, each connecting through the RDMA CM.
# The topology is in topo.h. Both ends poll, so each needs a CPU.
# lab: smp full
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

# perftest TYPE PROGRAM. Its client dials a second listener without waiting for it,
# and crashes if it is refused.
perftest() {
	local -x LISTEN_FIRST=/tmp/listen_first
	local command="env LD_PRELOAD=$SELFTESTS/clients/listen_first.so"

	command+=" $2 -R -F -d ${DEVICE[$1]} -p $PORT -n 10 -s 4096"
	rm -f "$LISTEN_FIRST" && mkfifo "$LISTEN_FIRST" &&
		pair "cm_listens $PORT" "$command" "$command ${IP4[$1]}"
}

# A message endpoint of the verbs provider is a CM connection; -c compares data.
libfabric() {
	local command="fi_pingpong -p verbs -e msg -d ${DEVICE[$1]} -I 10 -S 4096 -c"

	pair "tcp_listens $PORT" "$command -B $PORT" "$command -P $PORT ${IP4[$1]}"
}

# io_demo connects by socket address, here only through the CM; -q compares data.
# -n and -t replace its own time limits, which a starved guest can miss.
# rxe reports a QP's last WQE more than once, on which UCX would abort.
ucx() {
	local -x UCX_SOCKADDR_TLS_PRIORITY=rdmacm UCX_TLS=rc_verbs,ud_verbs UCX_IB_ASYNC_EVENTS=n
	local command="io_demo -p $PORT -d 4096 -q -n $DEADLINE -t $DEADLINE" status

	serve "cm_listens $PORT" "$command" || return
	# shellcheck disable=SC2086
	timeout $DEADLINE $command -i 20 -o read,write -c 1 "${IP4[$1]}"
	status=$?
	stop_server
	return "$status"
}

defer topo_cleanup
make_devices rxe siw || exit 1

for type in rxe siw; do
	for program in ib_write_bw ib_send_lat; do
		next_port
		ktap_case "$program -R on $type" perftest $type $program
	done
	next_port
	ktap_case "libfabric on $type" libfabric $type
done
next_port
ktap_case "UCX on rxe" ucx rxe
ktap_skip "UCX on siw" "on stock too, UCX does not use iWARP devices"
ktap_done
