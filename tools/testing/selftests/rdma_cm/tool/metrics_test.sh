#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmacm metrics, on devices whose names need care.
#
#   three rxe devices - odd1, odd2, odd3 (dummy)  10.11.0.1, 10.12.0.1, 10.13.0.1
#
# lab: ours
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

# The first two would be one label if a bad byte were only written as \xff.
NAMES=($'r\xff' 'r\xff' $'r"\\\n\xc3\xa9\e')
LABELS=('r\\xff' 'r\\x5cxff' $'r\\"\\\\\\\\x0a\xc3\xa9\\\\x1b')

# Each device gets a refused connect.
make_traffic() {
	local i

	for i in 1 2 3; do
		ip link add "odd$i" up type dummy && topo_made+=("odd$i") &&
			ip address add "10.1$i.0.1/24" dev "odd$i" &&
			add_device "${NAMES[i - 1]}" rxe "odd$i" || return
		! rdmacm probe "10.1$i.0.1:9" >/dev/null || return
	done
	rdmacm -j stats >/tmp/stats && rdmacm metrics >/tmp/metrics
}

has_sample() { grep -qxF -- "rdma_cm_$1" /tmp/metrics || ! echo "no rdma_cm_$1"; }
sample() { grep -F -- "rdma_cm_$1 " /tmp/metrics | awk '!/^#/ { print $NF }'; }

counts_by_device_and_reason() {
	local label

	for label in "${LABELS[@]}"; do
		has_sample "device_connects_total{device=\"$label\"} 1" &&
			has_sample "device_failures_total{device=\"$label\",reason=\"peer_no_listener\"} 1" ||
			return
	done
	has_sample "connects_total $(jq .counters.connects /tmp/stats)" &&
		has_sample "failures_total{reason=\"peer_no_listener\"} $(
			jq .failures.peer_no_listener /tmp/stats)"
}

# The sum must lie between the least and the most that the buckets allow.
has_whole_histograms() {
	local step='step="resolve_addr"' count

	count=$(sample "latency_seconds_count{$step}")
	((count >= 3)) && has_sample "latency_seconds_bucket{$step,le=\"+Inf\"} $count" &&
		jq -e --argjson sum "$(sample "latency_seconds_sum{$step}")" --argjson count "$count" \
			'.latency.resolve_addr | $count == (map(.count) | add) and
			 $sum * 1e6 >= (map(.count * .from_us) | add) and
			 $sum * 1e6 <= (map(.count * (.below_us // 1e9)) | add)' /tmp/stats
}

is_text_without_duplicates() {
	iconv -f UTF-8 -t UTF-8 /tmp/metrics >/dev/null && ! grep '[[:cntrl:]]' /tmp/metrics &&
		expect_eq "$(sed 's/ [^ ]*$//' /tmp/metrics | sort | uniq -d)" ""
}

passes_promtool() {
	command -v promtool || { skip "promtool is not installed"; return; }
	promtool check metrics </tmp/metrics
}

need_modules dummy rdma_rxe
defer topo_cleanup
make_traffic || exit
ktap_case "counts by device and reason" counts_by_device_and_reason
ktap_case "has whole histograms" has_whole_histograms
ktap_case "is text without duplicates" is_text_without_duplicates
ktap_case "passes promtool" passes_promtool
ktap_done
