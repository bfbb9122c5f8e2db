/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the core asks of a backend, and what a backend may ask of the core.
 * There are two tables because RoCE shares InfiniBand's handshake and not its
 * addressing.
 */
#ifndef CMA_BACKEND_H
#define CMA_BACKEND_H

#include <rdma/ib_cm.h>

#include "device.h"

struct cma_group;
struct cma_peer;
struct cma_request;

/* What the host's own sockets leave of a port number; best first. */
enum cma_room {
	CMA_ROOM_FREE,
	CMA_ROOM_DOUBTFUL,
	CMA_ROOM_TAKEN,
};

/**
 * struct cma_conn_ops - a connection protocol
 * @name: shown by the rdmacm tool
 * @datagram: the table to use instead for UD ids, if any
 * @disconnected: the state input that a DISCONNECTED event is
 * @has_uc: the protocol can connect UC QPs
 * @can_abort_accept: an accept that the peer does not confirm can be called off
 * @room: optional, for a protocol that shares port numbers with the host's sockets;
 *	whether @id, which may have no device yet, could use the local port @port
 * @listen: start taking requests for @id on @device; returns the lower id; for a
 *	wildcard, under the topology lock instead of the id's
 * @connect: send a request, and set id->lower
 * @accept: answer a request, or with NULL parameters a response
 * @reject: refuse a request or a response
 * @disconnect: start to close; called without locks
 * @abort: a wait ran out, so drop the connection; true asks the core to release
 *	the lower id at once
 * @release: destroy a lower id, waiting for its callbacks; called without locks
 * @notify: optional; pass on a QP event, in any context
 * @qp_attr: the attributes for a QP transition, in any context; @lower may be NULL
 * @reject_msg: a reject status in words, in any context
 * @consumer_reject: the status of a reject that carries the client's data
 * @abandoned: optional; whether the peer of a child has left without an event; under
 *	a spinlock of ucma's
 * @probe: optional; whether @peer answered since the last call, which asks again;
 *	under no id's lock
 * @probe_stop: optional; free what @probe holds; likewise
 *
 * Unless noted, the caller holds the id's lock and may sleep.
 */
struct cma_conn_ops {
	const char *name;
	const struct cma_conn_ops *datagram;
	enum cma_input disconnected;
	bool has_uc;
	bool can_abort_accept;

	enum cma_room (*room)(struct cma_id *id, u16 port);
	void *(*listen)(struct cma_id *id, struct ib_device *device);
	int (*connect)(struct cma_id *id, const struct rdma_conn_param *param);
	int (*accept)(struct cma_id *id, const struct rdma_conn_param *param);
	int (*reject)(struct cma_id *id, const void *data, u8 len, u8 reason);
	int (*disconnect)(struct cma_id *id);
	bool (*abort)(struct cma_id *id);
	void (*release)(void *lower);
	int (*notify)(void *lower, enum ib_event_type event);
	int (*qp_attr)(struct cma_id *id, void *lower, struct ib_qp_attr *attr, int *mask);
	const char *(*reject_msg)(int status);
	int consumer_reject;
	bool (*abandoned)(struct cma_id *id);
	bool (*probe)(struct cma_peer *peer);
	void (*probe_stop)(struct cma_peer *peer);
};

static inline bool cma_conn_suits(const struct cma_conn_ops *conn, const struct cma_id *id)
{
	return id->pub.qp_type != IB_QPT_UC || conn->has_uc;
}

/**
 * struct cma_link_ops - a way to address a peer
 * @name: shown by the rdmacm tool
 * @needs_netdev: the link has no addresses but those of a netdev
 * @match_ip: if @port can send from @ip on @ndev, set addr->sgid_attr; under RCU
 * @match_gid: optional; if @port has @gid in addr->net, describe it in @addr; under RCU
 * @request_netdev: the netdev that a request came by, held, or NULL; for protocols
 *	that do not say; under no id's lock
 * @resolve_route: returns 0 with the route set, or -EINPROGRESS
 * @route_result: for links that return -EINPROGRESS: the same again, or the outcome;
 *	they raise CMA_W_PROGRESS when it is worth asking
 * @cancel_route: likewise; abandon the query
 * @adopt_path: optional; fit a path that the client supplies to this link
 * @copied_route: optional; the id has taken the path of another, with a new port
 * @read_gids: both ends, as rdma_read_gids() reports them, in any context
 * @pkey: the id's partition key, in any context
 * @join: optional; join, and call cma_group_report() now or later; without locks
 * @leave: undo @join; no report follows; without locks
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
	struct net_device *(*request_netdev)(const struct cma_request *req);
	int (*resolve_route)(struct cma_id *id, unsigned long timeout_ms);
	int (*route_result)(struct cma_id *id);
	void (*cancel_route)(struct cma_id *id);
	int (*adopt_path)(struct cma_id *id, struct sa_path_rec *path);
	void (*copied_route)(struct cma_id *id);
	void (*read_gids)(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid);
	u16 (*pkey)(struct cma_id *id);
	int (*join)(struct cma_group *group);
	void (*leave)(struct cma_group *group);
};

/* An incoming request, as a connection backend hands it to the core. */
struct cma_request {
	struct cma_port *port;
	struct net_device *ndev;	/* the one that it came by, if any */
	struct net *net;		/* set by the core */
	void *lower;
	struct cma_id *listener;	/* if the protocol knows it; else found by @sid */
	__be64 sid;
	enum ib_qp_type qp_type;

	union cma_addr local;		/* AF_UNSPEC if the request has no IP addresses */
	union cma_addr remote;
	union ib_gid gid;		/* the one that it was sent to */
	const struct ib_gid_attr *gid_attr;
	u16 pkey;
	const struct sa_path_rec *path;
	const struct sa_path_rec *alt_path;
	int header_err;			/* -EINVAL: suits nobody; else no IP listener */

	struct rdma_cm_event event;
	/* The start of the event's data that is for AF_IB listeners only. */
	u8 header_len;
	/* Points the lower id's callbacks at the child, before any event. */
	void (*adopt)(struct cma_id *child);
	/* Optional: the handler has taken the child, and may be slow to answer. */
	void (*taken)(struct cma_id *child);
};

/* A multicast membership. It records what its join did, and leave undoes that. */
struct cma_group {
	struct cma_id *id;
	struct list_head node;
	struct list_head ready_node;
	union cma_addr addr;
	void *context;
	u8 join_state;

	bool listed;			/* reports count */
	bool join_due;			/* @rec is to be reported */
	int error_due;			/* to be reported after it */
	struct ib_sa_mcmember_rec rec;
	enum ib_gid_type gid_type;

	struct ib_sa_multicast *sa;
	int igmp_ifindex;
};

/* Probes in one keepalive time. A loss is reported up to four intervals late. */
#define CMA_PROBES	16

/* The far end of all the connections that one keepalive probe answers for. */
struct cma_peer {
	struct net *net;
	struct cma_port *port;
	const struct cma_conn_ops *conn;
	const struct ib_gid_attr *sgid_attr;
	int ifindex;
	union cma_addr src;
	union cma_addr dst;
	struct sa_path_rec path;
	unsigned long interval;		/* between probes, jiffies */

	/* For the backend */
	void *probes[CMA_PROBES];
	unsigned int next_probe;
	unsigned long probe_time;
	bool answered;
};

/* backends/select.c */
void cma_select_backends(struct cma_port *port);
int cma_port_set_gid_type(struct cma_port *port, enum ib_gid_type type);
bool cma_node_type_is_valid(u8 type);
bool cma_port_has_node_type(const struct cma_port *port, u8 type);

/* backends/ib_path.c */
int cma_sa_init(void);
void cma_sa_exit(void);

/* request.c */
int cma_request(struct cma_request *req);
struct cma_id *cma_request_origin(const struct cma_request *req, struct net *net,
				  bool same_addresses);

/* connect.c */
bool cma_conn_expects(struct cma_id *id, enum cma_input input);
void cma_conn_report(struct cma_id *id, struct rdma_cm_event *event, enum rdma_cm_reason reason);
void cma_conn_established(struct cma_id *id);

/* qp.c */
int cma_qp_advance(struct cma_id *id, enum ib_qp_state last, const struct rdma_conn_param *param);
int cma_qp_error(struct cma_id *id);
int cma_qkey_default(struct cma_id *id);
int cma_qkey_set(struct cma_id *id, u32 qkey);

/* path.c */
int cma_path_store(struct cma_id *id, const struct sa_path_rec *path,
		   const struct sa_path_rec *alt);
int cma_path_store_directed(struct cma_id *id, const struct sa_path_rec *inbound,
			    const struct sa_path_rec *outbound);

/* multicast.c */
void cma_group_report(struct cma_group *group, int status, const struct ib_sa_mcmember_rec *rec);

#endif /* CMA_BACKEND_H */
