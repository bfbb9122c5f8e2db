#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: run tests from a queue that other guests may share, then check
# that the CM unloads and loads again. scripts/lab/run-tests is the other half.
# A new process is slow here, so this prefers the shell's own commands.
# Usage: run_tests.sh QUEUE GUEST

queue=/results/queue/$1 guest=$2
read -r release </proc/sys/kernel/osrelease

# Has the kernel died (bit 7), warned (9), found a bad page (5) or locked up (14)?
damaged() {
	local tainted
	read -r tainted </proc/sys/kernel/tainted
	((tainted & (1 << 7 | 1 << 9 | 1 << 5 | 1 << 14)))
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
	local name=$1 log=/results/$1.log status pid text verdict=ok
	# As lab-watchdog does.
	echo "$(($2 + 120)) $name" >/out/watchdog
	shift 2
	echo "$name" >/out/current
	echo "<4>lab: $name" >/dev/kmsg
	: >/run/test.log
	"$@" >>/run/test.log 2>&1 &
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
	IFS= read -r -d '' text </run/test.log
	if ((status != 0 && status != 4)) || [[ $text == *$'\nnot ok'* || $text != *$'\n1..'* ]] ||
		damaged; then
		verdict=FAILED
		((V)) || grep -v -e '^ok' -e '^# *\(RUN\|OK\) ' /run/test.log | tail -n 40
	fi
	printf '%-6s %s\n' "$verdict" "${name/.//}"
	[[ $verdict == ok ]]
}

# What one test can leave for the next to trip over.
surroundings() (
	shopt -s nullglob
	printf '%s\n' /sys/module/rdma_cm/holders/* /sys/class/{infiniband,net}/*/ /run/netns/*
	for file in /proc/sys/net/rdma_*/* /sys/module/ib_cm/parameters/*; do
		read -r value <"$file"
		echo "$file:$value"
	done
	[[ -z $PEER_CM ]] || peer 'echo on the peer: /sys/class/{infiniband,net}/*/'
	[[ $CM != ours ]] || exec rdmacm ids
)

# Evidence for scripts/lab/known-bugs: data that stays in a socket which no process has.
watch_siw() {
	local now before
	while sleep 5; do
		now=$(ss -Htnp state established | awk '$1 && !/users:/')
		[[ -z $now || $now != "$before" ]] || echo "# a kernel socket leaves data unread: $now"
		before=$now
	done
}

runs_as_asked() { [[ $(lab-cm both) == "$CM $ENGINE" ]]; }

# Tests share a guest in no fixed order, so what one leaves would fail another by chance.
run_test() {
	local after status watcher

	if ! runs_as_asked; then
		echo "# the previous test left other modules behind; loading $CM, engine $ENGINE"
		lab-cm "$CM" && runs_as_asked || return
	fi
	echo "# on $CM, engine $ENGINE (by build id), Linux $release"
	[[ -z $PLAIN ]] || { watch_siw & watcher=$!; }
	execute "$@"
	status=$?
	[[ -z $PLAIN ]] || kill "$watcher"
	[[ $queue != *_test ]] || return $status
	after=$(surroundings)
	[[ $after != "$fresh" ]] || return $status
	diff <(echo "$fresh") <(echo "$after") | sed -n 's/^</# not restored:/p; s/^>/# left behind:/p'
	return $((status == 0 || status == 4 ? 1 : status))
}

reloads() {
	[[ $CM_FORM != built-in ]] || { skip "it is built in"; return; }
	lab-cm none && [[ ! -e /sys/module/rdma_cm && ! -e /sys/module/ib_cm ]] &&
		[[ ! -e /dev/infiniband/rdma_cm ]] &&
		lab-cm "$CM" && runs_as_asked && [[ -c /dev/infiniband/rdma_cm ]]
}

# An object is reported once it is five seconds old and two scans agree.
leaks_nothing() {
	local kmemleak=/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >"$kmemleak" && echo scan >"$kmemleak" && ! grep . "$kmemleak"
}

# These files claim to be empty, so cp must not take its short cuts.
save_coverage() {
	mkdir -p /out/gcov && cd /sys/kernel/debug/gcov/src &&
		find . -name '*.gcda' -exec cp --parents --sparse=never --reflink=never \
			--no-preserve=mode -t /out/gcov {} +
}

closing_checks() {
	echo "# on $CM, engine $ENGINE, Linux $release"
	# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
	. "$SELFTESTS/lib/ktap.sh"
	ktap_case "$CM unloads and loads again" reloads
	[[ -z $KMEMLEAK ]] || ktap_case "kmemleak finds nothing" leaks_nothing
	ktap_done
}

while read -r proof; do
	echo "# $guest: $proof"
done < <(lab-cm proof)
[[ -z $KMEMLEAK ]] || echo scan=off >/sys/kernel/debug/kmemleak
fresh=$(surroundings)
export CASE
for file in "$queue"/*; do
	taken=/results/queue/${file##*/}.taken
	[[ -e $file ]] || continue
	busybox mv "$file" "$taken" 2>/dev/null || continue
	read -r name timeout CASE <"$taken"
	# What a failed test leaves behind must not fail the next one.
	record "$name" "$timeout" run_test "${name/.//}" "$timeout" || break
done

if [[ $name ]] && ! damaged; then
	echo "closing.$guest" >"/results/closing.$guest.expected"
	V=0 CASE='' record "closing.$guest" 600 closing_checks
fi
[[ -z $COVERAGE ]] || save_coverage
