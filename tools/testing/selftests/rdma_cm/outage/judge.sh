# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turns what "rdmacm why" and "rdmacm closed" say into claims, and compares those with a row.
#
#	REASON=STATUS	a failure in "why"
#	BY:HOW		an ending in "closed"
#	after:EVENT	the event that an ending or a failure names as just before it
#	wrong:WHAT	a record that is at odds with the set-up, or with the other list

# shellcheck disable=SC2016
CLAIMS='
def recent($began): map(select(.time >= $began));
def wrong($what; holds): if holds then empty else "wrong:" + $what end;

def failure:
	"\(.reason)=\(.status // 0)",
	wrong("text"; .text and .check),
	wrong("blank_in_text";
	      .text + .check | test("\\b(SRC|DST|[SD]PORT|NETDEV|DEVICE)\\b") | not);

def ending($side; $failures): . as $ending |
	"\(.ended_by):\(.how)",
	wrong("addresses"; .src.addr == $side.mine and .dst.addr == $side.other and
	      .[$side.listening].port == $side.port),
	wrong("owner"; .module == $side.module),
	wrong("lifetime"; .lifetime_ms != null and .lifetime_ms <= $side.age_ms),
	wrong("not_in_why"; .reason == null or any($failures[]; .reason == $ending.reason));

. as $side | (.why | recent($side.began)) as $failures |
(.closed | recent($side.began)) as $endings |
"\($failures | length) \($endings | length) " + ([
	($failures[] | failure),
	($endings[] | ending($side; $failures)),
	($failures[], $endings[] | "after:" + (.event // empty))
] | unique | join(" "))'

declare -A SAID FAILURES ENDINGS

# jq starts slowly, so one serves all rows. It answers each history with one line.
start_judge() {
	start_helper TO_JQ FROM_JQ jq -r --unbuffered "try ($CLAIMS) catch \"0 0 wrong:json\""
}

# Asks both guests, and fills in SAID[SIDE].
ask() {
	local side

	for side in host target; do
		$side history_as_json $side >/tmp/history || return
		echo "$(</tmp/history)" >&"$TO_JQ"
		read -r -u "$FROM_JQ" "FAILURES[$side]" "ENDINGS[$side]" "SAID[$side]" || return
	done
}

# matches CLAIM WORD: a row's word can have alternatives, and may leave the status out.
matches() {
	local pattern="@($2)"

	# shellcheck disable=SC2053
	[[ $1 == $pattern || ${1%=*} == $pattern ]]
}

# omissions SIDE WORDS: prints each word without a "?" that no claim matches.
omissions() {
	local word words claim

	read -ra words <<<"${2//$'\n'/ }"
	for word in "${words[@]}"; do
		[[ $word != *\? ]] || continue
		for claim in ${SAID[$1]}; do
			! matches "$claim" "$word" || continue 2
		done
		echo "the $1 does not say $word"
	done
}

# falsehoods SIDE WORDS: prints each claim that no word matches.
falsehoods() {
	local word words claim

	read -ra words <<<"${2//$'\n'/ }"
	for claim in ${SAID[$1]}; do
		for word in "${words[@]}"; do
			! matches "$claim" "${word%\?}" || continue 2
		done
		echo "the $1 must not say $claim"
	done
}

# What an operator would read.
transcript() {
	local side

	for side in host target; do
		echo "-- the $side says: ${SAID[$side]:-nothing}"
		[[ -z ${SAID[$side]} ]] ||
			$side history_as_text "${FAILURES[$side]}" "${ENDINGS[$side]}"
	done
}

# judge HOST_WORDS TARGET_WORDS: waits until all that must be said has been.
judge() {
	local deadline=$((SECONDS + PATIENCE)) faults

	# A false word can come late, such as a timeout after an orderly end.
	[[ -z $LONG ]] || sleep 2
	while ask || return; do
		faults=$(omissions host "$1" && omissions target "$2")
		[[ $faults && $SECONDS -lt $deadline ]] || break
		sleep 2
	done
	faults+=$'\n'$(falsehoods host "$1" && falsehoods target "$2")
	[[ $faults == $'\n' ]] || ! echo "$faults"
}
