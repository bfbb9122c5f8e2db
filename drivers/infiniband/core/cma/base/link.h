/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core asks of a link. */
#ifndef CMA_BASE_LINK_H
#define CMA_BASE_LINK_H

#include "base/id.h"

struct cma_group;
struct rdma_ucm_ib_service;

/* Where an incoming request arrived, and whom it is for. */
struct cma_arrival {
	struct cma_port *port;
	const struct ib_gid_attr *gid_attr;	/* if the packet names a GID */
	union ib_gid gid;
	u16 pkey;
	bool has_path;
	union cma_addr local;			/* AF_UNSPEC if it has no IP addresses */
};

/**
 * struct cma_link_ops - a way to address a peer
 * @name: shown by the rdmacm tool
 * @needs_netdev: the link has no addresses but those of a netdev
 * @match_ip: if @port can send from @ip on @ndev, set addr->sgid_attr; under RCU
 * @match_gid: optional; if @port has @gid in addr->net, describe it in @addr; under RCU
 * @match_self: describe in @addr some address by which @port can reach itself, of
 *	@family where that matters, and if @active only if it works now; under RCU
 * @reach_gid: for links that need no IP route to a GID: if @port leads to @dgid,
 *	describe our end in @addr; under RCU
 * @is_up: whether @port can carry the traffic of the netdev @ifindex; needs no id's lock
 * @lost_source: optional, for a link on which a connection dies with its local address:
 *	whether the id's has gone, even if it is back by now
 * @max_mtu: optional; the largest path MTU that @ndev takes, in any context
 * @follow: optional; the id's next hop has the new link address @lladdr, so mend its path
 * @request_netdev: the netdev that a request came by, held, or NULL; for protocols
 *	that do not say; under no id's lock
 * @resolve_route: returns 0 with the route set, or -EINPROGRESS having begun a lookup
 * @resolve_service: optional; begin the lookup of a service record
 * @adopt_path: optional; fit a path that the client supplies to this link
 * @copied_route: optional; the id has taken the path of another, with a new ps port
 * @read_gids: both ends, as rdma_read_gids() reports them, in any context
 * @pkey: the id's partition key, in any context
 * @ipoib_qkey: optional; the Q_Key of the id's IPoIB subnet, in any context
 * @join: optional; join, and call cma_group_report() now or later; without the id's lock
 * @leave: undo @join; no report follows; likewise
 *
 * Unless noted, the caller holds the id's lock and may sleep.
 */
struct cma_link_ops {
	const char *name;
	bool needs_netdev;

	bool (*match_ip)(struct cma_port *port, struct net_device *ndev,
			 const union cma_addr *ip, struct rdma_dev_addr *addr);
	bool (*match_gid)(struct cma_port *port, const union ib_gid *gid, u16 pkey,
			  struct rdma_dev_addr *addr);
	bool (*match_self)(struct cma_port *port, sa_family_t family, bool active,
			   struct rdma_dev_addr *addr);
	bool (*reach_gid)(struct cma_port *port, const union ib_gid *dgid, u16 pkey,
			  struct rdma_dev_addr *addr);
	bool (*is_up)(const struct cma_port *port, struct net *net, int ifindex);
	bool (*lost_source)(struct cma_id *id);
	enum ib_mtu (*max_mtu)(const struct net_device *ndev);
	void (*follow)(struct cma_id *id, const u8 *lladdr);
	struct net_device *(*request_netdev)(const struct cma_arrival *at);
	int (*resolve_route)(struct cma_id *id, unsigned long timeout_ms);
	int (*resolve_service)(struct cma_id *id, const struct rdma_ucm_ib_service *service);
	int (*adopt_path)(struct cma_id *id, struct sa_path_rec *path);
	void (*copied_route)(struct cma_id *id);
	void (*read_gids)(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid);
	u16 (*pkey)(struct cma_id *id);
	int (*ipoib_qkey)(struct cma_id *id, u32 *qkey);
	int (*join)(struct cma_group *group);
	void (*leave)(struct cma_group *group);
};

#endif /* CMA_BASE_LINK_H */
