// SPDX-License-Identifier: GPL-2.0
/* Talks to the generic netlink family, and finds out why it is missing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/genetlink.h>

#include "rdmacm.h"

/* Holds a part of a dump, and the longest reply: RDMA_CM_KILL_MAX ids. */
#define READ_SIZE	65536
#define REQUEST_WORDS	32

static struct mnl_socket *sock;
static uint16_t family;
static struct refusal last_refusal;

struct receiver {
	record_handler *handler;
	void *data;
};

static int on_message(const struct nlmsghdr *nlh, void *data)
{
	struct receiver *to = data;
	struct record rec;

	record_parse_message(&rec, nlh);
	if (to->handler)
		to->handler(&rec, to->data);
	return MNL_CB_OK;
}

static int read_refusal(const struct nlattr *attr, void *data)
{
	int type = mnl_attr_get_type(attr);

	if (type == NLMSGERR_ATTR_MSG && !mnl_attr_validate(attr, MNL_TYPE_NUL_STRING))
		snprintf(last_refusal.text, sizeof(last_refusal.text), "%s",
			 mnl_attr_get_str(attr));
	if (type == NLMSGERR_ATTR_OFFS && !mnl_attr_validate(attr, MNL_TYPE_U32))
		last_refusal.offset = mnl_attr_get_u32(attr);
	return MNL_CB_OK;
}

/* An acknowledgment and the end of a dump both begin with an error code. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	const int *error = mnl_nlmsg_get_payload(nlh);

	if (mnl_nlmsg_get_payload_len(nlh) < sizeof(*error) || !*error)
		return MNL_CB_STOP;
	if (nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		mnl_attr_parse(nlh, nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) :
								     sizeof(*error),
			       read_refusal, NULL);
	errno = -*error;
	return MNL_CB_ERROR;
}

struct mnl_socket *netlink_open(int bus)
{
	struct mnl_socket *opened = mnl_socket_open(bus);
	int on = 1;

	/* An error comes with the kernel's explanation, and without a copy of the request. */
	if (!opened || mnl_socket_bind(opened, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(opened, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(opened, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(EXIT_SYSTEM, "cannot open a netlink socket");
	return opened;
}

/* Only the privileged may use the @forced option, which passes the system's limit. */
void netlink_set_buffer(struct mnl_socket *of, int forced, int plain, int size)
{
	int fd = mnl_socket_get_fd(of);

	if (setsockopt(fd, SOL_SOCKET, forced, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, plain, &size, sizeof(size));
}

/* Reads one datagram. Returns an MNL_CB_* value. @callback must not use netlink itself. */
int netlink_receive(struct mnl_socket *from, mnl_cb_t callback, void *data)
{
	static mnl_cb_t control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	static uint64_t buf[READ_SIZE / sizeof(uint64_t)];
	ssize_t len = mnl_socket_recvfrom(from, buf, sizeof(buf));

	if (len < 0)
		return MNL_CB_ERROR;
	return mnl_cb_run2(buf, len, 0, 0, callback, data, control, ARRAY_SIZE(control));
}

/* Sends @nlh and passes the replies to @callback. Returns 0 or a negative errno. */
int netlink_call(struct mnl_socket *to, const struct nlmsghdr *nlh, mnl_cb_t callback, void *data)
{
	int ret;

	last_refusal = (struct refusal){};
	if (mnl_socket_sendto(to, nlh, nlh->nlmsg_len) < 0)
		return -errno;
	do
		ret = netlink_receive(to, callback, data);
	while (ret == MNL_CB_OK);
	return ret == MNL_CB_ERROR ? -errno : 0;
}

static struct nlmsghdr *start_message(void *buf, uint16_t type, uint8_t cmd)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buf);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	genl->cmd = cmd;
	genl->version = RDMA_CM_GENL_VERSION;
	return nlh;
}

struct group_search {
	const char *name;
	uint32_t id;
};

static void read_group(const struct nlattr *group, struct group_search *search)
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
	if (search->name && !strcmp(name, search->name))
		search->id = id;
}

static int on_family(const struct nlmsghdr *nlh, void *search)
{
	const struct nlattr *attr, *group;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family = mnl_attr_get_u16(attr);
		if (mnl_attr_get_type(attr) != CTRL_ATTR_MCAST_GROUPS)
			continue;
		mnl_attr_for_each_nested(group, attr)
			read_group(group, search);
	}
	return MNL_CB_OK;
}

/*
 * Returns the family's number, which changes with each load of the module, or 0 if it is
 * not there. With a @group_name, *@group becomes that multicast group's number, or 0.
 */
uint16_t family_find(const char *group_name, uint32_t *group)
{
	uint32_t buf[REQUEST_WORDS] = {};
	struct nlmsghdr *nlh = start_message(buf, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	struct group_search search = { group_name };
	int error;

	if (!sock)
		sock = netlink_open(NETLINK_GENERIC);
	mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, RDMA_CM_GENL_NAME);
	error = netlink_call(sock, nlh, on_family, &search);
	if (error && error != -ENOENT)
		errx(EXIT_SYSTEM, "cannot look up the netlink family: %s", strerror(-error));
	if (group_name)
		*group = search.id;
	return error ? 0 : family;
}

/* Returns false, having said what is there instead, without rdma-cm-ng. */
bool family_open(void)
{
	if (family_find(NULL, NULL))
		return true;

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

/* Starts a request in @buf, for family_call(). */
struct nlmsghdr *family_message(void *buf, enum rdma_cm_genl_cmd cmd)
{
	return start_message(buf, family, cmd);
}

/* Returns 0 or a negative errno. @handler and @refusal may be NULL. */
int family_call(struct nlmsghdr *nlh, record_handler *handler, void *data, struct refusal *refusal)
{
	struct receiver to = { handler, data };
	int error;

	if (nlh->nlmsg_len > READ_SIZE)
		netlink_set_buffer(sock, SO_SNDBUFFORCE, SO_SNDBUF, nlh->nlmsg_len);
	error = netlink_call(sock, nlh, on_message, &to);
	if (refusal)
		*refusal = last_refusal;
	return error;
}

/* Returns 0 or a negative errno. */
int family_dump(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data)
{
	uint32_t buf[REQUEST_WORDS] = {};
	struct nlmsghdr *nlh = family_message(buf, cmd);

	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	return family_call(nlh, handler, data, NULL);
}

/* Exits if the last request ended with @error. */
void family_check(int error)
{
	if (error == -ENOENT)
		errx(EXIT_NOT_LOADED, "rdma-cm-ng has just been unloaded");
	if (error == -EOPNOTSUPP)
		errx(EXIT_SYSTEM, TOO_OLD);
	if (error)
		errx(EXIT_SYSTEM, "netlink request failed: %s",
		     *last_refusal.text ? last_refusal.text : strerror(-error));
}

/* Makes a request that has no attributes, or exits. All but STATS_GET are dumps. */
void family_request(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data)
{
	uint32_t buf[REQUEST_WORDS] = {};

	if (cmd == RDMA_CM_CMD_STATS_GET)
		family_check(family_call(family_message(buf, cmd), handler, data, NULL));
	else
		family_check(family_dump(cmd, handler, data));
}
