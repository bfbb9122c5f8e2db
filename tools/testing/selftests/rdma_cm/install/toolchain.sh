#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make test-toolchain" runs on the kernels that it builds.
# Usage: toolchain.sh gendwarf|clang

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/clients/common.sh"
. "$SELFTESTS/clients/nvme.sh"

declare -A option=([gendwarf]=GENDWARFKSYMS [clang]=LTO_CLANG_THIN)

has_option() { zgrep -x "CONFIG_$1=y" /proc/config.gz; }
is_ours() { expect_eq "$(lab-cm both)" "ours $ENGINE"; }

# The kernel taints itself with bit 1 if it lets a module in without comparing CRCs.
loads_clients() {
	modprobe -a nvmet-rdma nvme-rdma && is_ours && ((($(</proc/sys/kernel/tainted) & 2) == 0))
}

# ib_core finds an id's state and QP number through layout.sh's offsets.
shows_ids() {
	local status
	next_port
	nvme_target_start "${IP4[rxe]}" "$PORT" && nvme_attach "${IP4[rxe]}" "$PORT" &&
		rdma resource show cm_id | tee /tmp/ids && grep -q "state LISTEN.*:$PORT" /tmp/ids &&
		grep -q 'lqpn [1-9].*state CONNECT.*\[nvme_rdma\]' /tmp/ids
	status=$?
	nvme_detach
	nvme_target_stop
	return "$status"
}

ktap_case "the kernel has MODVERSIONS" has_option MODVERSIONS
ktap_case "the kernel has ${option[$1]}" has_option "${option[$1]}"
ktap_case "ours is loaded, by build id" is_ours
ktap_case "nvme-rdma and nvmet-rdma load on it" loads_clients
make_devices rxe
ktap_case "rping over rxe" rping_to "${IP4[rxe]}"
ktap_case "rdma resource show cm_id" shows_ids
ktap_case "NVMe-oF over rxe" nvme_round_trip rxe "${IP4[rxe]}"
topo_cleanup
ktap_done
