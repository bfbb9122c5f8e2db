#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make test-graft" runs on a kernel whose own CM is ours. The devices are
# those of lib/topo.h.

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/clients/common.sh"
. "$SELFTESTS/clients/nvme.sh"

# Stock has no version, and only a loaded module has an initstate.
is_ours() {
	local form=y
	modprobe rdma_ucm || return
	[[ ! -e /sys/module/$1/initstate ]] || form=m
	expect_eq "$(<"/sys/module/$1/version") graft-$form" "ng $KERNEL"
}

ktap_case "rdma_cm is ours, in the form asked for" is_ours rdma_cm
ktap_case "rdma_ucm is ours, in the form asked for" is_ours rdma_ucm
need_modules nvmet-rdma nvme-rdma
for type in rxe siw; do
	make_devices "$type"
	ktap_case "rping over $type" rping_to "${IP4[$type]}"
	ktap_case "NVMe-oF over $type" nvme_round_trip "$type" "${IP4[$type]}"
	topo_cleanup
done
ktap_done
