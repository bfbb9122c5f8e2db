#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The family's YAML spec, the headers and the kernel agree, as the kernel's own ynl sees them.
#
#	family.py -- netlink        hold_connection -- rxe0 -- itself
#
# lab: ours sample=every_dump
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

top=$SELFTESTS/../../../..

defer topo_cleanup
make_devices rxe || exit 1
PYTHONPATH=$top/linux-ynl/tools/net/ynl python3 -B "$SELFTESTS/netlink/family.py" "$top" \
	"${IP4[rxe]}" "${DEVICE[rxe]}"
