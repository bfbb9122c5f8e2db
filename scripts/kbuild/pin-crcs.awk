# SPDX-License-Identifier: GPL-2.0-only
# Give each export that the kernel also has the kernel's CRC.
# Usage: awk -f pin-crcs.awk KERNEL/Module.symvers MODULE.mod...
#
# A .mod file lists objects. kbuild leaves "#SYMVER name crc" in each object's .cmd
# file, and modpost believes the last such line for a name.

FILENAME == ARGV[1] {
	kernel[$2] = $1
	next
}

{
	file = $0
	sub(/[^\/]*$/, ".&.cmd", file)
	split("", ours)
	while ((getline line <file) > 0)
		if (line ~ /^#SYMVER / && split(line, word) == 3)
			ours[word[2]] = word[3]
	close(file)

	for (name in ours)
		if (name in kernel && ours[name] != kernel[name])
			print "#SYMVER", name, kernel[name] >>file
	close(file)
}
