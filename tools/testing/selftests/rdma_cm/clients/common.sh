# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of unmodified clients share. Each device talks to itself.

# shellcheck source=tools/testing/selftests/rdma_cm/lib/topo.sh
. "$SELFTESTS/lib/topo.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/lib/programs.sh
. "$SELFTESTS/lib/programs.sh"

# write_and_compare BLOCKDEV MIB [FILE]: write random data, and read it back past
# the page cache. FILE, the target's backing store, must hold it too.
write_and_compare() {
	local data=/tmp/last-written

	head -c "$2M" /dev/urandom >$data &&
		dd if=$data of="$1" bs=256k oflag=direct conv=fsync,nocreat status=none &&
		dd if="$1" bs=256k count=$(($2 * 4)) iflag=direct status=none | cmp - $data &&
		cmp -n "$2M" "${3:-$data}" $data
}

# A disk's node appears before it can be opened.
disk_opens() { [[ -b $1 ]] && : 2>/dev/null <"$1"; }

# connections_of MODULE DEVICE: count the module's connected ids on the device.
connections_of() {
	rdma resource show cm_id link "$2" state CONNECT | grep -cF "[$1]"
}

# replies_are_read COUNT: by that many TCP clients of $PORT.
replies_are_read() {
	(($(ss -HtniO state established "dport = $PORT" | grep -c '^0 .*bytes_received') >= $1))
}

# replies_first COUNT COMMAND...: for a server that sends as soon as it has accepted.
# siw fails a connect that finds data behind the MPA reply ("MP..."), so that data
# is dropped until COUNT clients have read their replies. TCP then sends it again.
replies_first() {
	local status releaser

	nft "table inet replies { chain input { type filter hook input priority 0
		tcp sport $PORT @ih,0,16 != 0x4d50 drop; }; }" || return
	{ wait_for "$DEADLINE" replies_are_read "$1" && nft flush table inet replies; } &
	releaser=$!
	"${@:2}"
	status=$?
	kill "$releaser" 2>/dev/null
	wait "$releaser"
	nft delete table inet replies && return "$status"
}

# put VALUE FILE: a configfs or sysfs write that names the file if it fails.
put() { printf %s "$1" >"$2" || ! echo "cannot write '$1' to $2"; }
