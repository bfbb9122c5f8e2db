# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A LIO target that serves one file, and SRP to it. Needs ktap.sh and common.sh.

LIO=/sys/kernel/config/target
STORE=$LIO/core/fileio_0/disk
FILE=/tmp/scsi-disk

make_store() {
	truncate -s 16M $FILE && mkdir -p $STORE &&
		put "fd_dev_name=$FILE,fd_dev_size=$((16 << 20))" $STORE/control &&
		put 1 $STORE/enable
}

remove_store() { rmdir $STORE ${STORE%/*} && rm $FILE; }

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

gid_of() { tr -d : <"/sys/class/infiniband/$1/ports/1/gids/0"; }
srp_guid() { sed s/^0x// /sys/module/ib_srpt/parameters/srpt_service_guid; }
no_srp_host() { ! grep -qsx ib_srp /sys/class/scsi_host/*/proc_name; }

# srp_export TARGET_DEVICE INITIATOR_DEVICE: sets SRP_TPG and SRP_ACL.
# The target is named after its port's GID, the initiator after its own.
srp_export() {
	SRP_TPG=$LIO/srpt/0x$(gid_of "$1")/tpgt_1
	SRP_ACL=$SRP_TPG/acls/0x0000000000000001$(gid_of "$2" | cut -c 17-)
	mkdir -p "$SRP_TPG/lun/lun_0" "$SRP_ACL/lun_0" &&
		ln -s "$STORE" "$SRP_TPG/lun/lun_0/disk" &&
		ln -s "$SRP_TPG/lun/lun_0" "$SRP_ACL/lun_0/disk" && put 1 "$SRP_TPG/enable"
}

srp_unexport() {
	rm "$SRP_ACL/lun_0/disk" "$SRP_TPG/lun/lun_0/disk"
	rmdir "$SRP_ACL/lun_0" "$SRP_ACL" "$SRP_TPG/lun/lun_0" "$SRP_TPG" "${SRP_TPG%/*}" $LIO/srpt
}

# srp_login DEVICE OPTIONS: they say where the target is, and override the others.
srp_login() {
	local guid

	guid=$(srp_guid)
	put "id_ext=$guid,ioc_guid=$guid,initiator_ext=1,ch_count=1,$2" \
		"/sys/class/infiniband_srp/srp-$1-1/add_target"
}

srp_logout() {
	local port

	for port in /sys/class/srp_remote_ports/*/delete; do
		[[ ! -e $port ]] || put 1 "$port"
	done
	wait_for "$DEADLINE" no_srp_host
}
