/* SPDX-License-Identifier: GPL-2.0-only */
/* The IB CM's messages: what the protocol needs to know of one, and writing the short ones. */
#ifndef ICM_PROTO_WIRE_H
#define ICM_PROTO_WIRE_H

#include <rdma/ib_cm.h>
#include <rdma/ibta_vol1_c12.h>

#define ICM_CLASS_VERSION	2
#define ICM_FIRST_ATTR_ID	0x10

/* In the order of their attribute ids. */
enum icm_type {
	ICM_REQ,	/* connection request */
	ICM_MRA,	/* message receipt acknowledgment: the answer will take a while */
	ICM_REJ,	/* reject */
	ICM_REP,	/* reply, which accepts a REQ */
	ICM_RTU,	/* ready to use, which confirms a REP */
	ICM_DREQ,	/* disconnection request */
	ICM_DREP,	/* its reply */
	ICM_SIDR_REQ,	/* asks for the QP number of a datagram service */
	ICM_SIDR_REP,	/* its reply */
	ICM_LAP,	/* load an alternate path */
	ICM_APR,	/* its reply */
	ICM_TYPES
};

/* The message that a REJ or an MRA is about. */
enum icm_subject { ICM_ABOUT_REQ, ICM_ABOUT_REP, ICM_ABOUT_OTHER };

/* A REQ's transport type. XRC is the one extended type. */
#define ICM_TRANSPORT_RC	0
#define ICM_TRANSPORT_UC	1
#define ICM_TRANSPORT_EXTENDED	3
#define ICM_EXTENDED_XRC	1

union icm_mad {
	struct {
		struct ib_mad_hdr hdr;
		/* REQs and SIDR messages have only the first of these. */
		__be32 sender_id;
		__be32 receiver_id;
	};
	struct cm_req_msg req;
	struct cm_mra_msg mra;
	struct cm_rej_msg rej;
	struct cm_rep_msg rep;
	struct cm_rtu_msg rtu;
	struct cm_dreq_msg dreq;
	struct cm_drep_msg drep;
	struct cm_sidr_req_msg sidr_req;
	struct cm_sidr_rep_msg sidr_rep;
	struct cm_lap_msg lap;
	struct cm_apr_msg apr;
};

/* A checked message. A field is 0 in the types that its comment does not name. */
struct icm_msg {
	enum icm_type type;
	__be64 tid;
	__be32 sender_id;
	__be32 receiver_id;	/* all but requests */
	u64 guid;		/* REQ, REP, and a REJ for a timeout: the sender's adapter */
	u64 service_id;		/* requests */
	u32 digest;		/* requests: the same in every repeat */
	u32 qpn;		/* REQ, REP: the sender's. DREQ: the receiver's */
	u32 xrc_qpn;		/* REP: replaces @qpn on XRC */
	u16 reason;		/* REJ */
	u8 subject;		/* REJ, MRA */
	u8 service_time;	/* MRA */
	u8 ack_delay;		/* REP */
	u8 ack_timeout;		/* REQ */
	u8 sender_time;		/* REQ: how long its sender may take to answer us */
	u8 receiver_time;	/* REQ: how long we may take */
	u8 retries;		/* REQ */
	bool xrc;		/* REQ */
};

static inline enum icm_type icm_mad_type(const union icm_mad *mad)
{
	return be16_to_cpu(mad->hdr.attr_id) - ICM_FIRST_ATTR_ID;
}

static inline bool icm_is_request(enum icm_type type)
{
	return type == ICM_REQ || type == ICM_SIDR_REQ;
}

int icm_parse(const union icm_mad *mad, struct icm_msg *msg);
void icm_write_blank(union icm_mad *mad, enum icm_type type);
void icm_write_rej(union icm_mad *mad, u16 reason, const void *info, u8 info_len);
void icm_write_sidr_status(union icm_mad *mad, enum ib_cm_sidr_status status);

#endif /* ICM_PROTO_WIRE_H */
