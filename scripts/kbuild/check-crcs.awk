# SPDX-License-Identifier: GPL-2.0-only
# Fail unless our modules export all that the kernel's modules of the same names do,
# with the same CRCs. A line of Module.symvers is "crc name path/module ...".
# Usage: awk -v modules='NAME...' -v versioned=[y] -f check-crcs.awk OURS KERNELS

function fail(why)
{
	print "error: " why
	failed = 1
}

{
	module = $3
	sub(/.*\//, "", module)
}

FILENAME == ARGV[1] {
	ours[module, $2] = $1
	# kbuild runs its generator in pipes, and modpost takes no answer for 0.
	if (versioned && $1 ~ /^0x0+$/)
		fail(module ": no CRC was generated for " $2)
	next
}

index(" " modules " ", " " module " ") {
	compared++
	if (!((module, $2) in ours))
		fail(module ": the kernel's exports " $2 ", and ours does not")
	else if (ours[module, $2] "" != $1 "")
		fail(module ": " $2 " has CRC " ours[module, $2] ", and the kernel's has " $1)
}

END {
	if (!compared)
		fail(ARGV[2] " lists no export of " modules)
	if (failed)
		print "error: the kernel's RDMA clients might not load on these modules"
	exit failed
}
