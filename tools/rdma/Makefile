# SPDX-License-Identifier: GPL-2.0
# Builds rdmacm. O=DIR keeps the output out of the source tree.

O		?= .
PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
INCLUDEDIR	?= $(PREFIX)/include
MANDIR		?= $(PREFIX)/share/man
COMPLETIONDIR	?= $(PREFIX)/share/bash-completion/completions
PKG_CONFIG	?= pkg-config
CFLAGS		?= -O2 -g

UAPI	:= ../../include/uapi
LIBS	:= libmnl json-c librdmacm libibverbs
HEADERS	:= $(wildcard $(UAPI)/rdma/*.h)
OBJS	:= $(patsubst %.c,$(O)/%.o,$(wildcard *.c))

override CFLAGS += -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
override CPPFLAGS += -D_GNU_SOURCE -I$(UAPI) $(shell $(PKG_CONFIG) --cflags $(LIBS))
override LDLIBS += $(shell $(PKG_CONFIG) --libs $(LIBS))

all: $(O)/rdmacm

$(O)/rdmacm: $(OBJS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/%.o: %.c $(wildcard *.h) $(HEADERS) | libraries
	@mkdir -p $(O)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

libraries:
	@$(PKG_CONFIG) --exists $(LIBS) || { \
		echo "rdmacm needs pkg-config, libmnl-dev, libjson-c-dev and librdmacm-dev" >&2; \
		exit 1; }

install: all
	install -D -m 755 $(O)/rdmacm $(DESTDIR)$(BINDIR)/rdmacm
	install -D -m 644 rdmacm.8 $(DESTDIR)$(MANDIR)/man8/rdmacm.8
	install -D -m 644 rdmacm.bash $(DESTDIR)$(COMPLETIONDIR)/rdmacm
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/rdma $(HEADERS)

uninstall:
	$(RM) $(DESTDIR)$(BINDIR)/rdmacm $(DESTDIR)$(MANDIR)/man8/rdmacm.8 \
		$(DESTDIR)$(COMPLETIONDIR)/rdmacm \
		$(HEADERS:$(UAPI)/%=$(DESTDIR)$(INCLUDEDIR)/%)

clean:
	$(RM) $(OBJS) $(O)/rdmacm

.PHONY: all libraries install uninstall clean
