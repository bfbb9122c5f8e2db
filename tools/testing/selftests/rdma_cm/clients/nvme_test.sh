#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's nvme-rdma against its nvmet-rdma. The topology is in topo.h.
# lab: sample=IPv6
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

# nvme-rdma deletes its controllers along with their device. As with multipath
# storage, a controller on a second device keeps the disk, and then goes too: all
# later I/O depends on a new connection through the device that came back.
replug() {
	local type=$1 other=$2

	nvme_pause_on_siw "$type" && unplug "$type" && nvme_await_rounds && plug "$type" &&
		nvme_attach "${IP4[$type]}" "$PORT" --nr-io-queues=1 &&
		nvme_pause_on_siw "$other" && unplug "$other" && nvme_await_rounds &&
		expect_eq "$(connections_of nvme_rdma "${DEVICE[$type]}")" 2 && plug "$other"
}

# The host reconnects by itself when only the target goes away.
restart_target() {
	nvme_pause_on_siw "$1" && nvme_target_unlisten &&
		wait_for "$DEADLINE" nvme_state_is connecting && nvme_target_listen &&
		nvme_await_rounds
}

# under_io "TYPE..." COMMAND...: one path through each device, to a wildcard listener.
under_io() {
	local type status=0

	if [[ $1 == *' '* && ! -e /sys/module/nvme_core/parameters/multipath ]]; then
		skip "this kernel has no NVMe multipath"
		return
	fi
	next_port
	nvme_target_start 0.0.0.0 "$PORT" || status=1
	for type in $1; do
		nvme_attach "${IP4[$type]}" "$PORT" --nr-io-queues=1 --reconnect-delay=1 || status=1
	done
	((!status)) && nvme_start_writing "$NVME_FILE" && nvme_await_rounds && "${@:2}" &&
		nvme_finish_writing
	status=$?
	nvme_detach
	nvme_target_stop
	return "$status"
}

need_modules nvmet-rdma nvme-rdma
defer modprobe -r nvme-rdma nvmet-rdma
defer topo_cleanup
make_devices rxe siw || exit 1

for type in rxe siw; do
	ktap_case "data is intact on $type" nvme_round_trip $type "${IP4[$type]}"
	ktap_case "data is intact on $type over IPv6" nvme_round_trip $type "${IP6[$type]}"
	ktap_case "I/O on $type survives a restart of the target" under_io $type restart_target $type
done
ktap_case "I/O survives rxe being deleted and added" under_io "rxe siw" replug rxe siw
ktap_case "I/O survives siw being deleted and added" under_io "siw rxe" replug siw rxe
ktap_done
