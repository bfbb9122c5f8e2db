// SPDX-License-Identifier: GPL-2.0
/*
 * An echo server and client over TCP: the starting point of
 * Documentation/infiniband/rdma_cm/porting.rst. echo_rdma.c has the same shape.
 */
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_MESSAGE 4096

static struct addrinfo *lookup(const char *host, const char *port, int flags)
{
	struct addrinfo hints = { .ai_flags = flags, .ai_socktype = SOCK_STREAM };
	struct addrinfo *ai;
	int ret;

	ret = getaddrinfo(host, port, &hints, &ai);
	if (ret)
		errx(1, "%s port %s: %s", host, port, gai_strerror(ret));
	return ai;
}

static void echo(int fd)
{
	char buf[MAX_MESSAGE];
	ssize_t len;

	while ((len = recv(fd, buf, sizeof(buf), 0)) > 0)
		if (send(fd, buf, len, MSG_NOSIGNAL) != len)
			break;
}

static void server(const char *host, const char *port)
{
	struct addrinfo *ai = lookup(host, port, AI_PASSIVE);
	int listener, fd;

	listener = socket(ai->ai_family, ai->ai_socktype, 0);
	if (listener < 0 || bind(listener, ai->ai_addr, ai->ai_addrlen))
		err(1, "bind to %s", host);
	freeaddrinfo(ai);
	if (listen(listener, 16))
		err(1, "listen");
	puts("listening");
	fflush(stdout);

	for (;;) {
		fd = accept(listener, NULL, NULL);
		if (fd < 0)
			err(1, "accept");
		echo(fd);
		close(fd);
	}
}

static void client(const char *host, const char *port, char **messages)
{
	struct addrinfo *ai = lookup(host, port, 0);
	char buf[MAX_MESSAGE];
	int fd;

	fd = socket(ai->ai_family, ai->ai_socktype, 0);
	if (fd < 0 || connect(fd, ai->ai_addr, ai->ai_addrlen))
		err(1, "connect to %s", host);
	freeaddrinfo(ai);

	for (; *messages; messages++) {
		ssize_t len = strlen(*messages), done, got;

		if (len > MAX_MESSAGE)
			errx(1, "a message holds at most %d bytes", MAX_MESSAGE);
		if (send(fd, *messages, len, MSG_NOSIGNAL) != len)
			err(1, "send");
		/* A stream may hand the reply over in pieces. */
		for (done = 0; done < len; done += got) {
			got = recv(fd, buf + done, len - done, 0);
			if (got <= 0)
				errx(1, "connection lost");
		}
		printf("%.*s\n", (int)len, buf);
	}
	close(fd);
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "server"))
		server(argv[2], argv[3]);
	else if (argc > 4 && !strcmp(argv[1], "client"))
		client(argv[2], argv[3], argv + 4);
	else
		errx(2, "usage: server HOST PORT | client HOST PORT MESSAGE...");
	return 0;
}
