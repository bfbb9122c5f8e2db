# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for rdmacm(8).

_rdmacm_names() {
	local path

	for path in "$1"/*; do
		[[ -e $path ]] && printf '%s\n' "${path##*/}"
	done
}

# The words that may follow $2 in the command $1.
_rdmacm_words() {
	local filter="id dev netdev src dst port" owner="pid uid module"

	case $1:$2 in
	:*) echo ids why stats monitor probe explain closed peers metrics kill rule help ;;
	*:dev) _rdmacm_names /sys/class/infiniband ;;
	*:netdev) _rdmacm_names /sys/class/net ;;
	*:module) _rdmacm_names /sys/module/rdma_cm/holders ;;
	*:reason | explain:explain) rdmacm explain | grep '^[a-z]' ;;
	kill:state) echo established ;;
	*:state) rdmacm ids state '?' 2>&1 | grep '^ ' ;;
	*:since) echo 1m 10m 1h 1d ;;
	*:persist) echo on off ;;
	*:id | *:src | *:dst | *:port | *:pid | *:uid | *:last | *:count | *timeout) ;;
	*:pref | *:keepalive | *:tos | *:min-rnr) ;;
	probe:probe) compgen -A hostname ;;
	probe:*) echo src dev timeout ;;
	ids:*) echo "$filter" state reason "$owner" ;;
	why:*) echo "$filter" reason "$owner" since last follow count ;;
	closed:*) echo "$filter" reason "$owner" since last ;;
	monitor:*) echo "$filter" state reason count ;;
	peers:peers) echo dst ;;
	kill:*) echo "$filter" state "$owner" ;;
	rule:rule) echo add del show flush ;;
	rule:show | rule:flush) ;;
	rule:*) echo pref src dst port uid module set ;;
	rule-set:*) echo connect-timeout keepalive tos ack-timeout min-rnr dev persist ;;
	esac
}

# The command that $1 abbreviates, as the first line of its usage names it.
_rdmacm_command() {
	rdmacm --help -- "$1" 2>/dev/null | awk '/^  [a-z]/ { print $1; exit }'
}

_rdmacm() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command='' word words

	if [[ $previous == -b || $previous == --batch ]]; then
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "$current")
		return 0
	fi
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		if [[ ! $command && $word != -* ]]; then
			command=$(_rdmacm_command "$word")
			command=${command:-$word}
			[[ $previous != "$word" ]] || previous=$command
		elif [[ $command == rule && $word == set ]]; then
			command=rule-set
		fi
	done
	if [[ $current == -* ]]; then
		words="--json --pretty --details --batch --help --version"
	else
		words=$(_rdmacm_words "$command" "$previous")
	fi

	# Not "compgen -W", which would expand what a device's name contains.
	COMPREPLY=()
	read -r -d '' -a words <<<"$words"
	for word in "${words[@]}"; do
		[[ $word == "$current"* ]] && COMPREPLY+=("$(printf %q "$word")")
	done
	return 0
}

complete -F _rdmacm rdmacm
