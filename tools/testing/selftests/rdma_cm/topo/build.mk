# SPDX-License-Identifier: GPL-2.0
PROGS += topo/topo
