// SPDX-License-Identifier: GPL-2.0
/*
 * Listens to one multicast group of the family, across reloads of the module. An unload
 * empties the group without a word to its members, so the socket also listens to the
 * generic netlink controller, which announces each family that comes or goes.
 */
#include <errno.h>
#include <string.h>
#include <linux/genetlink.h>

#include "rdmacm.h"

/* The controller's "notify" group has the controller's own number. */
#define CONTROLLER_GROUP	GENL_ID_CTRL

static struct mnl_socket *sock;
static const char *group_name;
static uint16_t family;		/* 0 while the module is not loaded */

struct delivery {
	record_handler *handler;
	void *data;
	bool family_came;
};

static void join_group(uint32_t group)
{
	if (!group)
		errx(EXIT_SYSTEM, TOO_OLD);
	if (mnl_socket_setsockopt(sock, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)))
		err(EXIT_SYSTEM, "cannot join a netlink group");
}

static void note_unload(void)
{
	warnx("rdma-cm-ng was unloaded; waiting until it is loaded again");
	family = 0;
}

/* Returns whether the module is another than at the last call. */
static bool join_family(void)
{
	uint32_t group;
	uint16_t found = family_find(group_name, &group);

	if (found == family)
		return false;
	if (!found) {
		note_unload();
		return false;
	}
	join_group(group);
	family = found;
	return true;
}

/* A @buffer_size of 0 keeps the system's default. */
void watch_start(const char *name, int buffer_size)
{
	sock = netlink_open(NETLINK_GENERIC);
	group_name = name;
	if (buffer_size)
		netlink_set_buffer(sock, SO_RCVBUFFORCE, SO_RCVBUF, buffer_size);
	if (!join_family())
		family_check(-ENOENT);
	join_group(CONTROLLER_GROUP);
	/* A reload between the two joins was announced to nobody. */
	join_family();
}

static void on_controller(const struct nlmsghdr *nlh, struct delivery *to)
{
	const struct genlmsghdr *genl = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		int type = mnl_attr_get_type(attr);

		if (genl->cmd == CTRL_CMD_DELFAMILY && type == CTRL_ATTR_FAMILY_ID &&
		    mnl_attr_get_u16(attr) == family)
			note_unload();
		if (genl->cmd == CTRL_CMD_NEWFAMILY && type == CTRL_ATTR_FAMILY_NAME &&
		    !strcmp(mnl_attr_get_str(attr), RDMA_CM_GENL_NAME))
			to->family_came = true;
	}
}

static int on_notification(const struct nlmsghdr *nlh, void *data)
{
	struct delivery *to = data;
	struct record rec;

	if (nlh->nlmsg_type == GENL_ID_CTRL) {
		on_controller(nlh, to);
	} else if (to->handler) {
		record_parse_message(&rec, nlh);
		to->handler(&rec, to->data);
	}
	return MNL_CB_OK;
}

/* Waits for one datagram, and gives its notifications to @handler, which may be NULL. */
enum watch_result watch_wait(record_handler *handler, void *data)
{
	static bool overrun;
	struct delivery to = { handler, data };
	bool lost = netlink_receive(sock, on_notification, &to) == MNL_CB_ERROR;

	if (lost && errno != ENOBUFS)
		err(EXIT_SYSTEM, "cannot read from netlink");

	/*
	 * After an overrun the kernel drops everything, the controller's news too, until the
	 * queue has been read to its end. Only then is a look-up sure to miss nothing.
	 */
	overrun |= lost;
	if (overrun && recv(mnl_socket_get_fd(sock), NULL, 0, MSG_PEEK | MSG_DONTWAIT) < 0) {
		overrun = false;
		to.family_came = true;
	}
	if (to.family_came && join_family()) {
		warnx("rdma-cm-ng is loaded again");
		return WATCH_RELOADED;
	}
	return lost ? WATCH_OVERRUN : WATCH_DELIVERED;
}
