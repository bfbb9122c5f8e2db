// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <rdma/rdma_cm_netlink.h>

#include "held.h"

struct sum {
	int attr;
	int total;
};

static int add_up(const struct nlmsghdr *msg, void *data)
{
	struct sum *sum = data;
	struct nlattr *attr;

	sum->total += !sum->attr;
	mnl_attr_for_each(attr, msg, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) != sum->attr)
			continue;
		sum->total += mnl_attr_get_payload_len(attr) == sizeof(__u16) ?
			      mnl_attr_get_u16(attr) : mnl_attr_get_u32(attr);
	}
	return MNL_CB_OK;
}

/* The sum of @attr over the replies to a command; for 0, their number. */
static int ask(struct mnl_socket *sock, int family, int cmd, int attr)
{
	static char buf[32768];
	struct nlmsghdr *msg = mnl_nlmsg_put_header(buf);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(msg, sizeof(*genl));
	struct sum sum = { .attr = attr };
	int ret;

	msg->nlmsg_type = family;
	msg->nlmsg_flags = NLM_F_REQUEST | (family == GENL_ID_CTRL ? NLM_F_ACK : NLM_F_DUMP);
	genl->cmd = cmd;
	if (family == GENL_ID_CTRL)
		mnl_attr_put_strz(msg, CTRL_ATTR_FAMILY_NAME, RDMA_CM_GENL_NAME);

	ret = mnl_socket_sendto(sock, msg, msg->nlmsg_len);
	while (ret > 0) {
		ret = mnl_socket_recvfrom(sock, buf, sizeof(buf));
		if (ret > 0)
			ret = mnl_cb_run(buf, ret, 0, 0, add_up, &sum);
	}
	return ret ? -errno : sum.total;
}

static int sum_over_ids(int attr)
{
	struct mnl_socket *sock = mnl_socket_open(NETLINK_GENERIC);
	int ret;

	if (!sock)
		return -errno;
	ret = ask(sock, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_ID);
	if (ret > 0)
		ret = ask(sock, ret, RDMA_CM_CMD_ID_GET, attr);
	mnl_socket_close(sock);
	return ret;
}

int held_requests(void)
{
	return sum_over_ids(RDMA_CM_A_HELD);
}

int listed_ids(void)
{
	return sum_over_ids(0);
}
