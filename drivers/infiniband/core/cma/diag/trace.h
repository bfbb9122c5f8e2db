/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. An id is named by the number that the rdmacm tool shows. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdma_cma

#if !defined(CMA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define CMA_TRACE_H

#include <linux/tracepoint.h>

#include "base/id.h"
#include "diag/names.h"
#include "diag/why.h"

/* Names are copied in, so that tools need no table of ours. */
#define CMA_TRACE_NAME	24

DECLARE_EVENT_CLASS(cma_id_class,
		    TP_PROTO(struct cma_id *id),
		    TP_ARGS(id),
		    TP_STRUCT__entry(__field(u64, cm_id)
				     __field(u32, qp_num)
				     __field(u32, tos)
				     __array(u8, srcaddr, sizeof(struct sockaddr_in6))
				     __array(u8, dstaddr, sizeof(struct sockaddr_in6))
				     __array(char, devname, IB_DEVICE_NAME_MAX)),
		    TP_fast_assign(__entry->cm_id = id->entry.cookie;
				   __entry->qp_num = id->view.qp_num;
				   __entry->tos = id->tos;
				   memcpy(__entry->srcaddr, cma_src(id), sizeof(__entry->srcaddr));
				   memcpy(__entry->dstaddr, cma_dst(id), sizeof(__entry->dstaddr));
				   strscpy_pad(__entry->devname,
					       id->port ? id->port->device->name : "",
					       IB_DEVICE_NAME_MAX);),
		    TP_printk("cm.id=%llu src=%pISpc dst=%pISpc tos=%u qp_num=%u device=%s",
			      __entry->cm_id, __entry->srcaddr, __entry->dstaddr, __entry->tos,
			      __entry->qp_num, __entry->devname));

#define CMA_ID_EVENT(name) \
	DEFINE_EVENT(cma_id_class, cm_##name, TP_PROTO(struct cma_id *id), TP_ARGS(id))

CMA_ID_EVENT(id_attach);
CMA_ID_EVENT(id_destroy);
CMA_ID_EVENT(send_req);
CMA_ID_EVENT(send_rep);
CMA_ID_EVENT(send_rtu);
CMA_ID_EVENT(send_rej);
CMA_ID_EVENT(send_mra);
CMA_ID_EVENT(send_sidr_req);
CMA_ID_EVENT(send_sidr_rep);
CMA_ID_EVENT(sent_dreq);
CMA_ID_EVENT(sent_drep);
CMA_ID_EVENT(disconnect);
CMA_ID_EVENT(qp_destroy);

TRACE_EVENT(cm_qp_create,
	    TP_PROTO(struct cma_id *id, const struct ib_qp_init_attr *attr, int rc),
	    TP_ARGS(id, attr, rc),
	    TP_STRUCT__entry(__field(u64, cm_id)
			     __field(u32, qp_type)
			     __field(u32, qp_num)
			     __field(int, rc)),
	    TP_fast_assign(__entry->cm_id = id->entry.cookie;
			   __entry->qp_type = attr->qp_type;
			   __entry->qp_num = rc ? 0 : id->view.qp_num;
			   __entry->rc = rc;),
	    TP_printk("cm.id=%llu qp_type=%u qp_num=%u rc=%d", __entry->cm_id, __entry->qp_type,
		      __entry->qp_num, __entry->rc));

TRACE_EVENT(cm_req_handler,
	    TP_PROTO(struct cma_id *listener, enum ib_qp_type qp_type),
	    TP_ARGS(listener, qp_type),
	    TP_STRUCT__entry(__field(u64, cm_id)
			     __field(u32, qp_type)),
	    TP_fast_assign(__entry->cm_id = listener->entry.cookie;
			   __entry->qp_type = qp_type;),
	    TP_printk("cm.id=%llu qp_type=%u", __entry->cm_id, __entry->qp_type));

DECLARE_EVENT_CLASS(cma_event_class,
		    TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event, int result),
		    TP_ARGS(id, event, result),
		    TP_STRUCT__entry(__field(u64, cm_id)
				     __field(u32, event)
				     __field(int, status)
				     __field(int, result)
				     __array(char, name, CMA_TRACE_NAME)),
		    TP_fast_assign(__entry->cm_id = id->entry.cookie;
				   __entry->event = event->event;
				   __entry->status = event->status;
				   __entry->result = result;
				   strscpy_pad(__entry->name, rdma_event_msg(event->event),
					       CMA_TRACE_NAME);),
		    TP_printk("cm.id=%llu %s (%u/%d) result=%d", __entry->cm_id, __entry->name,
			      __entry->event, __entry->status, __entry->result));

DEFINE_EVENT(cma_event_class, cm_event_handler,
	     TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event, int result),
	     TP_ARGS(id, event, result));

DEFINE_EVENT(cma_event_class, cm_event_done,
	     TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event, int result),
	     TP_ARGS(id, event, result));

TRACE_EVENT(cm_state,
	    TP_PROTO(struct cma_id *id, enum rdma_cm_id_state old),
	    TP_ARGS(id, old),
	    TP_STRUCT__entry(__field(u64, cm_id)
			     __array(char, old, CMA_TRACE_NAME)
			     __array(char, new, CMA_TRACE_NAME)),
	    TP_fast_assign(__entry->cm_id = id->entry.cookie;
			   strscpy_pad(__entry->old, cma_state_name(old), CMA_TRACE_NAME);
			   strscpy_pad(__entry->new, cma_state_name(id->shown_state),
				       CMA_TRACE_NAME);),
	    TP_printk("cm.id=%llu %s -> %s", __entry->cm_id, __entry->old, __entry->new));

TRACE_EVENT(cm_failure,
	    TP_PROTO(u64 cookie, const struct cma_why *why),
	    TP_ARGS(cookie, why),
	    TP_STRUCT__entry(__field(u64, cm_id)
			     __array(char, reason, CMA_TRACE_NAME)
			     __field(int, status)
			     __field(u32, value)
			     __field(int, ifindex)),
	    TP_fast_assign(__entry->cm_id = cookie;
			   strscpy_pad(__entry->reason, cma_reason_name(why->reason),
				       CMA_TRACE_NAME);
			   __entry->status = why->status;
			   __entry->value = why->value;
			   __entry->ifindex = why->ifindex;),
	    TP_printk("cm.id=%llu reason=%s status=%d value=%u ifindex=%d", __entry->cm_id,
		      __entry->reason, __entry->status, __entry->value, __entry->ifindex));

DECLARE_EVENT_CLASS(cma_device_class,
		    TP_PROTO(const struct ib_device *device),
		    TP_ARGS(device),
		    TP_STRUCT__entry(__array(char, name, IB_DEVICE_NAME_MAX)),
		    TP_fast_assign(strscpy_pad(__entry->name, device->name, IB_DEVICE_NAME_MAX);),
		    TP_printk("device name=%s", __entry->name));

#define CMA_DEVICE_EVENT(name) \
	DEFINE_EVENT(cma_device_class, cm_##name, TP_PROTO(const struct ib_device *device), \
		     TP_ARGS(device))

CMA_DEVICE_EVENT(add_one);
CMA_DEVICE_EVENT(remove_one);

#endif /* CMA_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH diag
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
