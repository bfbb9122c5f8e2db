# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An NVMe over Fabrics target with one namespace in a file, and its host.

NVME_NQN=nqn.2014-08.org.nvmexpress:uuid:6b1f0c52-52d4-4c3e-9a55-3f6d0c1e7a01
NVME_FILE=/tmp/nvme-namespace
NVME_SUBSYSTEM=/sys/kernel/config/nvmet/subsystems/$NVME_NQN
NVME_PORT=/sys/kernel/config/nvmet/ports/1

# nvme_target_start ADDRESS PORT: the UUID is fixed, or a host that reconnects drops the disk.
nvme_target_start() {
	local namespace=$NVME_SUBSYSTEM/namespaces/1 family=ipv4

	[[ $1 != *:* ]] || family=ipv6
	truncate -s 32M $NVME_FILE &&
		mkdir $NVME_SUBSYSTEM $namespace $NVME_PORT &&
		put 1 $NVME_SUBSYSTEM/attr_allow_any_host &&
		put 1 $namespace/buffered_io &&
		put $NVME_FILE $namespace/device_path &&
		put "${NVME_NQN##*:}" $namespace/device_uuid &&
		put 1 $namespace/enable &&
		put rdma $NVME_PORT/addr_trtype &&
		put $family $NVME_PORT/addr_adrfam &&
		put "$1" $NVME_PORT/addr_traddr &&
		put "$2" $NVME_PORT/addr_trsvcid &&
		nvme_target_listen
}

nvme_target_listen() { ln -s $NVME_SUBSYSTEM $NVME_PORT/subsystems/; }
nvme_target_unlisten() { rm -f $NVME_PORT/subsystems/$NVME_NQN; }

nvme_target_stop() {
	nvme_target_unlisten
	rmdir $NVME_PORT $NVME_SUBSYSTEM/namespaces/1 $NVME_SUBSYSTEM
	rm -f $NVME_FILE
}

# Each controller must have scanned the namespace: the disk may be another path's.
nvme_find_disk() {
	local controller disk
	for controller in /sys/class/nvme-fabrics/ctl/nvme*; do
		compgen -G "$controller/nvme*n*" >/dev/null || return
	done
	for disk in /sys/block/nvme*; do
		NVME_DISK=/dev/${disk##*/}
		disk_opens "$NVME_DISK" && [[ $(<"$disk/device/subsysnqn") == "$NVME_NQN" &&
			$(<"$disk/size") != 0 ]] && return
	done
	return 1
}

# nvme_attach ADDRESS PORT [OPTION...]: sets NVME_DISK.
nvme_attach() {
	nvme connect --transport=rdma --traddr="$1" --trsvcid="$2" --nqn=$NVME_NQN \
		--queue-size=16 --keep-alive-tmo=120 "${@:3}" &&
		wait_for "$DEADLINE" nvme_find_disk
}

nvme_state_is() { grep -qx "$1" /sys/class/nvme-fabrics/ctl/nvme*/state; }
nvme_detach() { nvme disconnect --nqn=$NVME_NQN >/dev/null; }

# nvme_round_trip TYPE ADDRESS: target and host on one device; compares 4 MiB.
nvme_round_trip() {
	local status

	next_port
	nvme_target_start "$2" "$PORT" && nvme_attach "$2" "$PORT" &&
		(($(connections_of nvme_rdma "${DEVICE[$1]}") >= 2)) &&
		write_and_compare "$NVME_DISK" 4 $NVME_FILE
	status=$?
	nvme_detach
	nvme_target_stop
	return $status
}

# Writes and compares NVME_DISK in the background, round after round. The state
# is in files, so that another shell can follow it.
nvme_start_writing() {
	rm -f /tmp/writer.*
	: >/tmp/writer.rounds
	{
		while [[ ! -e /tmp/writer.stop ]]; do
			if [[ -e /tmp/writer.pause ]]; then
				touch /tmp/writer.paused
				sleep 0.1
				continue
			fi
			write_and_compare "$NVME_DISK" 1 "$@" || break
			echo >>/tmp/writer.rounds
		done
		[[ -e /tmp/writer.stop ]] || echo "the writer failed"
		touch /tmp/writer.ended
	} >/tmp/writer.errors 2>&1 &
}

# nvme_pause_on_siw TYPE: a target that drops a siw connection with commands in
# flight can hang, on stock too; see known-limits.rst.
nvme_pause_on_siw() {
	[[ $1 == siw ]] || return 0
	rm -f /tmp/writer.paused
	touch /tmp/writer.pause
	wait_for "$DEADLINE" test -e /tmp/writer.paused
}

nvme_rounds() { stat -c %s /tmp/writer.rounds; }
nvme_has_rounds() { [[ -e /tmp/writer.ended ]] || (($(nvme_rounds) >= $1)); }

# Ends a pause, and waits for a round that begins after the call. No I/O may have failed.
nvme_await_rounds() {
	rm -f /tmp/writer.pause
	wait_for "$DEADLINE" nvme_has_rounds $(($(nvme_rounds) + 2)) && ! grep . /tmp/writer.errors
}

nvme_finish_writing() {
	touch /tmp/writer.stop
	wait_for "$DEADLINE" test -e /tmp/writer.ended && ! grep . /tmp/writer.errors
}
