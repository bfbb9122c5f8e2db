# SPDX-License-Identifier: GPL-2.0
listen/overflow_test: LDLIBS += -lmnl
