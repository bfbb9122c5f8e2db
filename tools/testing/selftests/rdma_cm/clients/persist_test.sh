#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unmodified programs under a rule that sets persist. The topology is in topo.h, and
# persist_fio_test.sh has nvmet's outages under load.
#
# lab: ours
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

nvmet_waits() {
	local address=${IP4[$1]%.*}.50 status

	if [[ $1 == siw && ! ${LONG:-} ]]; then
		skip "set LONG=1"
		return
	fi
	next_port
	rdmacm rule add module nvmet_rdma set persist on && nvme_target_start "$address" "$PORT" &&
		unplug "$1" && ip address add "$address/24" dev "${NETDEV[$1]}" && plug "$1" &&
		nvme_attach "$address" "$PORT" --nr-io-queues=1 &&
		write_and_compare "$NVME_DISK" 1 "$NVME_FILE"
	status=$?
	nvme_detach
	nvme_target_stop
	rdmacm rule flush
	return "$status"
}

# The client binds a source of its own, and mckey uses the device of its bind at once.
broad_rule_breaks_no_client() {
	local status

	rdmacm rule add uid 0 set persist on && rping_to "${IP4[rxe]}" -I "${IP4[rxe]}" &&
		timeout "$DEADLINE" mckey -s -m 239.1.2.3 -b "${IP4[rxe]}" -C 1
	status=$?
	rdmacm rule flush
	return "$status"
}

need_modules nvmet-rdma nvme-rdma
defer modprobe -r nvme-rdma nvmet-rdma
defer topo_cleanup
make_devices rxe siw || exit 1

ktap_case "nvmet on rxe waits for its address and device" nvmet_waits rxe
ktap_case "nvmet on siw waits for its address and device" nvmet_waits siw
ktap_case "a rule for a whole user breaks no client" broad_rule_breaks_no_client
ktap_done
