# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For guest.sh: the workloads that have both ends in this guest.
#
#	rxe or siw - local (dummy)  192.0.2.1/24    both ends of every connection
#	rxe        - near (veth)    198.18.0.1/16 - far: neighbour.c answers ARP here
. "$SELFTESTS/lib/topo.sh"
. "$SELFTESTS/lib/programs.sh"

ADDRESS=192.0.2.1
transport='' port=7000

use_transport() {
	[[ $transport != "$1" ]] || return 0
	topo_cleanup
	transport=$1
	modprobe dummy numdummies=0
	topo_made+=(local)
	ip -batch - <<<"link add local up multicast on type dummy
		address add $ADDRESS/24 dev local"
	add_device "$1_local" "$1" local
	sleep 1
}

# A new link each time, so that no neighbour is known from an earlier run.
use_neighbours() {
	transport=''
	use_transport rxe
	transport=neighbours
	topo_made+=(near)
	ip -batch - <<<"link add near up type veth peer name far
		link set far up
		address add 198.18.0.1/16 dev near"
	add_device rxe_near rxe near
	for n in {2..9}; do
		echo "neighbour add 198.18.0.$n lladdr 02:00:00:00:00:0$n dev near"
	done | ip -batch -
	sleep 1
}

# use_devices COUNT: that many rxe devices in all.
use_devices() {
	local n
	use_transport rxe
	transport=devices
	for ((n = 1; n < $1; n++)); do
		topo_made+=("many$n")
		echo "link add many$n type dummy"
	done >/tmp/links
	ip -batch /tmp/links
	for ((n = 1; n < $1; n++)); do
		echo "link add rxe_many$n type rxe netdev many$n"
	done | rdma -b -
	sleep 1
}

profiled() {
	if [[ ${PROFILE:-} ]]; then
		perf record -q -a -g -B -N --no-bpf-event --synth=no -e cpu-clock -c 50021 \
			-o /tmp/perf.data "$@"
	else
		"$@"
	fi
}

bench() { profiled cm_bench "$@"; }

# parallel PROCESSES: the milliseconds that the slowest takes over its share of 1,000 ids.
parallel() {
	local n pid pids=() each=$((1000 / $1))
	for ((n = 0; n < $1; n++)); do
		cm_bench lifecycle $each >"/tmp/part.$n" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	for ((n = 0; n < $1; n++)); do
		awk -v each=$each '$1 == "total" { print $1, $2 * each / 1e6 }' "/tmp/part.$n"
	done | sort -g -k 2 | tail -n 1
}

# cmtime's own sum of its steps, in nanoseconds a connection. With more than 32 QPs in
# a process, siw's library meets the mmap offset that storm.c has to avoid.
cmtime_pair() {
	local count=100 client=cmtime_client ready=cm_listens options=()
	[[ $transport != siw ]] || count=32
	port=$((port + 1))
	if cmtime_is_new; then
		[[ $transport != siw ]] || return 0
		client=new_cmtime_client ready=tcp_listens options=(-c "$count" -q $((port * 1000)))
	fi
	cmtime -b $ADDRESS -p $port "${options[@]}" >/dev/null &
	until $ready $port; do kill -0 $!; done
	$client $count >/tmp/cmtime
	[[ $client != cmtime_client ]] || kill $!
	wait
	awk -v count=$count '{ printf "total %.0f\n", $1 * 1e6 / count }' /tmp/cmtime
}

cmtime_client() {
	profiled timeout 300 cmtime -s $ADDRESS -c "$1" -t 60000 -p $port >/tmp/steps 2>&1
	awk -F : '
		/error|fail/ { print > "/dev/stderr"; exit 1 }
		NF == 2 && $2 ~ /\./ { sum += $2 }
		END { if (!sum) exit 1; print sum }' /tmp/steps
}

# Its first table is the one with real QPs.
new_cmtime_client() {
	profiled timeout 300 cmtime -s $ADDRESS -c "$1" -t 60000 -p $port \
		-q $((port * 1000 + 500)) >/tmp/steps
	awk '/^full connect/ && !seen++ { print $4 / 1000 }' /tmp/steps
}

# pair.sh's burst, on a clock that a slow emulator or a busy host does not stretch.
local_burst() {
	cm_bench server 5000 >/tmp/server &
	bench/tally.sh cm_bench burst 5000 >/tmp/client
	wait $!
	add_up /tmp/{server,client}
}

# warmed COMMAND...: its first run in a guest also reads programs from the host.
warmed() {
	if [[ ! -e /tmp/warm.$1.$transport ]]; then
		"$@" >"/tmp/warm.$1.$transport"
		sleep "$SETTLE"
	fi
	"$@"
}

# The mean of 3 writes to /dev/nvme-fabrics, which return with the queues live.
nvme_connect() (
	local n start total=0
	. "$SELFTESTS/clients/common.sh"
	. "$SELFTESTS/clients/nvme.sh"
	modprobe -a nvmet-rdma nvme-rdma
	nvme_target_start $ADDRESS $port
	for n in 1 2 3; do
		start=${EPOCHREALTIME/./}
		echo "transport=rdma,traddr=$ADDRESS,trsvcid=$port,nqn=$NVME_NQN,queue_size=16" \
			>/dev/nvme-fabrics
		total=$((total + ${EPOCHREALTIME/./} - start))
		wait_for_disk
		nvme_detach
	done
	nvme_target_stop
	echo "total $((total / 3))"
)

wait_for_disk() { until nvme_find_disk; do sleep 0.1; done; }

workload() {
	case $1 in
	resolve) bench resolve 5000 ;;
	lifecycle) bench lifecycle 1000 ;;
	lifecycle-25k) bench lifecycle 25000 ;;
	unread) bench unread 1000 ;;
	unread-25k) bench unread 25000 ;;
	storm-*) bench storm 200 ;;
	late-peer) bench late-peer 1 ;;
	neighbours-100) bench neighbours 100 ;;
	neighbours) bench neighbours 1000 ;;
	sleeper) insmod "$MODULES/rdma_cm_bench.ko" && bench sleeper 1 ;;
	paths) cm_bench_paths ;;
	waiting) bench waiting 100000 ;;
	reuse) bench reuse 1000 ;;
	reuse-10k) bench reuse 10000 ;;
	leave) cm_bench_leave 1000 ;;
	leave-10k) cm_bench_leave 10000 ;;
	wildcard-*) bench wildcard "${1#*-}" ;;
	live) bench live 100000 ;;
	burst-local) local_burst ;;
	destroy) cm_bench_destroy ;;
	messages) bench/tally.sh --handles cm_bench lifecycle 1000 ;;
	cmtime-*) warmed cmtime_pair ;;
	parallel-1) parallel 1 ;;
	parallel-n) parallel "$(nproc)" ;;
	nvme-*) warmed nvme_connect ;;
	tcp) bench tcp 1000 ;;
	esac
}

prepare() {
	sysctl -qw net.ipv4.neigh.default.gc_thresh{1,2,3}=8192
	ulimit -n 65536 -l unlimited
}

measure() {
	case $1 in
	*siw*) use_transport siw ;;
	neighbours* | late-peer | live | waiting) use_neighbours ;;
	wildcard-*) use_devices "${1#*-}" ;;
	*) use_transport rxe ;;
	esac
	port=$((port + 1))
	workload "$1" >/tmp/figures
	if [[ ${PROFILE:-} ]]; then
		perf script -i /tmp/perf.data -F tid,ip --kallsyms /dev/null 2>/dev/null >/tmp/stacks
		cp /tmp/stacks "/out/$1.$CM.stacks"
		cp /proc/kallsyms /tmp/kallsyms
		cp /tmp/kallsyms "/out/$1.$CM.kallsyms"
	fi
	# Let ib_cm's timewait entries expire before the next figure is taken.
	sleep "$SETTLE"
}
