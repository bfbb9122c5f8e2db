// SPDX-License-Identifier: GPL-2.0
/* Asks ib_core for its devices. /sys may be missing, or belong to another namespace. */
#include <string.h>
#include <rdma/rdma_netlink.h>

#include "rdmacm.h"

struct device_search {
	const char *name;
	bool found;
};

static int on_device(const struct nlmsghdr *nlh, void *data)
{
	struct device_search *search = data;
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, 0)
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_NAME &&
		    !strcmp(mnl_attr_get_str(attr), search->name))
			search->found = true;
	return MNL_CB_OK;
}

bool device_exists(const char *name)
{
	struct nlmsghdr request = {
		.nlmsg_len = sizeof(request),
		.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET),
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP,
	};
	struct mnl_socket *sock = netlink_open(NETLINK_RDMA);
	struct device_search search = { name };
	int error = netlink_call(sock, &request, on_device, &search);

	if (error)
		errx(EXIT_SYSTEM, "cannot list the RDMA devices: %s", strerror(-error));
	mnl_socket_close(sock);
	return search.found;
}
