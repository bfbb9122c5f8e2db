#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the cases that can use an existing RDMA device, and writes one report. It
# changes nothing on the machine; lib/existing.h says how.

usage() {
	cat <<-END
		Usage: check.sh [OPTION...] ADDRESS [PEER-ADDRESS]
		Test the loaded RDMA CM on the device that has ADDRESS, and write a report.
		With a peer, run this there too, with the two addresses swapped.
		  -o FILE      the report (default: rdma-cm-report-DATE-TIME.txt)
		  -p PROGRAM   only this program, such as conn/connect_test or with_peer; repeatable
		  -t CASE      only cases of this name, such as data_moves; repeatable
		  -w SECONDS   how long to wait for the peer to start (default: 300)
		Exit status: 0 passed, 1 failed, 2 could not run.
	END
}

die() { echo "check.sh: $*" >&2; exit 2; }

parse_arguments() {
	local option line known=(with_peer)

	while read -r line; do
		[[ $line == '#'* ]] || known+=("$line")
	done <"$top/hardware/programs"
	[[ $1 != --help ]] || set -- -h
	while getopts :ho:p:t:w: option; do
		case $option in
		h) usage; exit ;;
		o) report=$OPTARG ;;
		p) [[ " ${known[*]} " == *" $OPTARG "* ]] || die "-p takes one of: ${known[*]}"
			chosen+=" $OPTARG " ;;
		t) cases+=("$OPTARG") ;;
		w) [[ $OPTARG =~ ^[1-9][0-9]{0,4}$ ]] || die "-w takes seconds, not '$OPTARG'"
			EXISTING_WAIT=$OPTARG ;;
		:) die "-$OPTARG needs a value" ;;
		*) die "unknown option -$OPTARG; try -h" ;;
		esac
	done
	shift $((OPTIND - 1))
	(($# == 1 || $# == 2)) || die "give this machine's RDMA address, and perhaps a peer's; try -h"
	EXISTING_ADDR=$1 EXISTING_PEER=${2:-}
	[[ $EXISTING_PEER || $chosen != *with_peer* ]] || die "with_peer needs a peer's address"
	for line in "${known[@]}"; do
		[[ $line != with_peer || $EXISTING_PEER ]] || continue
		[[ $chosen && $chosen != *" $line "* ]] || programs+=("$line")
	done
}

# Sets "path". Helpers are installed in bin/; the lab has them only where they were built.
path_of() {
	for path in "$top"/{,bin/,hardware/}"$1"; do
		[[ ! -x $path ]] || return 0
	done
	die "$1 is not built; see Documentation/infiniband/rdma_cm/selftests.rst"
}

# Using a module that is not loaded would load it.
check_machine() {
	local name path

	for name in describe "${programs[@]}"; do
		path_of "$name"
	done
	[[ -d /sys/class/misc/rdma_cm ]] || die "no RDMA CM is loaded; run: modprobe rdma_ucm"
	[[ -d /sys/class/infiniband_verbs ]] || die "no verbs are loaded; run: modprobe ib_uverbs"
	path_of describe
	name=$("$path") || exit 2
	read -r user device port netdev transport addresses <<<"$name"
	CM=stock
	[[ ! -e /sys/module/rdma_cm/version || $(</sys/module/rdma_cm/version) != ng* ]] || CM=ours
	ENGINE=stock
	! grep -qs ^ng /sys/module/ib_cm/version || ENGINE=ours
}

# show FILE...: those that can be read.
show() {
	local file line

	for file; do
		[[ -f $file ]] && read -r line 2>/dev/null <"$file" && echo "$file: $line"
	done
}

describe_machine() {
	local dir=/sys/class/infiniband/$device

	printf 'RDMA CM hardware check, %(%F %T %z)T\n' -1
	echo "Arguments: $*"
	echo "CM: $CM"
	echo "Engine: $ENGINE"
	echo "Device: $device port $port, $transport, on $netdev with $addresses"
	case $(<"$dir/node_desc") in
	rxe*) driver=rdma_rxe ;;
	"Software iWARP"*) driver=siw ;;
	*) driver=$(realpath -qe "$dir/device/driver/module") driver=${driver##*/} ;;
	esac
	echo "Driver: ${driver:-unknown}"
	echo "Machine: $MACHTYPE; the tests run as user $user"
	show /proc/version /proc/sys/kernel/tainted /sys/module/rdma_{cm,ucm}/{version,srcversion} \
		/sys/module/ib_cm/{version,srcversion,parameters/*} \
		/sys/module/{ib_core,"$driver"}/{version,srcversion,taint} \
		"$dir"/{fw_ver,node_type,hca_type,hw_rev,board_id} "$dir"/device/{vendor,device} \
		"$dir/ports/$port"/{state,phys_state,rate,link_layer} \
		"/sys/class/net/$netdev"/{mtu,operstate,mode} /proc/sys/net/rdma_{cm,ucm}/* \
		"/sys/kernel/config/rdma_cm/$device/ports/$port"/*
}

# Sets "filter". The harness goes by the first option that matches a case.
choose_cases() {
	local name own=rxe other=siw unused=ipv6

	filter=()
	if [[ $1 == with_peer ]]; then
		[[ $transport != iWARP ]] || own=siw other=rxe
		[[ $EXISTING_ADDR != *:* ]] || unused=ipv4
		filter=(-V "${other}_client" -V "${other}_server" -T link_local -T "$unused")
		((${#cases[@]})) || filter+=(-v "${own}_client" -v "${own}_server")
	fi
	for name in "${cases[@]}"; do
		filter+=(-t "$name")
	done
}

# run_program NAME: its output goes to the report, and the counts to the terminal.
run_program() {
	local line path filter ok=0 bad=0 skips=0 plan=-1 status='' last=''

	path_of "$1"
	choose_cases "$1"
	printf '\n== %s\n' "$1" >&3
	[[ $1 != with_peer ]] || echo "Waiting for: check.sh $EXISTING_PEER $EXISTING_ADDR"
	while IFS= read -r line; do
		case $line in
		'exit status '*) status=${line##* }; continue ;;
		'#'*' RUN  '* | '#'*' OK  '* | '#'*' SKIP  '*) continue ;;
		1..*) plan=${line#1..} plan=${plan%% *} ;;
		'ok '*'# SKIP'*) ((++skips)) ;;
		'ok '*) ((++ok)) ;;
		'not ok '*) ((++bad)); failures+=("$1: ${line#not ok * }") ;;
		esac
		last=$line
		echo "$line" >&3
	done < <("$path" "${filter[@]}" 2>&1 3>&- </dev/null; echo "exit status $?")
	if ((!bad)) && [[ $status != 0 || $plan != $((ok + skips)) ]]; then
		bad=1 failures+=("$1: exit status $status after: $last")
	fi
	if ((bad)) && [[ $CM == ours ]] && command -v rdmacm >/dev/null; then
		{ echo "-- rdmacm why:"; rdmacm why last 20; } >&3 2>&1
	fi
	printf '%-24s %3d passed, %d failed, %d skipped\n' "$1" $ok $bad $skips
	((passed += ok, failed += bad, skipped += skips))
}

# What the kernel has said since the start, and before that about RDMA. Not with the
# shell's patterns, which take quadratic time on a long log.
add_kernel_log() {
	printf '\n== Kernel log\n'
	dmesg 2>&1 | MARK=$log_mark awk -v about="rdma|infiniband|ib_|iw_|${driver:-rdma}" '
		{ line[NR] = $0 }
		$0 == ENVIRON["MARK"] { mark = NR }
		END {
			for (i = mark; i && kept < 100; i--)
				if (tolower(line[i]) ~ about || line[i] ~ /^dmesg: /)
					keep[++kept] = line[i]
			while (kept)
				print keep[kept--]
			print "-- during the check:"
			for (i = mark + 1; i <= NR; i++) {
				print line[i]
				bad += line[i] ~ /WARNING:|BUG:|Oops|UBSAN:|blocked for more/
			}
			exit bad > 0
		}' && return
	((++failed))
	failures+=("the kernel complained; see its log")
}

summarise() {
	((!failed)) || printf 'FAILED %s\n' "${failures[@]}"
	echo "$passed passed, $failed failed, $skipped skipped on $device ($transport), CM $CM"
}

export LC_ALL=C CM ENGINE EXISTING_ADDR EXISTING_PEER EXISTING_WAIT=300
unset LONG
top=$(cd "${BASH_SOURCE[0]%check.sh}.." && pwd) || exit 2
printf -v report 'rdma-cm-report-%(%Y%m%d-%H%M%S)T.txt' -1
chosen='' driver='' cases=() programs=() failures=() passed=0 failed=0 skipped=0

parse_arguments "$@"
check_machine
{ exec 3>"$report"; } 2>/dev/null || die "cannot write the report to $report"
log_mark=$(dmesg 2>&1 | tail -n 1)
describe_machine "$@" >&3
for program in "${programs[@]}"; do
	run_program "$program"
done
((passed + failed + skipped)) || die "no case is named ${cases[*]}"
add_kernel_log >&3
{ printf '\n== Summary\n' && summarise; } >&3 || die "cannot write the report to $report"
summarise
echo "The report is $report"
((!failed))
