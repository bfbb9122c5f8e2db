// SPDX-License-Identifier: GPL-2.0
/* Multicast groups. A group exists for as long as it has a member. */
#include <linux/seq_file.h>

#include "sa.h"

#define MAX_GROUPS	1024
#define JOIN_STATE_MASK	0xf
#define RECEIVING	(BIT(FULLMEMBER_JOIN) | BIT(NONMEMBER_JOIN))
#define IPOIB_QKEY	0x0b1b

#define NEEDED_TO_JOIN	(IB_SA_MCMEMBER_REC_PORT_GID | IB_SA_MCMEMBER_REC_JOIN_STATE)
#define NEEDED_TO_CREATE \
	(IB_SA_MCMEMBER_REC_QKEY | IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_SL | \
	 IB_SA_MCMEMBER_REC_FLOW_LABEL | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS)

struct member_record {
	union ib_gid mgid, port_gid;
	__be32 qkey;
	__be16 mlid;
	u8 mtu, traffic_class;
	__be16 pkey;
	u8 rate, packet_life;
	__be32 sl_flow_label_hop_limit;
	u8 scope_join_state;
	u8 reserved[7];
};

static_assert(sizeof(struct member_record) == 56);

struct member {
	struct list_head entry;
	const struct ibsim_port *port;
	u8 join_state;
	struct member_record group;
};

static LIST_HEAD(members);

/* With no @port, finds any member of the group. */
static struct member *find_member(const struct ibsim_port *port, const union ib_gid *mgid)
{
	struct member *member;

	list_for_each_entry(member, &members, entry)
		if ((!port || member->port == port) &&
		    !memcmp(&member->group.mgid, mgid, sizeof(*mgid)))
			return member;
	return NULL;
}

static void free_member(struct member *member)
{
	list_del(&member->entry);
	kfree(member);
}

bool ibsim_mcast_receives(const struct ibsim_port *port, const union ib_gid *mgid)
{
	struct member *member = find_member(port, mgid);

	return member && member->join_state & RECEIVING;
}

void ibsim_mcast_forget(const struct ibsim_port *port)
{
	struct member *member, *next;

	lockdep_assert_held(&ibsim_lock);
	list_for_each_entry_safe(member, next, &members, entry)
		if (member->port == port)
			free_member(member);
}

static __be16 free_mlid(void)
{
	const u16 base = be16_to_cpu(IB_MULTICAST_LID_BASE);
	DECLARE_BITMAP(used, MAX_GROUPS) = {};
	struct member *member;
	unsigned int n;

	list_for_each_entry(member, &members, entry)
		__set_bit(be16_to_cpu(member->group.mlid) - base, used);
	n = find_first_zero_bit(used, MAX_GROUPS);
	return n < MAX_GROUPS ? cpu_to_be16(base + n) : 0;
}

/* RFC 4391: ff1x:401b:PKEY::ffff:ffff, which an administrator sets up beforehand. */
static bool is_ipoib_broadcast(const union ib_gid *mgid)
{
	return mgid->raw[2] == 0x40 && mgid->raw[3] == 0x1b &&
	       mgid->global.interface_id == cpu_to_be64(0xffffffff);
}

static u16 create_group(const struct sa_request *req, struct member_record *group)
{
	const struct member_record *want = (const void *)req->data;

	if (is_ipoib_broadcast(&want->mgid))
		*group = (struct member_record) {
			.mgid = want->mgid,
			.pkey = want->pkey,
			.qkey = cpu_to_be32(IPOIB_QKEY),
		};
	else if ((req->mask & NEEDED_TO_CREATE) == NEEDED_TO_CREATE)
		*group = *want;
	else
		return SA_TOO_FEW_COMPONENTS;

	group->mlid = free_mlid();
	if (!group->mlid)
		return SA_NO_RESOURCES;
	if (!memchr_inv(&group->mgid, 0, sizeof(group->mgid))) {
		group->mgid.global.subnet_prefix = cpu_to_be64(0xff12a01bULL << 32);
		group->mgid.global.interface_id = cpu_to_be64(be16_to_cpu(group->mlid));
	}
	group->mtu = SA_EXACTLY(IBSIM_MTU);
	group->rate = SA_EXACTLY(SA_RATE);
	group->packet_life = SA_EXACTLY(SA_PACKET_LIFE);
	return group->mgid.raw[0] == 0xff ? 0 : SA_REQ_INVALID;
}

static u16 join(const struct sa_request *req, struct member_record *group, u8 *state)
{
	const struct member_record *want = (const void *)req->data;
	struct member *member = find_member(NULL, &want->mgid);
	u16 status = 0;

	if (member)
		*group = member->group;
	else
		status = create_group(req, group);
	if (status)
		return status;
	if (req->mask & IB_SA_MCMEMBER_REC_QKEY && want->qkey != group->qkey)
		return SA_REQ_INVALID;
	if (ibsim_pkey_index(req->from, be16_to_cpu(group->pkey)) < 0)
		return SA_REQ_INVALID;

	member = find_member(req->from, &group->mgid);
	if (!member) {
		member = kzalloc(sizeof(*member), GFP_ATOMIC | __GFP_NOWARN);
		if (!member)
			return SA_NO_RESOURCES;
		member->port = req->from;
		member->group = *group;
		list_add_tail(&member->entry, &members);
	}
	member->join_state |= *state;
	*state = member->join_state;
	return 0;
}

static u16 leave(const struct sa_request *req, struct member_record *group, u8 state)
{
	const struct member_record *want = (const void *)req->data;
	struct member *member = find_member(req->from, &want->mgid);

	if (!member || !(member->join_state & state))
		return SA_REQ_INVALID;
	*group = member->group;
	member->join_state &= ~state;
	if (!member->join_state)
		free_member(member);
	return 0;
}

u16 ibsim_sa_mcast(const struct sa_request *req, struct sa_answer *answer)
{
	const struct member_record *want = (const void *)req->data;
	struct member_record *group = (void *)answer->data;
	u8 state = want->scope_join_state & JOIN_STATE_MASK;
	u16 status;

	if ((req->mask & NEEDED_TO_JOIN) != NEEDED_TO_JOIN)
		return SA_TOO_FEW_COMPONENTS;
	if (!state || ibsim_port_by_gid(&want->port_gid) != req->from)
		return SA_REQ_INVALID;
	if (req->method == IB_MGMT_METHOD_SET)
		status = join(req, group, &state);
	else if (req->method == IB_SA_METHOD_DELETE)
		status = leave(req, group, state);
	else
		status = IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	group->port_gid = want->port_gid;
	group->scope_join_state = group->mgid.raw[1] << 4 | state;
	return status;
}

static int members_show(struct seq_file *seq, void *unused)
{
	struct member *member;

	spin_lock_irq(&ibsim_lock);
	list_for_each_entry(member, &members, entry)
		seq_printf(seq, "%pI6c %s/%u state %#x qkey %#x\n", &member->group.mgid,
			   member->port->node->name, member->port->num, member->join_state,
			   be32_to_cpu(member->group.qkey));
	spin_unlock_irq(&ibsim_lock);
	return 0;
}

static int members_open(struct inode *inode, struct file *file)
{
	return single_open(file, members_show, NULL);
}

const struct file_operations ibsim_members_fops = {
	.owner = THIS_MODULE,
	.open = members_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};
