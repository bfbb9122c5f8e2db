# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For vm: the virtual machine that its settings describe, and how one is started.
#
# An emulated guest takes many seconds to boot. So each kind of machine boots once
# and is saved as a template, and guests start from that. The template holds
# nothing of a checkout; guest/boot is what it has run.

choose_cpu() {
	emulated=1
	if [[ $icount ]]; then
		cpu=(-accel "tcg,thread=single" -icount "shift=0,sleep=off" -cpu "qemu64,+rdrand")
		cpus=1
	elif [[ $skip_idle ]]; then
		# An instruction takes 2 ns. The clock also runs on while the host does I/O;
		# with a steady tick it does so in small steps.
		cpu=(-accel "tcg,thread=single" -icount "shift=1,sleep=off" -cpu "Nehalem,+rdrand")
		cpus=1 append+=" nohz=off"
	elif [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		cpu=(-accel kvm -cpu host)
		emulated=''
	else
		cpu=(-accel "tcg,thread=multi" -cpu "Nehalem,+rdrand")
		# On a busy host the guest can misjudge its TSC, and its clock then
		# runs several times too fast. It is the host's: half the BogoMIPS.
		append+=$(awk '/^bogomips/ { printf " tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo)
	fi
}

# QEMU takes a doubled comma for one in a path.
escape() { echo "${1//,/,,}"; }

# Sets "machine" to the options that a template and its guests must have in common.
describe_machine() {
	local cmdline="console=ttyS0 loglevel=5 oops=panic panic=-1 printk.devkmsg=on"
	local disks=("$KCACHE/fs.img" ${layer:+"$layer"}) letters=(a b c d) disk n

	cmdline+=" random.trust_cpu=on cryptomgr.notests no_timer_check tsc=reliable nokaslr"
	cmdline+=" hung_task_panic=1 maxcpus=1 log_buf_len=4M sysrq_always_enabled"
	# These cost an emulated CPU much, and no test needs them.
	[[ $icount || -z $emulated ]] || cmdline+=" init_on_alloc=0 transparent_hugepage=never \
psi=0 norandmaps randomize_kstack_offset=0 lsm=capability"
	cmdline+=" $mitigations$append${peer_cm:+ PAIR=1}${layer:+ PACKAGES=/dev/vdc}"
	[[ -z $persist ]] || cmdline+=" STATE=/dev/vd${letters[${#disks[@]} + 1]}"
	machine=("${cpu[@]}" -smp "$cpus" -m "$mem" -kernel "$KCACHE/vmlinuz" -append "$cmdline"
		-drive "file=$(escape "$ROOT.img"),if=none,id=root,format=raw,readonly=on"
		-device "virtio-serial-pci,addr=3" -device "virtconsole,chardev=output")
	for disk in "${disks[@]}"; do
		machine+=(-drive "file=$(escape "$disk"),if=virtio,format=raw,readonly=on")
	done
	[[ $peer_cm ]] || return 0
	for n in 0 1; do
		machine+=(-device "virtio-net-pci,netdev=n$n,guest_announce=off,romfile=,addr=$((4 + n))")
	done
}

# qemu ROLE OPTION...: the only network that a guest can have is its peer.
qemu() {
	local libraries=$QEMU/usr/lib/x86_64-linux-gnu role=$1 folder folders=()
	shift
	for folder in "src,readonly=on:$BUILD" "out:$out" "results:${results:-$out}" \
		"share:${share:-$out}" "tree,readonly=on:$(realpath "$KCACHE/build")" \
		"source,readonly=on:$(kernel_source)"; do
		folders+=(-virtfs "local,security_model=none,multidevs=remap,mount_tag=${folder%%:*}")
		folders[-1]+=",path=$(escape "${folder#*:}")"
	done
	exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
		"$QEMU/usr/bin/qemu-system-x86_64" -L "$QEMU/usr/share/qemu" \
		-L "$QEMU/usr/share/seabios" -nodefaults -no-user-config -display none -nic none \
		-name "$role,debug-threads=on" -device "virtio-blk-pci,drive=root,serial=$role,addr=2" \
		"${machine[@]}" "${folders[@]}" -initrd "$BUILD/$initrd" "$@"
}

# What QEMU's monitor is told: to wait for the guest, and save it.
save_when_ready() {
	local deadline=$((SECONDS + 900))
	until grep -qs ready "$1.output"; do
		# An empty command, which fails if QEMU has gone.
		((SECONDS < deadline)) && echo || return
		sleep 0.2
	done
	printf '%s\n' "migrate_set_parameter max-bandwidth 100G" "migrate \"file:$1.new\""
	# That command can return while the devices are still being saved.
	until grep -qE 'tatus:.*(completed|failed)' "$1.log"; do
		((SECONDS < deadline)) && echo "info migrate" || return
		sleep 0.2
	done
}

make_template() {
	local template=$1 links=()

	say "booting a template for such guests, once"
	find "${template%/*}" -type f -mtime +7 -delete
	rm -f "$template".{new,output}
	[[ -z $peer_cm ]] || links=(-netdev "hubport,id=n0,hubid=0" -netdev "hubport,id=n1,hubid=1")
	{ save_when_ready "$template"; echo quit; } | qemu template "${links[@]}" -no-reboot \
		-serial "file:$template.console" -monitor stdio \
		-chardev "file,id=output,path=$(escape "$template.output")" >"$template.log" 2>&1 || true
	if ! grep -q 'tatus:.*completed' "$template.log"; then
		tail -n 20 "$template.console" >&2
		grep -av '^(qemu)\|^QEMU' "$template.log" >&2
		broken "the guest did not boot" "$template.console"
	fi
	mv "$template.new" "$template"
}

# Sets "template" to the file that has this machine saved, and makes that if need be.
find_template() {
	local key
	key=$({
		echo "${machine[*]}"
		stat -c %y "$QEMU" "$ROOT.img" "$KCACHE/fs.img" ${layer:+"$layer"}
		cat "$BUILD"/scripts/lab/{machine.sh,guest/initrd-init,guest/boot}
	} | md5sum)
	template=$KCACHE/templates/${key::16}
	(
		lock "$template"
		[[ -e $template ]] || make_template "$template"
		touch "$template" "$template.console"
	)
}

# start ROLE OPTION...: start a guest in the background, and add it to "guests".
start() {
	local role=$1 template
	shift
	describe_machine
	: >"$out/console.$role"
	if [[ $emulated && -z $persist ]]; then
		find_template
		cp "$template.console" "$out/console.$role"
		# QEMU crashes if it announces the guest on a link that has no other end yet.
		# Without announcements it needs guest_announce=off, or crashes at a reset.
		set -- "$@" -incoming "file:$template" -global migration.announce-rounds=0
	fi
	qemu "$role" "$@" -serial chardev:console \
		-chardev "file,id=console,append=on,path=$(escape "$out/console.$role")" <&0 &
	guests+=($!)
}
