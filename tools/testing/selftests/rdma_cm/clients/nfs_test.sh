#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# NFSv4 over RDMA: the distribution's client against its server, which exports
# a tmpfs. The topology is in topo.h.
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

EXPORT=/tmp/nfs-export
MOUNT=/tmp/nfs-mount
NFSD=/proc/fs/nfsd

stop_nfsd() {
	put 0 "$NFSD"/threads
	exportfs -ua
	kill "$SERVER"
	umount "$NFSD" "$EXPORT"
}

start_nfsd() {
	mkdir -p $EXPORT $MOUNT && mount -t tmpfs tmpfs $EXPORT && mount -t nfsd nfsd $NFSD &&
		exportfs -o rw,fsid=0,insecure,no_root_squash "*:$EXPORT" &&
		DEADLINE=600 serve true "rpc.mountd --foreground --no-tcp --no-udp -N 3" 2>/tmp/mountd ||
		return
	defer stop_nfsd
	# Version 4 alone needs no rpcbind.
	put $'-3\n' $NFSD/versions && put $'10\n' $NFSD/nfsv4gracetime &&
		put $'rdma 20049\n' $NFSD/portlist && put $'2\n' $NFSD/threads || return
	# Without client tracking this is refused, and the client sits out the grace time.
	put Y $NFSD/v4_end_grace >/dev/null 2>&1 || true
}

round_trip() {
	local status

	timeout "$DEADLINE" mount -t nfs4 -o vers=4.2,proto=rdma,port=20049 "${IP4[$1]}:/" "$MOUNT" ||
		return
	touch "$MOUNT/$1" && (($(connections_of rpcrdma "${DEVICE[$1]}") == 2)) &&
		write_and_compare "$MOUNT/$1" 4 "$EXPORT/$1"
	status=$?
	umount "$MOUNT" && return "$status"
}

need_modules nfsd nfsv4 rpcrdma
defer modprobe -r rpcrdma
defer topo_cleanup
make_devices rxe siw && start_nfsd || exit 1

ktap_case "data is intact on rxe" round_trip rxe
ktap_case "data is intact on siw" round_trip siw
ktap_done
