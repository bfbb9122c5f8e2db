#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tally.sh [--handles] COMMAND...: runs it, and adds to its figures the CM messages
# that this guest sent meanwhile, and the repeats among them. --handles also counts
# the address handles that rxe was asked for, with a probe that slows the guest.
set -eu -o pipefail

TRACING=/sys/kernel/tracing

sum() { awk '{ sum += $1 } END { print sum }' /sys/class/infiniband/*/ports/1/"$1"/*; }

handles=''
if [[ $1 == --handles ]]; then
	handles=1
	shift
	echo 'p:bench/handle rdma_rxe:rxe_create_ah' >$TRACING/kprobe_events
	echo 1 >$TRACING/events/bench/enable
fi
messages=$(sum cm_tx_msgs) repeats=$(sum cm_tx_retries)

"$@"

echo "messages $(($(sum cm_tx_msgs) - messages))"
echo "repeats $(($(sum cm_tx_retries) - repeats))"
if [[ $handles ]]; then
	awk '{ print "handles", $2 }' $TRACING/kprobe_profile
	echo 0 >$TRACING/events/bench/enable
	: >$TRACING/kprobe_events
fi
