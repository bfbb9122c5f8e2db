# SPDX-License-Identifier: GPL-2.0
ucma/discovery_test ucma/limits_test: LDLIBS += -lmnl
