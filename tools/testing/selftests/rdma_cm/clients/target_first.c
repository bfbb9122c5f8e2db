// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into iscsid, which ends a connection as soon as its logout is answered.
 * It waits until the target's list of sessions, the file $TARGET_FIRST, is empty.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/netlink.h>

/* The kernel does not export the header of these. */
#define ISCSI_UEVENT_STOP_CONN			18
#define ISCSI_UEVENT_TRANSPORT_EP_DISCONNECT	24

static bool ends_connection(int fd, const struct msghdr *msg)
{
	socklen_t size = sizeof(int);
	const struct nlmsghdr *nlh;
	int protocol;

	if (getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) ||
	    protocol != NETLINK_ISCSI)
		return false;
	nlh = msg->msg_iov[0].iov_base;
	return nlh->nlmsg_type == ISCSI_UEVENT_STOP_CONN ||
	       nlh->nlmsg_type == ISCSI_UEVENT_TRANSPORT_EP_DISCONNECT;
}

static bool target_has_session(void)
{
	FILE *sessions = fopen(getenv("TARGET_FIRST") ?: "", "re");
	int first;

	if (!sessions)
		err(1, "cannot open $TARGET_FIRST");
	first = fgetc(sessions);
	fclose(sessions);
	return first != EOF;
}

ssize_t sendmsg(int fd, const struct msghdr *msg, int flags)
{
	typeof(sendmsg) *real = dlsym(RTLD_NEXT, "sendmsg");

	while (ends_connection(fd, msg) && target_has_session())
		usleep(10000);
	return real(fd, msg, flags);
}
