#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's iSER and SRP initiators against its LIO target, which serves
# one file. The topology is in topo.h.
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/scsi.sh
. "$SELFTESTS/clients/scsi.sh"

IQN=iqn.2003-01.org.linux-iscsi.selftest:disk

# use_disk DRIVER MODULE TYPE
use_disk() {
	wait_for "$DEADLINE" find_disk "$1" && (($(connections_of "$2" "${DEVICE[$3]}"))) &&
		write_and_compare "$DISK" 4 "$FILE"
}

# need MODULE...: like need_modules, for one case.
need() {
	modprobe -qna "$@" || ! skip "this kernel lacks one of $*" || return
	modprobe -a "$@"
}

iscsid_answers() { grep -q @ISCSIADM_ABSTRACT_NAMESPACE /proc/net/unix; }

# The target closes first: a disconnect that flushes its answer to the logout breaks it.
iser() {
	local portal=${IP4[$1]}:3260 tpg=$LIO/iscsi/$IQN/tpgt_1 status
	local node=(iscsiadm -m node -T "$IQN" -p "$portal" -I iser)
	local env="env LD_PRELOAD=$SELFTESTS/clients/target_first.so"
	local -x TARGET_FIRST=$tpg/dynamic_sessions

	[[ ${KNOWN_BUGS:-} ]] ||
		{ skip "a logout can crash ib_isert; KNOWN_BUGS=1 runs it"; return; }
	need iscsi_target_mod ib_isert ib_iser || return
	mkdir -p /run/lock
	echo "InitiatorName=$IQN.host" >/tmp/initiator
	serve iscsid_answers "$env iscsid -f -i /tmp/initiator" || return
	mkdir -p "$tpg"/lun/lun_0 "$tpg/np/$portal" && ln -s "$STORE" "$tpg"/lun/lun_0/disk &&
		put 0 "$tpg"/attrib/authentication && put 1 "$tpg"/attrib/generate_node_acls &&
		put 0 "$tpg"/attrib/demo_mode_write_protect &&
		put 1 "$tpg/np/$portal/iser" && put 1 "$tpg"/enable &&
		"${node[@]}" -o new && "${node[@]}" --login && use_disk iscsi_iser ib_iser "$1"
	status=$?

	"${node[@]}" --logout || status=1
	"${node[@]}" -o delete
	stop_server
	rm "$tpg"/lun/lun_0/disk
	rmdir "$tpg/np/$portal" "$tpg"/lun/lun_0 "$tpg" "$LIO"/iscsi/"$IQN" "$LIO"/iscsi &&
		modprobe -r ib_iser ib_isert && return "$status"
}

# srp TYPE ADDRESS
srp() {
	local device=${DEVICE[$1]} status

	need ib_srpt ib_srp || return
	next_port
	srp_export "$device" "$device" &&
		put "$PORT" "$LIO"/srpt/discovery_auth/rdma_cm_port &&
		replies_first 1 srp_login "$device" "dest=$2:$PORT" &&
		use_disk ib_srp ib_srp "$1"
	status=$?

	# The target closes first: on iWARP it never finishes a close that it did not begin.
	put 0 "$SRP_TPG/enable"
	srp_logout || status=1
	srp_unexport && modprobe -r ib_srp ib_srpt && return "$status"
}

# The target listens on "::" alone.
srp_to_dual_stack_siw() {
	if [[ $(differs connects refused) == connects ]]; then
		srp siw "${IP4[siw]}"
	else
		srp siw "${IP4[siw]}" 2>&1 | grep "Connection reset by peer"
	fi
}

need_modules target_core_file sd_mod
defer topo_cleanup
defer remove_store
make_devices rxe siw && make_store || exit 1

ktap_case "iSER on rxe" iser rxe
ktap_skip "iSER on siw" "on stock too, LIO's TCP portal holds the port that siw needs"
ktap_case "SRP on rxe" srp rxe "${IP4[rxe]}"
ktap_case "SRP on siw over IPv6" srp siw "[${IP6[siw]}]"
ktap_case "SRP on siw over IPv4" srp_to_dual_stack_siw
ktap_done
