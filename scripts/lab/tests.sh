# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For run-tests: which tests there are, and what their "lab:" lines ask for.

declare -A settings
tests=()

# setting TEST KEY: fails if the test has no such key, and sets "value" if it has.
setting() {
	[[ " ${settings[$1]} " =~ \ $2(=([^ ]*))?\  ]] && value=${BASH_REMATCH[2]}
}

is_chosen() {
	local pattern patterns
	[[ ${T:-} ]] || return 0
	read -ra patterns <<<"${T//,/ }"
	for pattern in "${patterns[@]}"; do
		pattern=${pattern%.c} pattern=${pattern%.sh}
		# shellcheck disable=SC2053
		[[ $1 != $pattern && $1 != ${pattern%/}/* ]] || return 0
	done
	return 1
}

# suits_kernel TEST: a version in "kernels=" stands for later ones too.
suits_kernel() {
	local value kernel
	setting "$1" kernels || return 0
	for kernel in ${value//,/ }; do
		if [[ $kernel == debug ]]; then
			! is_debug || return 0
		else
			! printf '%s\n' "$kernel" "$SERIES" | sort -CV || return 0
		fi
	done
	return 1
}

# The short suite also has what only this kernel can show.
is_short() { setting "$1" short || { setting "$1" kernels && suits_kernel "$1"; }; }

# Fills "tests" and "settings".
find_tests() {
	local file test line value
	for file in "$TOP/$SELFTESTS"/*/*_test.{c,sh}; do
		test=${file#"$TOP/$SELFTESTS/"} test=${test%.*}
		if [[ ! -e $file ]] || ! is_chosen "$test"; then
			continue
		fi
		line=$(sed -En 's,^(#|//| \*|/\*) lab: ,,p' "$file")
		settings[$test]=${line//$'\n'/ }
		[[ -z ${SHORT:-} ]] || is_short "$test" || continue
		[[ -z ${SAMPLE:-} ]] || setting "$test" sample || continue
		tests+=("$test")
	done
	((${#tests[@]})) || die "no test matches T='${T:-}'"
	for test in "${!settings[@]}"; do
		[[ -z ${SAMPLE:-} || ${T:-} || " ${tests[*]}" == *" ${test%/*}/"* ]] ||
			die "no test in ${test%/*} has 'sample' in its lab: line"
	done
}

# Sets "reason" if the test cannot run here.
is_skipped() {
	local value
	if setting "$1" ours && [[ $CM != ours ]]; then
		reason="needs our modules"
	elif setting "$1" engine && [[ $ENGINE != ours ]]; then
		reason="needs our ib_cm"
	elif ! suits_kernel "$1" && setting "$1" kernels; then
		reason="needs KERNEL=$value"
	elif setting "$1" apart && [[ $form != apart ]]; then
		reason="needs both CMs, and a grafted tree has no stock"
	elif setting "$1" reloads && [[ $form == built-in ]]; then
		reason="unloads the CM, which is built in"
	elif setting "$1" full && [[ -z ${FULL:-}${LONG:-}${SAMPLE:-}${T:-} ]]; then
		reason="needs FULL=1"
	else
		return 1
	fi
}

# Sets "timeout" to the seconds that the test may take.
find_timeout() {
	local value=300
	setting "$1" timeout || true
	timeout=$value
	! is_slow || timeout=$((timeout * 3))
	[[ -z ${LONG:-} ]] || timeout=$((timeout * 10))
}
