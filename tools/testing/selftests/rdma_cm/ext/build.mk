# SPDX-License-Identifier: GPL-2.0
ext/overflow_test ext/limits_test: LDLIBS += -lmnl
