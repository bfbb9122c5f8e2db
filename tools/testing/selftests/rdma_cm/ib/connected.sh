# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of ib_cm's own clients share.

# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

declare -gA counted

start_counting() {
	local file

	for file in /sys/class/infiniband/ibsim[01]/ports/1/cm_rx_msgs/*; do
		read -r "counted[$file]" <"$file"
	done
}

# has_received DEVICE MESSAGE: at its first port, since start_counting.
has_received() {
	local file=/sys/class/infiniband/$1/ports/1/cm_rx_msgs/$2

	(($(<"$file") > ${counted[$file]}))
}

# shook_hands CLIENT SERVER
shook_hands() {
	wait_for "$DEADLINE" has_received "$2" req && wait_for "$DEADLINE" has_received "$1" rep &&
		wait_for "$DEADLINE" has_received "$2" rtu
}

# has_qps DEVICE COUNT: that many RC QPs, in any state.
has_qps() { (($(rdma resource show qp link "$1" type RC | grep -c .) == $2)); }
