// SPDX-License-Identifier: GPL-2.0
/* The steps that tests repeat most. Under emulation, a process for each would cost seconds. */
#include <err.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <rdma/rdma_netlink.h>
#include <string.h>

#include "topo.h"

#define BUFFER_SIZE 8192

struct search {
	const char *name;
	int index;
};

static struct nlmsghdr *request(void *buf, int type, int flags)
{
	struct nlmsghdr *msg = mnl_nlmsg_put_header(buf);

	msg->nlmsg_type = type;
	msg->nlmsg_flags = NLM_F_REQUEST | flags;
	return msg;
}

static struct nlmsghdr *rdma_request(void *buf, int cmd, int flags)
{
	return request(buf, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), flags);
}

/* Sends @msg, and reads the replies over it. Returns 0 or -errno. */
static int talk(int bus, struct nlmsghdr *msg, mnl_cb_t on_reply, void *data)
{
	struct mnl_socket *sock = mnl_socket_open2(bus, SOCK_CLOEXEC);
	int ret;

	if (!sock)
		return -errno;
	ret = mnl_socket_sendto(sock, msg, msg->nlmsg_len);
	while (ret > 0) {
		ret = mnl_socket_recvfrom(sock, msg, BUFFER_SIZE);
		if (ret > 0)
			ret = mnl_cb_run(msg, ret, 0, 0, on_reply, data);
	}
	ret = ret ? -errno : 0;
	mnl_socket_close(sock);
	return ret;
}

static int match_name(const struct nlmsghdr *msg, void *data)
{
	struct search *search = data;
	struct nlattr *attr;
	bool found = false;
	int index = -ENODEV;

	mnl_attr_for_each(attr, msg, 0) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_INDEX)
			index = mnl_attr_get_u32(attr);
		else if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_NAME)
			found = !strcmp(mnl_attr_get_str(attr), search->name);
	}
	if (found)
		search->index = index;
	return found ? MNL_CB_STOP : MNL_CB_OK;
}

int topo_rdma_index(const char *name)
{
	struct search search = { existing_device(name), -ENODEV };
	char buf[BUFFER_SIZE] = {};

	talk(NETLINK_RDMA, rdma_request(buf, RDMA_NLDEV_CMD_GET, NLM_F_DUMP), match_name, &search);
	return search.index;
}

int topo_rdma_add(const char *name, const char *type, const char *netdev)
{
	char buf[BUFFER_SIZE] = {};
	struct nlmsghdr *msg = rdma_request(buf, RDMA_NLDEV_CMD_NEWLINK, NLM_F_ACK);
	int ret = -ENAMETOOLONG;

	changes_machine("add a device");
	if (mnl_attr_put_strz_check(msg, sizeof(buf), RDMA_NLDEV_ATTR_DEV_NAME, name) &&
	    mnl_attr_put_strz_check(msg, sizeof(buf), RDMA_NLDEV_ATTR_LINK_TYPE, type) &&
	    mnl_attr_put_strz_check(msg, sizeof(buf), RDMA_NLDEV_ATTR_NDEV_NAME, netdev))
		ret = talk(NETLINK_RDMA, msg, NULL, NULL);
	if (ret)
		errx(1, "cannot add %s device %s on %s: %s", type, name, netdev, strerror(-ret));
	return topo_rdma_index(name);
}

int topo_rdma_try_del(const char *name)
{
	char buf[BUFFER_SIZE] = {};
	struct nlmsghdr *msg = rdma_request(buf, RDMA_NLDEV_CMD_DELLINK, NLM_F_ACK);
	int index;

	changes_machine("remove a device");
	index = topo_rdma_index(name);
	if (index < 0)
		return index;
	mnl_attr_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, index);
	return talk(NETLINK_RDMA, msg, NULL, NULL);
}

void topo_rdma_del(const char *name)
{
	int ret = topo_rdma_try_del(name);

	if (ret)
		errx(1, "cannot delete %s: %s", name, strerror(-ret));
}

int topo_netdev_try_del(const char *name)
{
	char buf[BUFFER_SIZE] = {};
	struct nlmsghdr *msg = request(buf, RTM_DELLINK, NLM_F_ACK);

	changes_machine("remove a netdev");
	mnl_nlmsg_put_extra_header(msg, sizeof(struct ifinfomsg));
	if (!mnl_attr_put_strz_check(msg, sizeof(buf), IFLA_IFNAME, name))
		return -ENAMETOOLONG;
	return talk(NETLINK_ROUTE, msg, NULL, NULL);
}
