/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls between the files of the core, in the order of an id's life. */
#ifndef CMA_CORE_H
#define CMA_CORE_H

#include "backend.h"
#include "compat/service.h"
#include "diag.h"

/* portspace.c */
typedef bool (*cma_ps_match)(struct cma_id *id, const void *arg);

int cma_ps_claim(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
bool cma_ps_avoid_host(struct cma_id *id, const struct cma_conn_ops *conn);
int cma_ps_make_exclusive(struct cma_id *id);
void cma_ps_set_addr(struct cma_id *id, union cma_addr *field, const union cma_addr *addr);
void cma_ps_release(struct cma_id *id);
struct cma_id *cma_ps_find(struct net *net, u32 ps, u16 port, cma_ps_match match, const void *arg);
int cma_ps_init(void);
void cma_ps_exit(void);

/* bind.c */
int cma_bind(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
int cma_bind_source(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst,
		    struct cma_source *source);
int cma_bind_explicit(struct cma_id *id, const union cma_addr *src);
bool cma_bind_review(struct cma_id *id);

/* route.c */
struct cma_route {
	union cma_addr src;		/* may be zero; the lookup fills it in */
	union cma_addr dst;
	int oif;
	struct rdma_dev_addr link;	/* @net is an input */
	struct in6_addr next_hop;	/* set with -ENODATA */
};

int cma_route_lookup(struct cma_route *route);
int cma_route_netdev(struct net *net, const union cma_addr *src, const union cma_addr *dst,
		     int oif);
struct neighbour *cma_route_neighbour(struct net *net, const union cma_addr *src,
				      const union cma_addr *dst, int oif);
bool cma_netdev_has_addr(struct net_device *ndev, const union cma_addr *ip);
struct net_device *cma_netdev_with_addr(struct net *net, const union cma_addr *ip);
bool cma_netdev_addr(struct net_device *ndev, sa_family_t family, union cma_addr *ip);

/* neigh.c */
void cma_neigh_key(const struct neighbour *neigh, struct in6_addr *key);
void cma_neigh_wait(struct cma_id *id, int ifindex, const struct in6_addr *addr);
void cma_neigh_watch(struct cma_id *id, const union ib_gid *gid);
void cma_neigh_forget(struct cma_id *id);
int cma_neigh_init(void);
void cma_neigh_exit(void);

/* resolve.c */
void cma_resolve_progress(struct cma_id *id);
void cma_resolve_cancel(struct cma_id *id);

/* path.c */
void cma_path_progress(struct cma_id *id);
void cma_path_free(struct cma_id *id);

/* listen.c */
int cma_listen_serve(struct cma_id *id, struct cma_request *req,
		     int (*serve)(struct cma_id *id, struct cma_request *req));
void *cma_lower_id(struct rdma_cm_id *cm_id, const struct cma_conn_ops *conn);
void cma_listen_stop(struct cma_id *id);
void cma_listen_add_device(struct cma_device *dev);
void cma_listen_remove_device(struct cma_device *dev);

/* deadline.c */
void cma_deadline_set(struct cma_id *id, u32 timeout_ms);
u32 cma_deadline_left(const struct cma_id *id);
void cma_deadline_clear(struct cma_id *id);
bool cma_deadline_passed(struct cma_id *id);

/* timeout.c */
void cma_timeout_progress(struct cma_id *id);
void cma_peer_lost(struct cma_id *id, enum rdma_cm_reason reason);

/* keepalive.c */
static inline bool cma_keepalive_is_valid(u32 time_ms)
{
	return !time_ms ||
	       (time_ms >= RDMA_EXT_KEEPALIVE_MIN_MS && time_ms <= RDMA_EXT_WAIT_MAX_MS);
}

int cma_keepalive_join(struct cma_id *id, u32 time_ms);
void cma_keepalive_heard(struct cma_id *id);
void cma_keepalive_leave(struct cma_id *id);

/* multicast.c */
void cma_group_progress(struct cma_id *id);
void cma_group_leave(struct cma_id *id, const struct sockaddr *addr, void *context);
void cma_group_leave_all(struct cma_id *id);

/* configfs.c */
#if IS_ENABLED(CONFIG_INFINIBAND_ADDR_TRANS_CONFIGFS)
int cma_configfs_init(void);
void cma_configfs_exit(void);
#else
static inline int cma_configfs_init(void) { return 0; }
static inline void cma_configfs_exit(void) { }
#endif

#endif /* CMA_CORE_H */
