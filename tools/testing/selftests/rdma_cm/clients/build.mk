# SPDX-License-Identifier: GPL-2.0
PRELOADS += clients/both_done clients/listen_first clients/target_first
PROGS += clients/lossy_connect
