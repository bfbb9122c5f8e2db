# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# KTAP output for shell tests:
#
#	. "$SELFTESTS/lib/ktap.sh"
#	ktap_case "what must hold" command arguments...
#	ktap_done

ktap_count=0 ktap_failed=0 ktap_deferred=()
KSFT_SKIP=4
echo "KTAP version 1"

ktap_log() { printf '# %s\n' "$*"; }
ktap_pass() { echo "ok $((++ktap_count)) $1"; }
ktap_skip() { echo "ok $((++ktap_count)) $1 # SKIP $2"; }

ktap_fail() {
	echo "not ok $((++ktap_count)) $1"
	ktap_failed=1
}

# ktap_skip_all REASON
ktap_skip_all() {
	echo "1..0 # SKIP $*"
	exit $KSFT_SKIP
}

# ktap_case NAME COMMAND...: the command runs in this shell, and passes by
# returning 0. Its output is shown if it fails. To skip: skip REASON; return
# $CASE, if set, chooses the cases whose name contains it.
ktap_case() {
	local ktap_name=$1 ktap_output ktap_skipped='' ktap_status
	shift
	[[ $ktap_name == *"${CASE:-}"* ]] || return 0
	ktap_output=/tmp/ktap.$$.$ktap_count
	"$@" >"$ktap_output" 2>&1
	ktap_status=$?
	if [[ $ktap_skipped ]]; then
		ktap_skip "$ktap_name" "$ktap_skipped"
	elif ((ktap_status)); then
		sed 's/^/# /' "$ktap_output"
		ktap_fail "$ktap_name"
	else
		grep -a '^# ' "$ktap_output"
		ktap_pass "$ktap_name"
	fi
	return 0
}

skip() { ktap_skipped=$*; }

ktap_done() {
	echo "1..$ktap_count"
	exit $ktap_failed
}

# defer COMMAND...: run at exit, last first. One that fails fails the test.
defer() { ktap_deferred=("$(printf '%q ' "$@")" "${ktap_deferred[@]}"); }

ktap_run_deferred() {
	local status=$? command
	for command in "${ktap_deferred[@]}"; do
		eval "$command" || ! echo "failed: $command" || status=1
	done >"/tmp/ktap.$$.deferred" 2>&1
	sed 's/^/# /' "/tmp/ktap.$$.deferred"
	exit $status
}
trap ktap_run_deferred EXIT

# differs OURS STOCK: the marker of an intended difference; prints the value to
# expect from the CM under test.
differs() {
	if [[ $CM == ours ]]; then echo "$1"; else echo "$2"; fi
}

# engine_differs OURS STOCK: the same for the two ib_cm modules.
engine_differs() {
	if [[ $ENGINE == ours ]]; then echo "$1"; else echo "$2"; fi
}

# kernel_is_at_least VERSION
kernel_is_at_least() { printf '%s\n' "$1" "$(uname -r)" | sort -CV; }

# expect_eq GOT WANTED
expect_eq() {
	[[ $1 == "$2" ]] && return
	echo "expected '$2', got '$1'"
	return 1
}

# wait_for SECONDS COMMAND...: poll until the command succeeds.
wait_for() {
	local deadline=$((SECONDS + $1))
	shift
	until "$@"; do
		if ((SECONDS >= deadline)); then
			echo "gave up waiting for: $*"
			return 1
		fi
		sleep 0.1
	done
}

# need_modules MODULE...: load them, or skip the whole test.
need_modules() {
	local module
	for module; do
		modprobe -qn "$module" || ktap_skip_all "this kernel has no $module"
		modprobe "$module" || exit 1
	done
}
