/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. All but icm_drop have the names and fields of stock's. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_cma

#if !defined(ICM_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define ICM_TRACE_H

#include <linux/tracepoint.h>

#include "port.h"
#include "proto/table.h"

void icm_trace_send(const struct ib_cm_id *id, const union icm_mad *mad,
		    const struct icm_msg *duplicate);
void icm_trace_out_of_turn(const struct ib_cm_id *id, enum icm_input input);
void icm_trace_no_listener(const struct icm_msg *request);

/* In the order of enum ib_cm_state, and as numbers, which is what tools can read. */
#define icm_show_state(state) __print_symbolic(state, \
	{ 0, "IDLE" }, { 1, "LISTEN" }, { 2, "REQ_SENT" }, { 3, "REQ_RCVD" }, \
	{ 4, "MRA_REQ_SENT" }, { 5, "MRA_REQ_RCVD" }, { 6, "REP_SENT" }, { 7, "REP_RCVD" }, \
	{ 8, "MRA_REP_SENT" }, { 9, "MRA_REP_RCVD" }, { 10, "ESTABLISHED" }, \
	{ 11, "DREQ_SENT" }, { 12, "DREQ_RCVD" }, { 13, "TIMEWAIT" }, \
	{ 14, "SIDR_REQ_SENT" }, { 15, "SIDR_REQ_RCVD" })

#define ICM_ID_ASSIGN do { \
	__entry->cm_id = id; \
	__entry->local_id = be32_to_cpu(id->local_id); \
	__entry->remote_id = be32_to_cpu(id->remote_id); \
	__entry->state = id->state; \
} while (0)

DECLARE_EVENT_CLASS(icm_on_id,
		    TP_PROTO(const struct ib_cm_id *id),
		    TP_ARGS(id),
		    TP_STRUCT__entry(__field(const void *, cm_id) __field(u32, local_id)
				     __field(u32, remote_id) __field(unsigned long, state)
				     __field(unsigned long, lap_state)),
		    TP_fast_assign(ICM_ID_ASSIGN; __entry->lap_state = id->lap_state;),
		    TP_printk("local_id=%u remote_id=%u state=%s lap_state=%lu", __entry->local_id,
			      __entry->remote_id, icm_show_state(__entry->state),
			      __entry->lap_state));

#define ICM_ID_EVENT(name) \
	DEFINE_EVENT(icm_on_id, icm_##name, TP_PROTO(const struct ib_cm_id *id), TP_ARGS(id))

ICM_ID_EVENT(send_req);
ICM_ID_EVENT(send_rep);
ICM_ID_EVENT(send_dup_req);
ICM_ID_EVENT(send_dup_rep);
ICM_ID_EVENT(send_rtu);
ICM_ID_EVENT(send_mra);
ICM_ID_EVENT(send_sidr_req);
ICM_ID_EVENT(send_sidr_rep);
ICM_ID_EVENT(send_dreq);
ICM_ID_EVENT(send_drep);
ICM_ID_EVENT(dreq_skipped);
ICM_ID_EVENT(send_cm_rtu_err);
ICM_ID_EVENT(establish_err);
ICM_ID_EVENT(no_listener_err);
ICM_ID_EVENT(send_drep_err);
ICM_ID_EVENT(dreq_unknown_err);
ICM_ID_EVENT(send_unknown_rej_err);
ICM_ID_EVENT(rej_unknown_err);
ICM_ID_EVENT(send_mra_unknown_err);
ICM_ID_EVENT(prepare_mra_unknown_err);
ICM_ID_EVENT(mra_unknown_err);
ICM_ID_EVENT(qp_init_err);
ICM_ID_EVENT(qp_rtr_err);
ICM_ID_EVENT(qp_rts_err);

TRACE_EVENT(icm_send_rej,
	    TP_PROTO(const struct ib_cm_id *id, u16 reason),
	    TP_ARGS(id, reason),
	    TP_STRUCT__entry(__field(const void *, cm_id) __field(u32, local_id)
			     __field(u32, remote_id) __field(unsigned long, state)
			     __field(unsigned long, reason)),
	    TP_fast_assign(ICM_ID_ASSIGN; __entry->reason = reason;),
	    TP_printk("local_id=%u remote_id=%u state=%s reason=%lu", __entry->local_id,
		      __entry->remote_id, icm_show_state(__entry->state), __entry->reason));

DECLARE_EVENT_CLASS(icm_on_numbers,
		    TP_PROTO(__be32 ours, __be32 theirs),
		    TP_ARGS(ours, theirs),
		    TP_STRUCT__entry(__field(u32, local_id) __field(u32, remote_id)),
		    TP_fast_assign(__entry->local_id = be32_to_cpu(ours);
				   __entry->remote_id = be32_to_cpu(theirs);),
		    TP_printk("local_id=%u remote_id=%u", __entry->local_id, __entry->remote_id));

#define ICM_NUMBERS_EVENT(name) \
	DEFINE_EVENT(icm_on_numbers, icm_##name, TP_PROTO(__be32 ours, __be32 theirs), \
		     TP_ARGS(ours, theirs))

ICM_NUMBERS_EVENT(issue_rej);
ICM_NUMBERS_EVENT(issue_drep);
ICM_NUMBERS_EVENT(staleconn_err);
ICM_NUMBERS_EVENT(no_priv_err);

DECLARE_EVENT_CLASS(icm_on_theirs,
		    TP_PROTO(__be32 theirs),
		    TP_ARGS(theirs),
		    TP_STRUCT__entry(__field(u32, remote_id)),
		    TP_fast_assign(__entry->remote_id = be32_to_cpu(theirs);),
		    TP_printk("remote_id=%u", __entry->remote_id));

DEFINE_EVENT(icm_on_theirs, icm_remote_no_priv_err, TP_PROTO(__be32 theirs), TP_ARGS(theirs));
DEFINE_EVENT(icm_on_theirs, icm_insert_failed_err, TP_PROTO(__be32 theirs), TP_ARGS(theirs));

TRACE_EVENT(icm_send_rep_err,
	    TP_PROTO(const struct ib_cm_id *id),
	    TP_ARGS(id),
	    TP_STRUCT__entry(__field(u32, local_id) __field(unsigned long, state)),
	    TP_fast_assign(__entry->local_id = be32_to_cpu(id->local_id);
			   __entry->state = id->state;),
	    TP_printk("local_id=%u state=%s", __entry->local_id, icm_show_state(__entry->state)));

TRACE_EVENT(icm_rep_unknown_err,
	    TP_PROTO(const struct ib_cm_id *id),
	    TP_ARGS(id),
	    TP_STRUCT__entry(__field(u32, local_id) __field(u32, remote_id)
			     __field(unsigned long, state)),
	    TP_fast_assign(__entry->local_id = be32_to_cpu(id->local_id);
			   __entry->remote_id = be32_to_cpu(id->remote_id);
			   __entry->state = id->state;),
	    TP_printk("local_id=%u remote_id=%u state=%s", __entry->local_id, __entry->remote_id,
		      icm_show_state(__entry->state)));

TRACE_EVENT(icm_handler_err,
	    TP_PROTO(enum ib_cm_event_type type),
	    TP_ARGS(type),
	    TP_STRUCT__entry(__field(unsigned long, event)),
	    TP_fast_assign(__entry->event = type;),
	    TP_printk("event=%lu", __entry->event));

TRACE_EVENT(icm_mad_send_err,
	    TP_PROTO(enum ib_cm_state in_state, enum ib_wc_status status),
	    TP_ARGS(in_state, status),
	    TP_STRUCT__entry(__field(unsigned long, state) __field(unsigned long, wc_status)),
	    TP_fast_assign(__entry->state = in_state; __entry->wc_status = status;),
	    TP_printk("state=%s wc_status=%lu", icm_show_state(__entry->state),
		      __entry->wc_status));

/* The reasons are named as their counters are, in the order of enum icm_stat. */
TRACE_EVENT(icm_drop,
	    TP_PROTO(const struct ib_device *device, u32 port, const struct icm_msg *msg,
		     enum icm_stat why),
	    TP_ARGS(device, port, msg, why),
	    TP_STRUCT__entry(__array(char, device, IB_DEVICE_NAME_MAX) __field(u32, port)
			     __field(u32, local_id) __field(u32, remote_id)
			     __field(u16, attr_id) __field(u8, why)),
	    TP_fast_assign(strscpy_pad(__entry->device, device->name, IB_DEVICE_NAME_MAX);
			   __entry->port = port;
			   __entry->local_id = be32_to_cpu(msg->receiver_id);
			   __entry->remote_id = be32_to_cpu(msg->sender_id);
			   __entry->attr_id = msg->type == ICM_TYPES ? 0 :
					      ICM_FIRST_ATTR_ID + msg->type;
			   __entry->why = why;),
	    TP_printk("%s/%u attr_id=%#x local_id=%u remote_id=%u why=%s", __entry->device,
		      __entry->port, __entry->attr_id, __entry->local_id, __entry->remote_id,
		      __print_symbolic(__entry->why, { 0, "malformed" }, { 1, "wrong_sender" },
				       { 2, "unmatched" }, { 3, "overflow" }, { 4, "no_route" })));

#endif /* ICM_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
