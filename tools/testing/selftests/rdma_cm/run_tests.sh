#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: run tests from a queue that other guests may share, then check
# that the CM unloads and loads again. scripts/lab/run-tests is the other half.
# Usage: run_tests.sh QUEUE GUEST

queue=/results/queue/$1 guest=$2

# Has the kernel died (bit 7), warned (9), found a bad page (5) or locked up (14)?
damaged() {
	(($(</proc/sys/kernel/tainted) & (1 << 7 | 1 << 9 | 1 << 5 | 1 << 14)))
}

execute() {
	local test=$1 timeout=$2 command
	cd "$SELFTESTS/${test%/*}" || return
	command=("./${test#*/}")
	if [[ -e ${command[0]}.sh ]]; then
		command=(bash "${command[0]}.sh")
	elif [[ $CASE ]]; then
		# The harness takes FIXTURE[.VARIANT].TEST with -r, a bare TEST with -t.
		command+=("$([[ $CASE == *.* ]] && echo -r || echo -t)" "$CASE")
	fi
	timeout -k 20 "$timeout" "${command[@]}"
}

# record NAME TIMEOUT COMMAND...: log one test program, and report it.
record() {
	local name=$1 log=/results/$1.log start=$SECONDS status pid verdict=ok
	lab-watchdog $(($2 + 120))
	shift 2
	echo "$name" >/out/current
	echo "<4>lab: $name" >/dev/kmsg
	: >/run/test.log
	("$@") >>/run/test.log 2>&1 &
	pid=$!
	# Copied as it grows, so that it survives the guest.
	if ((V)); then
		tail -n +1 -s 0.2 -f --pid "$pid" /run/test.log | tee "$log" &
	else
		tail -n +1 -s 0.2 -f --pid "$pid" /run/test.log >"$log" &
	fi
	wait "$pid"
	status=$?
	wait $!
	echo "$status" >"/results/$name.status"
	if ((status != 0 && status != 4)) || grep -q '^not ok' /run/test.log ||
		! grep -q '^1\.\.' /run/test.log || damaged; then
		verdict=FAILED
		((V)) || grep -v -e '^ok' -e '^# *\(RUN\|OK\) ' /run/test.log | tail -n 40
	fi
	printf '%-6s %s (%d s)\n' "$verdict" "${name/.//}" $((SECONDS - start))
	[[ $verdict == ok ]]
}

# What one test can leave for the next to trip over.
surroundings() (
	shopt -s nullglob
	printf '%s\n' /sys/module/rdma_cm/holders/* /sys/class/{infiniband,net}/*/ /run/netns/*
	grep -r '' /dev/null /proc/sys/net/rdma_*
	[[ $CM != ours ]] || rdmacm ids
)

# Tests share a guest in no fixed order, so what one leaves would fail another by chance.
run_test() {
	local before status

	if [[ $(lab-cm which) != "$CM" ]]; then
		echo "# the previous test left another CM behind; loading $CM"
		lab-cm "$CM" && [[ $(lab-cm which) == "$CM" ]] || return
	fi
	echo "# on $CM (by build id), Linux $(</proc/sys/kernel/osrelease)"
	before=$(surroundings)
	execute "$@"
	status=$?
	[[ $queue != */shared ]] || diff <(echo "$before") <(surroundings) >/run/left || {
		sed -n 's/^</# not restored:/p; s/^>/# left behind:/p' /run/left
		return 1
	}
	return $status
}

reloads() {
	lab-cm none && [[ ! -e /sys/module/rdma_cm && ! -e /dev/infiniband/rdma_cm ]] &&
		lab-cm "$CM" && [[ $(lab-cm which) == "$CM" && -c /dev/infiniband/rdma_cm ]]
}

# An object is reported once it is five seconds old and two scans agree.
leaks_nothing() {
	local kmemleak=/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >"$kmemleak" && echo scan >"$kmemleak" && ! grep . "$kmemleak"
}

save_coverage() {
	local file
	find /sys/kernel/debug/gcov/src -name '*.gcda' | while read -r file; do
		mkdir -p "/out/gcov/$(dirname "${file#*/gcov/src/}")"
		cat "$file" >"/out/gcov/${file#*/gcov/src/}"
	done
}

closing_checks() {
	# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
	. "$SELFTESTS/lib/ktap.sh"
	CASE=
	ktap_case "$CM unloads and loads again" reloads
	[[ $KERNEL != debug ]] || ktap_case "kmemleak finds nothing" leaks_nothing
	ktap_done
}

lab-cm proof | sed "s/^/# $guest: /"
[[ $KERNEL != debug ]] || echo scan=off >/sys/kernel/debug/kmemleak
for file in "$queue"/*; do
	name=${file##*/}
	mv "$file" "/results/queue/$name.taken" 2>/dev/null || continue
	timeout=$(<"/results/queue/$name.taken")
	# What a failed test leaves behind must not fail the next one.
	record "$name" "$timeout" run_test "${name/.//}" "$timeout" || break
done

if ! damaged; then
	echo "closing.$guest" >"/results/closing.$guest.expected"
	V=0 record "closing.$guest" 600 closing_checks
fi
[[ -z $COVERAGE ]] || save_coverage
