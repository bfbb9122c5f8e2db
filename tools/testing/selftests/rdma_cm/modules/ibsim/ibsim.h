/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A simulated InfiniBand subnet, for tests only.
 *
 *   ibsim0 port 1, 2 --+
 *                      +-- fabric.c -- sa*.c (the subnet administrator, LID 1)
 *   ibsim1 port 1, 2 --+      |
 *                          trunk.c -- a second guest's fabric.c, if asked for
 *
 * Data is copied to its receiver inside post_send. Only completion and event
 * handlers, retries, delayed SA answers and the trunk run later, on ibsim_wq.
 */
#ifndef IBSIM_H
#define IBSIM_H

#include <linux/debugfs.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>
#include <rdma/opa_addr.h>

#define IBSIM_MAX_DEVICES	4
#define IBSIM_MAX_PORTS		4
#define IBSIM_GIDS		2
#define IBSIM_PKEYS		5
#define IBSIM_MAX_SGE		2
#define IBSIM_MAX_WR		16384
#define IBSIM_MAX_CQE		65536
#define IBSIM_MAX_MR_PAGES	256
#define IBSIM_MTU		IB_MTU_2048
#define IBSIM_SA_LID		1
#define IBSIM_SL_MASK		0xf

/* Protects every changing field of the fabric: ports, verbs objects and the SA. */
extern spinlock_t ibsim_lock;
extern struct workqueue_struct *ibsim_wq;
extern bool ibsim_opa;

/* A port outlives its ib_device, as a switch port outlives the adapter. */
struct ibsim_port {
	struct ibsim_node *node;
	u32 num;
	u32 lid;
	union ib_gid gids[IBSIM_GIDS];
	u16 pkeys[IBSIM_PKEYS];
	bool up;
	bool blackhole;
	struct list_head datagram_qps, connected_qps;	/* from RTR on */
};

struct ibsim_node {
	char name[8];
	u64 guid;
	struct device *parent;
	struct ibsim_dev *dev;		/* NULL while unplugged */
	bool remote;			/* in the other guest; taken to be up */
	unsigned int nr_ports;
	struct ibsim_port ports[IBSIM_MAX_PORTS];
};

struct ibsim_dev {
	struct ib_device ibdev;
	struct ibsim_node *node;
};

struct ibsim_ah {
	struct ib_ah ibah;
	struct rdma_ah_attr attr;
};

struct ibsim_cq {
	struct ib_cq ibcq;
	struct work_struct notify;
	bool armed;
	u32 size, head, count;
	struct ib_wc *ring;
};

struct ibsim_wqe {
	u64 wr_id;
	struct ib_sge sge[IBSIM_MAX_SGE];
	u32 num_sge, len;
	/* The rest is for sends. */
	u64 remote_addr;
	u32 key;
	int access;		/* that a region is to have, or that RDMA needs */
	enum ib_wr_opcode opcode;
	enum ib_wc_opcode wc_opcode;
	bool signalled;
};

struct ibsim_queue {
	u32 size, head, count;
	struct ibsim_wqe *ring;
};

struct ibsim_srq {
	struct ib_srq ibsrq;
	struct ibsim_queue recvs;
};

struct ibsim_qp {
	struct ib_qp ibqp;
	struct ib_qp_attr attr;
	bool signal_all;
	struct list_head on_port;
	struct list_head groups;
	struct ibsim_queue recvs;
	/* The rest is for RC and UC. */
	struct ibsim_queue sends;
	struct delayed_work retry;
	u8 timeouts, refusals;	/* of the first of the sends */
	bool has_heard;
	unsigned long events;	/* a bit for each ib_event_type that is still to be raised */
	struct work_struct raise;
};

struct ibsim_packet {
	u32 slid, dlid;
	u16 pkey;
	u32 src_qp, dest_qp, qkey;
	u8 sl;
	bool has_grh;
	struct ib_grh grh;
	const struct ib_sge *sge;
	int num_sge;
	u32 len;
};

#define to_ibsim_node(d)	(container_of(d, struct ibsim_dev, ibdev)->node)
#define to_ibsim_ah(a)		container_of(a, struct ibsim_ah, ibah)
#define to_ibsim_cq(c)		container_of(c, struct ibsim_cq, ibcq)
#define to_ibsim_srq(s)		container_of(s, struct ibsim_srq, ibsrq)
#define to_ibsim_qp(q)		container_of(q, struct ibsim_qp, ibqp)

static inline struct ibsim_port *ibsim_port(struct ib_device *ibdev, u32 num)
{
	return &to_ibsim_node(ibdev)->ports[num - 1];
}

static inline bool ibsim_is_datagram(const struct ib_qp *qp)
{
	return qp->qp_type == IB_QPT_UD || qp->qp_type == IB_QPT_GSI;
}

/* With no DMA device, ib_core puts kernel addresses into scatter lists. */
static inline void *ibsim_sge_data(const struct ib_sge *sge)
{
	return (void *)(uintptr_t)sge->addr;
}

/* main.c: walks the ports of both guests, from NULL to NULL. */
struct ibsim_port *ibsim_next_port(struct ibsim_port *prev);

/* device.c */
int ibsim_plug(struct ibsim_node *node);
void ibsim_unplug(struct ibsim_node *node);

/* cq.c */
extern const struct ib_device_ops ibsim_cq_ops;
void ibsim_complete(struct ib_cq *ibcq, const struct ib_wc *wc);
void ibsim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *qp);

/* qp.c */
extern const struct ib_device_ops ibsim_qp_ops;
bool ibsim_qp_attached(const struct ibsim_qp *qp, const union ib_gid *mgid);
void ibsim_qp_event(struct ibsim_qp *qp, enum ib_event_type type);
void ibsim_qp_fail(struct ibsim_qp *qp);

/* mr.c */
extern const struct ib_device_ops ibsim_mr_ops;
bool ibsim_mr_update(struct ib_pd *pd, const struct ibsim_wqe *wqe);
bool ibsim_mr_copy(struct ib_pd *pd, const struct ibsim_wqe *wqe);

/* queue.c */
extern const struct ib_device_ops ibsim_queue_ops;
int ibsim_queue_init(struct ibsim_queue *queue, u32 size);
int ibsim_push(struct ibsim_queue *queue, struct ibsim_wqe *wqe, const struct ib_sge *sge);
const struct ibsim_wqe *ibsim_pop(struct ibsim_queue *queue);
void ibsim_flush(struct ibsim_qp *qp);

/* post.c */
extern const struct ib_device_ops ibsim_post_ops;
bool ibsim_scatter(const struct ibsim_wqe *recv, u32 offset, const struct ib_sge *sge, int num_sge);
void ibsim_qp_receive(struct ibsim_qp *qp, const struct ibsim_packet *pkt, u16 pkey_index);

/* connected.c */
int ibsim_connected_send(struct ibsim_qp *qp, const struct ib_send_wr *wr, bool signalled);
void ibsim_connected_retry(struct work_struct *work);

/* fabric.c */
struct ibsim_port *ibsim_port_by_gid(const union ib_gid *gid);
bool ibsim_lid_is_remote(u32 lid);
int ibsim_pkey_index(const struct ibsim_port *port, u16 pkey);
bool ibsim_pkeys_match(u16 a, u16 b);
struct ibsim_qp *ibsim_destination(const struct ibsim_qp *qp);
void ibsim_send(struct ibsim_qp *qp, const struct ib_ud_wr *wr);
void ibsim_forward(const struct ibsim_packet *pkt);

/* trunk.c */
int ibsim_trunk_init(const char *netdev);
void ibsim_trunk_exit(void);
void ibsim_trunk_send(const struct ibsim_packet *pkt);

/* tap.c */
void ibsim_tap_init(struct dentry *root);
void ibsim_tap_catch(const struct ibsim_packet *pkt);
int ibsim_tap_fail_send(struct ib_wc *wc);
int ibsim_tap_create_ah(void);
void ibsim_tap_destroy_ah(void);

/* sa.c */
void ibsim_sa_init(struct dentry *dir);
void ibsim_sa_exit(void);
void ibsim_sa_receive(struct ibsim_port *from, const struct ibsim_packet *pkt);

/* sa_mcast.c */
bool ibsim_mcast_receives(const struct ibsim_port *port, const union ib_gid *mgid);
void ibsim_mcast_forget(const struct ibsim_port *port);

#endif
