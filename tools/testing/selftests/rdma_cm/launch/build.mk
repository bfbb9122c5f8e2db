# SPDX-License-Identifier: GPL-2.0
$(if $(filter launch/%,$(TESTS)),$(eval all: addr/resolve_test))
