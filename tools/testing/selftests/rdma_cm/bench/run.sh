#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make bench": measures stock and ours in turn in one boot, and prints the table.
#   W='resolve unread*'  only these workloads
#   ROUNDS=N             how often to measure each
#   CMS=ours             only this CM
#   ENGINE=stock         "ours" is our rdma_cm on the kernel's own ib_cm
#   PROFILE=1            with W: record a profile of each workload instead
set -eu -o pipefail -o noglob

BENCH=$(cd "$(dirname "$0")" && pwd)
TOP=${BENCH%/tools/testing/*}
OUT=$TOP/build/bench

COUNTED=(resolve lifecycle unread unread-25k lifecycle-25k messages destroy sleeper paths tcp
	burst-local cmtime-rxe nvme-rxe storm-rxe storm-siw cmtime-siw nvme-siw
	late-peer neighbours-100 neighbours live waiting reuse reuse-10k leave leave-10k
	wildcard-10 wildcard-100)
PAIRED=(clean loss loss-stock-server loss-stock-client burst burst-stock-server behind)
# These need many rounds to rise above the noise, so they run only if W names them.
TIMED=(parallel-1 parallel-n)
ALL=("${COUNTED[@]}" "${PAIRED[@]}" "${TIMED[@]}")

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
		--env "LONG_ROUNDS=${ROUNDS:-1}" --env "OUR_ENGINE=$ENGINE" \
		--env "PROFILE=${PROFILE:-}" bench/guest.sh "${4//$'\n'/ }" |
		tee -a "$OUT/figures" | progress
}

progress() {
	local cm round name rest
	while read -r cm round name rest; do
		if [[ ! $cm =~ ^(stock|ours)$ ]]; then
			echo "$cm $round $name $rest"
		elif [[ $name =~ [.-](total|ms|queries|addr-user|p99|handles)$ ]]; then
			echo "  [bench] $SECONDS s, round $round, $cm: $name $rest"
		fi
	done >&2
}

: "${CMS:=stock ours}" "${ENGINE:=ours}"
[[ $ENGINE =~ ^(stock|ours)$ ]] || die "ENGINE must be stock or ours"
[[ $CMS =~ ^(stock|ours|stock\ ours)$ ]] || die "CMS must be stock, ours or 'stock ours'"
[[ ${ROUNDS:-1} =~ ^[1-9][0-9]*$ ]] || die "ROUNDS must be a positive number"
for pattern in ${W:-}; do
	[[ $(chosen "$pattern" "${ALL[@]}") ]] ||
		die "no workload matches '$pattern'; there are: ${ALL[*]}"
done
counted=$(chosen "${W:-*}" "${COUNTED[@]}")
paired=$(chosen "${W:-*}" "${PAIRED[@]}")
timed=$(chosen "${W:-}" "${TIMED[@]}")
if [[ ${PROFILE:-} ]]; then
	[[ -z $paired$timed && ! $counted =~ paths|leave|messages|destroy|burst|nvme ]] ||
		die "PROFILE=1 needs W, with counted workloads other than" \
			"paths, leave, messages, destroy, burst and nvme"
	ROUNDS=1
fi

rm -rf "$OUT"
mkdir -p "$OUT"
boot counted 3 10 "$counted" --icount
boot paired 1 0 "$paired" --cpus 1 --peer none
boot timed 25 0 "$timed" --cpus "$(nproc)"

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
