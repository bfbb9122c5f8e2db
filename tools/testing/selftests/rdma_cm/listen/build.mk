# SPDX-License-Identifier: GPL-2.0
$(OUTPUT)/listen/retry_test: $(OUTPUT)/tool/tool.o
$(OUTPUT)/listen/retry_test: LDLIBS += -ljson-c
