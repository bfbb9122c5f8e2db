# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The host's steps of persist_fio_test.sh: fio writes the disk and verifies it, over and over.

# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

FIO_SIZE=$((256 * 1024))

fio_start() {
	fio --name=outages --filename="$NVME_DISK" --thread --direct=1 --rw=randwrite --bs=32k \
		--size=$FIO_SIZE --loops=1000000 --randrepeat=0 --rate_iops=20 --verify=crc32c \
		--verify_fatal=1 --verify_state_save=0 >/tmp/fio.log 2>&1 &
	echo $! >/tmp/fio.pid
}

fio_signal() { kill "-$1" "$(</tmp/fio.pid)"; }
fio_states() { cut -d ' ' -f 3 "/proc/$(</tmp/fio.pid)"/task/*/stat 2>/dev/null | sort -u; }
fio_is_paused() { [[ $(fio_states) == T ]]; }
fio_has_ended() { [[ $(fio_states) =~ ^Z?$ ]]; }
fio_verified() { sed -n 's/^read_bytes: //p' "/proc/$(</tmp/fio.pid)/io"; }
fio_has_verified() { fio_has_ended || (($(fio_verified) >= $1)); }

# Returns with no command in flight.
fio_pause() { fio_signal STOP && wait_for "$DEADLINE" fio_is_paused; }

# Waits for the round that is under way, and a whole new one.
fio_await_rounds() {
	wait_for "$DEADLINE" fio_has_verified $(($(fio_verified) + 2 * FIO_SIZE)) && ! fio_has_ended
}

fio_finish() {
	fio_signal INT && fio_signal CONT
	wait_for "$DEADLINE" fio_has_ended && grep -q 'err= 0' /tmp/fio.log &&
		! grep -q '^verify:\|^crc32c:\|io_u error' /tmp/fio.log && return
	cat /tmp/fio.log
	return 1
}

# host_prepare TYPE ADDRESS, host_cleanup TYPE ADDRESS
host_prepare() {
	modprobe nvme-rdma && ip address add "$2/24" dev eth0 && topo add "${1}0" "$1" eth0
}

host_cleanup() { nvme_detach && topo del "${1}0" && ip address del "$2/24" dev eth0; }

# host_start ADDRESS PORT
host_start() { nvme_attach "$1" "$2" --nr-io-queues=1 --reconnect-delay=1 && fio_start; }
host_reset() { echo 1 >"$(echo /sys/class/nvme-fabrics/ctl/nvme*)/reset_controller"; }
