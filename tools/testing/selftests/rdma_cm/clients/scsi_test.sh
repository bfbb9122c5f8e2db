#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's iSER and SRP initiators against its LIO target, which serves
# one file. The topology is in topo.h.
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

LIO=/sys/kernel/config/target
STORE=$LIO/core/fileio_0/disk
FILE=/tmp/scsi-disk
IQN=iqn.2003-01.org.linux-iscsi.selftest:disk

make_store() {
	truncate -s 16M $FILE && mkdir -p $STORE &&
		put "fd_dev_name=$FILE,fd_dev_size=$((16 << 20))" $STORE/control &&
		put 1 $STORE/enable
}

# find_disk DRIVER: sets DISK.
find_disk() {
	local host disk
	for host in /sys/class/scsi_host/*; do
		[[ $(<"$host/proc_name") == "$1" ]] || continue
		for disk in /sys/class/scsi_disk/"${host##*host}":*/device/block/*; do
			DISK=/dev/${disk##*/}
			disk_opens "$DISK" && return
		done
	done
	return 1
}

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

no_srp_host() { ! grep -qsx ib_srp /sys/class/scsi_host/*/proc_name; }

# srp TYPE ADDRESS
srp() {
	local device=${DEVICE[$1]} gid guid target tpg acl port status

	need ib_srpt ib_srp || return
	next_port
	# The target is named after the port's GID, the initiator after its own.
	gid=$(<"/sys/class/infiniband/$device/ports/1/gids/0")
	guid=$(</sys/module/ib_srpt/parameters/srpt_service_guid)
	guid=${guid#0x}
	target=$LIO/srpt/0x${gid//:/}
	tpg=$target/tpgt_1
	acl=$tpg/acls/0x0000000000000001$(cut -d: -f5- <<<"$gid" | tr -d :)
	mkdir -p "$tpg/lun/lun_0" "$acl/lun_0" && ln -s "$STORE" "$tpg/lun/lun_0/disk" &&
		ln -s "$tpg/lun/lun_0" "$acl/lun_0/disk" && put 1 "$tpg/enable" &&
		put "$PORT" "$LIO"/srpt/discovery_auth/rdma_cm_port &&
		replies_first 1 put \
			"id_ext=$guid,ioc_guid=$guid,initiator_ext=1,ch_count=1,dest=$2:$PORT" \
			"/sys/class/infiniband_srp/srp-$device-1/add_target" &&
		use_disk ib_srp ib_srp "$1"
	status=$?

	# The target closes first: on iWARP it never finishes a close that it did not begin.
	put 0 "$tpg/enable"
	for port in /sys/class/srp_remote_ports/*/delete; do
		[[ ! -e $port ]] || put 1 "$port"
	done
	wait_for "$DEADLINE" no_srp_host || status=1
	rm "$acl/lun_0/disk" "$tpg/lun/lun_0/disk"
	rmdir "$acl/lun_0" "$acl" "$tpg/lun/lun_0" "$tpg" "$target" "$LIO"/srpt &&
		modprobe -r ib_srp ib_srpt && return "$status"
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
defer rm $FILE
defer rmdir $STORE ${STORE%/*}
make_devices rxe siw && make_store || exit 1

ktap_case "iSER on rxe" iser rxe
ktap_skip "iSER on siw" "on stock too, LIO's TCP portal holds the port that siw needs"
ktap_case "SRP on rxe" srp rxe "${IP4[rxe]}"
ktap_case "SRP on siw over IPv6" srp siw "[${IP6[siw]}]"
ktap_case "SRP on siw over IPv4" srp_to_dual_stack_siw
ktap_done
