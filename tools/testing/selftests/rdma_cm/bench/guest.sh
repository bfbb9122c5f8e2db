#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's half of run.sh: runs the workloads named as arguments on each CM
# of $CMS in turn, $ROUNDS times, and prints "CM ROUND WORKLOAD.METRIC VALUE".
set -eu -o pipefail
shopt -s inherit_errexit

# Either file has "prepare", and "measure WORKLOAD", which writes /tmp/figures.
if [[ $PEER_CM ]]; then
	. "$SELFTESTS/bench/pair.sh"
else
	. "$SELFTESTS/bench/single.sh"
fi

# load ours|stock
load() {
	local engine=${1/ours/$OUR_ENGINE}
	lab-cm none && lab-cm "$1" "$engine" && [[ $(lab-cm both) == "$1 $engine" ]]
}

# add_up FILE...: the figures of a connection's two ends, as one list.
add_up() { awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' "$@"; }

# The long workloads repeat well, and would take most of the time.
is_due() {
	case $1 in
	live | waiting | wildcard-* | *-25k | destroy | burst* | loss* | behind)
		((round <= LONG_ROUNDS))
		;;
	esac
}

# Reading from the host would count as the guest's time.
cp "$(command -v cm_bench)" /usr/local/bin/
PATH=/usr/local/bin:$PATH
prepare

read -ra order <<<"$CMS"
for ((round = 1; round <= ROUNDS; round++)); do
	for CM in "${order[@]}"; do
		load "$CM"
		for name; do
			is_due "$name" || continue
			: >/tmp/figures
			measure "$name"
			sed "s/^/$CM $round $name./" /tmp/figures
		done
	done
	# Neither CM always goes first.
	order=("${order[@]:1}" "${order[0]}")
done
