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
	local filter="id dev netdev src dst port"

	case $1:$2 in
	:*) echo ids why stats monitor probe explain help ;;
	*:dev) _rdmacm_names /sys/class/infiniband ;;
	*:netdev) _rdmacm_names /sys/class/net ;;
	*:module) _rdmacm_names /sys/module/rdma_cm/holders ;;
	*:reason | explain:explain) rdmacm explain | grep '^[a-z]' ;;
	*:state) rdmacm ids state '?' 2>&1 | grep '^ ' ;;
	*:id | *:src | *:dst | *:port | *:pid | *:uid | *:last | *:count | *:timeout) ;;
	probe:probe) compgen -A hostname ;;
	probe:*) echo src dev timeout ;;
	ids:*) echo "$filter" state reason pid uid module ;;
	why:*) echo "$filter" reason pid uid module last ;;
	monitor:*) echo "$filter" state count ;;
	esac
}

_rdmacm() {
	local current=${COMP_WORDS[COMP_CWORD]} command='' word words

	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $command || $word == -* ]] || command=$word
	done
	if [[ $current == -* ]]; then
		words="--json --pretty --help --version"
	else
		words=$(_rdmacm_words "$command" "${COMP_WORDS[COMP_CWORD - 1]}")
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
