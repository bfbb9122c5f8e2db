// SPDX-License-Identifier: GPL-2.0
/* Talks to the generic netlink family, and finds out why it is missing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/genetlink.h>

#include "rdmacm.h"

/* The kernel fills no more than this per read of a dump. */
#define READ_SIZE	32768
#define MONITOR_BUFFER	(8 << 20)

static struct mnl_socket *sock;
static uint16_t family;
static uint32_t monitor_group;

struct receiver {
	record_handler *handler;
	void *data;
};

static int on_message(const struct nlmsghdr *nlh, void *data)
{
	size_t len = mnl_nlmsg_get_payload_len(nlh);
	struct receiver *to = data;
	struct record rec;

	if (len >= GENL_HDRLEN) {
		record_parse(&rec, mnl_nlmsg_get_payload_offset(nlh, GENL_HDRLEN),
			     len - GENL_HDRLEN);
		to->handler(&rec, to->data);
	}
	return MNL_CB_OK;
}

/* An acknowledgment and the end of a dump both begin with an error code. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	const int *error = mnl_nlmsg_get_payload(nlh);

	if (mnl_nlmsg_get_payload_len(nlh) < sizeof(*error) || !*error)
		return MNL_CB_STOP;
	errno = -*error;
	return MNL_CB_ERROR;
}

static int receive(mnl_cb_t callback, void *data)
{
	static mnl_cb_t control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	static uint64_t buf[READ_SIZE / sizeof(uint64_t)];
	ssize_t len = mnl_socket_recvfrom(sock, buf, sizeof(buf));

	if (len < 0)
		return MNL_CB_ERROR;
	return mnl_cb_run2(buf, len, 0, 0, callback, data, control, ARRAY_SIZE(control));
}

static int transact(uint16_t type, uint8_t cmd, uint16_t flags, mnl_cb_t callback, void *data)
{
	uint32_t buf[32] = {};
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buf);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));
	int ret;

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	genl->cmd = cmd;
	genl->version = RDMA_CM_GENL_VERSION;
	if (type == GENL_ID_CTRL)
		mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, RDMA_CM_GENL_NAME);

	if (mnl_socket_sendto(sock, nlh, nlh->nlmsg_len) < 0)
		return MNL_CB_ERROR;
	do
		ret = receive(callback, data);
	while (ret == MNL_CB_OK);
	return ret;
}

static void read_group(const struct nlattr *group)
{
	const struct nlattr *attr;
	const char *name = "";
	uint32_t id = 0;

	mnl_attr_for_each_nested(attr, group) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_NAME)
			name = mnl_attr_get_str(attr);
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_ID)
			id = mnl_attr_get_u32(attr);
	}
	if (!strcmp(name, RDMA_CM_GENL_MCGRP_MONITOR))
		monitor_group = id;
}

static int on_family(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *attr, *group;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family = mnl_attr_get_u16(attr);
		if (mnl_attr_get_type(attr) != CTRL_ATTR_MCAST_GROUPS)
			continue;
		mnl_attr_for_each_nested(group, attr)
			read_group(group);
	}
	return MNL_CB_OK;
}

/* Returns false, having said what is there instead, without rdma-cm-ng. */
bool family_open(void)
{
	sock = mnl_socket_open(NETLINK_GENERIC);
	if (!sock || mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID))
		err(EXIT_SYSTEM, "cannot open a netlink socket");
	if (transact(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_ACK, on_family, NULL) == MNL_CB_STOP)
		return true;
	if (errno != ENOENT)
		err(EXIT_SYSTEM, "cannot look up the netlink family");

	if (!access("/sys/module/rdma_cm", F_OK) || !access("/sys/class/misc/rdma_cm", F_OK))
		warnx("the kernel's stock rdma_cm is loaded, not rdma-cm-ng: it keeps no reasons");
	else
		warnx("no RDMA connection manager is loaded; try \"modprobe rdma_ucm\"");
	return false;
}

void family_require(void)
{
	if (!family_open())
		exit(EXIT_NOT_LOADED);
}

void family_request(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data)
{
	uint16_t flags = cmd == RDMA_CM_CMD_STATS_GET ? NLM_F_ACK : NLM_F_DUMP;
	struct receiver to = { handler, data };

	if (transact(family, cmd, flags, on_message, &to) == MNL_CB_ERROR)
		err(EXIT_SYSTEM, "netlink request failed");
}

void family_subscribe(void)
{
	int fd = mnl_socket_get_fd(sock), size = MONITOR_BUFFER;

	/* Only the privileged may pass net.core.rmem_max. */
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
	if (mnl_socket_setsockopt(sock, NETLINK_ADD_MEMBERSHIP, &monitor_group,
				  sizeof(monitor_group)))
		err(EXIT_SYSTEM, "cannot join the monitor group");
}

/* Waits for one notification. Returns false if some were lost instead. */
bool family_receive(record_handler *handler, void *data)
{
	struct receiver to = { handler, data };

	if (receive(on_message, &to) != MNL_CB_ERROR)
		return true;
	if (errno != ENOBUFS)
		err(EXIT_SYSTEM, "cannot read from netlink");
	return false;
}
