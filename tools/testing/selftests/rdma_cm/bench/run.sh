#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make bench": measures stock and ours in turn in one boot, and prints the table.
#   W='resolve unread*'  only these workloads
#   ROUNDS=N             how often to measure each
#   CMS=ours             only this CM
#   PROFILE=1            with W: record a profile of each workload instead
set -eu -o pipefail -o noglob

BENCH=$(cd "$(dirname "$0")" && pwd)
TOP=${BENCH%/tools/testing/*}
OUT=$TOP/build/bench

COUNTED=(resolve lifecycle lifecycle-25k unread unread-25k sleeper paths storm-rxe storm-siw
	late-peer neighbours-100 neighbours live waiting reuse reuse-10k leave leave-10k
	wildcard-10 wildcard-100)
TIMED=(parallel-1 parallel-n tcp cmtime-rxe-1 cmtime-rxe-n nvme-rxe
	cmtime-siw-1 cmtime-siw-n nvme-siw)

die() { echo "error: $*" >&2; exit 2; }

# chosen PATTERNS NAME...
chosen() {
	local name pattern
	for name in "${@:2}"; do
		for pattern in $1; do
			# shellcheck disable=SC2053
			[[ $name == $pattern ]] || continue
			echo "$name"
			break
		done
	done
}

# boot KIND ROUNDS SETTLE WORKLOADS VM-OPTION...
boot() {
	[[ $4 ]] || return 0
	echo "  [bench] $1: ${4//$'\n'/ }" >&2
	"$TOP/scripts/lab/vm" --no-build --cm none --out "$OUT/$1" --timeout 3600 "${@:5}" \
		--env "CMS=$CMS" --env "ROUNDS=${ROUNDS:-$2}" --env "SETTLE=$3" \
		--env "PROFILE=${PROFILE:-}" bench/guest.sh "${4//$'\n'/ }" |
		tee -a "$OUT/figures" | progress
}

progress() {
	local cm round name rest
	while read -r cm round name rest; do
		if [[ ! $cm =~ ^(stock|ours)$ ]]; then
			echo "$cm $round $name $rest"
		elif [[ $name =~ \.(total|ms|queries|addr-user)$ ]]; then
			echo "  [bench] $SECONDS s, round $round, $cm: $name $rest"
		fi
	done >&2
}

: "${CMS:=stock ours}"
[[ $CMS =~ ^(stock|ours|stock\ ours)$ ]] || die "CMS must be stock, ours or 'stock ours'"
[[ ${ROUNDS:-1} =~ ^[1-9][0-9]*$ ]] || die "ROUNDS must be a positive number"
for pattern in ${W:-}; do
	[[ $(chosen "$pattern" "${COUNTED[@]}" "${TIMED[@]}") ]] ||
		die "no workload matches '$pattern'; there are: ${COUNTED[*]} ${TIMED[*]}"
done
counted=$(chosen "${W:-*}" "${COUNTED[@]}")
timed=$(chosen "${W:-*}" "${TIMED[@]}")
if [[ ${PROFILE:-} ]]; then
	[[ -z $timed && ! $counted =~ paths|leave ]] ||
		die "PROFILE=1 needs W, with counted workloads other than paths and leave"
	ROUNDS=1
fi

rm -rf "$OUT"
mkdir -p "$OUT"
boot counted 3 10 "$counted" --icount
boot timed 5 0 "$timed" --cpus "$(nproc)"

if [[ ${PROFILE:-} ]]; then
	for name in $counted; do
		for cm in $CMS; do
			base=$OUT/counted/$name.$cm
			python3 "$BENCH/hotspots.py" "$base".{stacks,kallsyms} >"$base.profile"
			printf '\n%s\n' "$base.profile"
			head -n 45 "$base.profile"
		done
	done
else
	python3 "$BENCH/report.py" "$OUT/figures" | tee "$OUT/table"
fi
