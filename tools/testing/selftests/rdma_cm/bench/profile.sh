#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# profile.sh PERF_DATA: where the time went, apart from idling. Runs in the
# guest that recorded it, while the same modules are still loaded.
set -eu

report() {
	echo "== $1"
	perf report -i "$data" --stdio -q -g none --kallsyms /proc/kallsyms "${@:3}" 2>/dev/null |
		awk -v lines="$2" 'NF && n++ < lines { sub(/ +$/, ""); print }'
}

data=$1
report "By module" 14 --no-children --sort dso
report "By function" 80 --no-children --sort dso,symbol
report "By function, with its callees" 120 --children --sort dso,symbol
