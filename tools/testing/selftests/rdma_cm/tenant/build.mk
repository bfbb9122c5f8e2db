# SPDX-License-Identifier: GPL-2.0
$(OUTPUT)/tenant/history_test: $(OUTPUT)/tool/tool.o
$(OUTPUT)/tenant/history_test: LDLIBS += -ljson-c
