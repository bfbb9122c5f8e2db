// SPDX-License-Identifier: GPL-2.0-only
/* The netlink command that ends connections. It marks them; each id's own work does the rest. */
#include "base/id.h"
#include "base/netns.h"
#include "rule/kill.h"

const struct nla_policy cma_kill_policy[RDMA_CM_A_IDS + 1] = {
	[RDMA_CM_A_IDS] = { .type = NLA_BINARY },
};

static struct cma_killer *cma_killer_of_current(void)
{
	struct cma_killer *killer = kzalloc(sizeof(*killer), GFP_KERNEL_ACCOUNT);

	if (!killer)
		return NULL;
	refcount_set(&killer->refs, 1);
	killer->who.pid = get_pid(task_tgid(current));
	killer->who.uid = current_euid();
	memcpy(killer->who.name, current->comm, TASK_COMM_LEN);
	return killer;
}

static bool cma_mark(struct cma_id *id, struct cma_killer *killer)
{
	struct cma_facts *facts = rcu_dereference(id->facts);

	if (!facts || READ_ONCE(id->shown_state) != RDMA_CM_S_ESTABLISHED ||
	    id->pub.qp_type == IB_QPT_UD || facts->killer)
		return false;
	refcount_inc(&killer->refs);
	WRITE_ONCE(facts->killer, killer);
	/* Pairs with the xchg() that takes the bit. */
	smp_mb__before_atomic();
	cma_post(id, CMA_W_KILL);
	return true;
}

/* Leaves in @cookies those that it has marked, and returns how many. The list ascends too. */
static u32 cma_mark_all(struct cma_net *cn, u64 *cookies, u32 count, struct cma_killer *killer)
{
	struct cma_entry *entry;
	u32 next = 0, marked = 0;

	rcu_read_lock();
	spin_lock(&cn->id_lock);
	list_for_each_entry(entry, &cn->ids, node) {
		while (next < count && cookies[next] < entry->cookie)
			next++;
		if (next == count)
			break;
		if (cookies[next] != entry->cookie)
			continue;
		next++;
		if (cma_mark(container_of(entry, struct cma_id, entry), killer))
			cookies[marked++] = entry->cookie;
	}
	spin_unlock(&cn->id_lock);
	rcu_read_unlock();
	return marked;
}

/* The attribute's payload, aligned, or an error. */
static u64 *cma_read_cookies(struct genl_info *info, u32 *count)
{
	const struct nlattr *attr = info->attrs[RDMA_CM_A_IDS];
	u64 *cookies;
	u32 i;

	*count = attr ? nla_len(attr) / sizeof(u64) : 0;
	if (!*count || *count > RDMA_CM_KILL_MAX || nla_len(attr) % sizeof(u64)) {
		NL_SET_ERR_MSG_ATTR(info->extack, attr, "give 1 to 4096 ids of 8 bytes each");
		return ERR_PTR(-EINVAL);
	}
	cookies = kmemdup(nla_data(attr), nla_len(attr), GFP_KERNEL_ACCOUNT);
	if (!cookies)
		return ERR_PTR(-ENOMEM);
	for (i = 0; i < *count; i++) {
		if (cookies[i] <= (i ? cookies[i - 1] : 0)) {
			NL_SET_ERR_MSG_ATTR(info->extack, attr, "the ids must ascend from above 0");
			kfree(cookies);
			return ERR_PTR(-EINVAL);
		}
	}
	return cookies;
}

/* All memory comes first, so a failure has killed nothing. */
int cma_kill_ids(struct genl_info *info, const struct genl_family *family)
{
	struct cma_killer *killer;
	struct sk_buff *reply;
	int err = -ENOMEM;
	u64 *cookies;
	void *header;
	u32 count;

	cookies = cma_read_cookies(info, &count);
	if (IS_ERR(cookies))
		return PTR_ERR(cookies);
	killer = cma_killer_of_current();
	reply = genlmsg_new(nla_total_size_64bit(count * sizeof(u64)), GFP_KERNEL_ACCOUNT);
	if (killer && reply) {
		header = genlmsg_put_reply(reply, info, family, 0, RDMA_CM_CMD_KILL);
		count = cma_mark_all(cma_net(genl_info_net(info)), cookies, count, killer);
		nla_put_64bit(reply, RDMA_CM_A_IDS, count * sizeof(u64), cookies, RDMA_CM_A_PAD);
		genlmsg_end(reply, header);
		err = genlmsg_reply(reply, info);
	} else {
		nlmsg_free(reply);
	}
	cma_killer_put(killer);
	kfree(cookies);
	return err;
}
