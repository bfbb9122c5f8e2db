/* SPDX-License-Identifier: GPL-2.0-only */
/* The backends, and what they share among themselves. */
#ifndef CMA_BACKENDS_H
#define CMA_BACKENDS_H

#include <rdma/ib_cache.h>
#include <rdma/iw_cm.h>

#include "../core.h"

extern const struct cma_conn_ops cma_ib_conn;
extern const struct cma_conn_ops cma_sidr_conn;
extern const struct cma_conn_ops cma_iw_conn;

extern const struct cma_link_ops cma_ib_link;
extern const struct cma_link_ops cma_roce_link;
extern const struct cma_link_ops cma_ip_link;

extern struct ib_sa_client cma_sa_client;

/* ib_cm sends each message this many times more; the field has four bits. */
#define CMA_IB_RETRIES		15

/* ib_conn.c */
int cma_ib_callback(struct ib_cm_id *lower, const struct ib_cm_event *event);
int cma_ib_request_data(struct cma_id *id, const struct rdma_conn_param *param, u8 *data,
			size_t room);
int cma_ib_check_data(struct cma_id *id, size_t len, size_t room);
int cma_ib_sent(struct cma_id *id, struct ib_cm_id *lower, int err);
int cma_ib_disconnect(struct cma_id *id);
bool cma_ib_abort(struct cma_id *id);
void cma_ib_release(void *lower);
int cma_ib_notify(void *lower, enum ib_event_type event);
int cma_ib_qp_attr(struct cma_id *id, void *lower, struct ib_qp_attr *attr, int *mask);

/* ib_listen.c */
void *cma_ib_listen(struct cma_id *id, struct ib_device *device);

/* ib_sidr.c */
void cma_sidr_event(struct cma_id *id, const struct ib_cm_event *event);

/* ib_probe.c */
bool cma_ib_probe(struct cma_peer *peer);
void cma_ib_probe_stop(struct cma_peer *peer);

/* ib_path.c */
int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms);
int cma_ib_route_result(struct cma_id *id);
void cma_ib_cancel_route(struct cma_id *id);

/* iw_listen.c */
void *cma_iw_listen(struct cma_id *id, struct ib_device *device);

/* iw_conn.c */
int cma_iw_callback(struct iw_cm_id *lower, struct iw_cm_event *event);
void cma_iw_set_options(struct iw_cm_id *lower, struct cma_id *id);
void cma_iw_read_param(struct rdma_conn_param *param, const struct iw_cm_event *event);

/* iw_peer.c */
bool cma_iw_probe(struct cma_peer *peer);
bool cma_iw_socket_is_open(struct cma_id *id);

/* iw_tcp.c */
int cma_tcp_state(struct cma_id *id, const union cma_addr *local, const union cma_addr *remote);
enum cma_room cma_tcp_port_room(struct net *net, u16 port);

/* link_ip.c */
void cma_link_addr_gids(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid);

#endif /* CMA_BACKENDS_H */
