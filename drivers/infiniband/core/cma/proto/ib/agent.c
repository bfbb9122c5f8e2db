// SPDX-License-Identifier: GPL-2.0-only
/*
 * Our own MAD agent on each port. It answers echo requests as the MAD layer would, with
 * "unsupported", but adds how long we have had the port. That shows keepalive a peer which
 * restarted between two probes. The agent is also our only way to see the port's QP1.
 */
#include "proto/ib/agent.h"

/* Answers on their way out. A peer whose request finds no room asks again. */
#define CMA_AGENT_SENDS_MAX	256

struct cma_agent {
	struct ib_mad_agent *mad;
	atomic_t sends;
	u64 life;
	ktime_t born;
};

static void cma_agent_write(const struct cma_agent *agent, const struct ib_mad *request,
			    struct ib_mad *answer)
{
	struct cma_echo_data *data = (struct cma_echo_data *)answer->data;

	*answer = *request;
	answer->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	answer->mad_hdr.status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	if (memcmp(data->magic, CMA_IB_MAGIC, sizeof(data->magic)))
		return;
	data->life = cpu_to_be64(agent->life);
	data->life_ms = cpu_to_be64(ktime_ms_delta(ktime_get_boottime(), agent->born));
}

static int cma_agent_answer(struct ib_mad_agent *mad, struct ib_mad_recv_wc *got)
{
	struct ib_mad_send_buf *buf;
	struct ib_ah *ah;
	int err;

	ah = ib_create_ah_from_wc(mad->qp->pd, got->wc, got->recv_buf.grh, mad->port_num);
	if (IS_ERR(ah))
		return PTR_ERR(ah);
	buf = ib_create_send_mad(mad, got->wc->src_qp, got->wc->pkey_index, 0, IB_MGMT_MAD_HDR,
				 IB_MGMT_MAD_DATA, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	err = PTR_ERR_OR_ZERO(buf);
	if (!err) {
		buf->ah = ah;
		cma_agent_write(mad->context, got->recv_buf.mad, buf->mad);
		err = ib_post_send_mad(buf, NULL);
		if (!err)
			return 0;
		ib_free_send_mad(buf);
	}
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	return err;
}

static void cma_agent_received(struct ib_mad_agent *mad, struct ib_mad_send_buf *unused,
			       struct ib_mad_recv_wc *got)
{
	struct cma_agent *agent = mad->context;

	/* The rest of a short packet's buffer is old kernel memory, which must not go back. */
	if (got->wc->byte_len >= sizeof(struct ib_grh) + sizeof(struct ib_mad) &&
	    atomic_add_unless(&agent->sends, 1, CMA_AGENT_SENDS_MAX) && cma_agent_answer(mad, got))
		atomic_dec(&agent->sends);
	ib_free_recv_mad(got);
}

static void cma_agent_sent(struct ib_mad_agent *mad, struct ib_mad_send_wc *wc)
{
	struct cma_agent *agent = mad->context;

	rdma_destroy_ah(wc->send_buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(wc->send_buf);
	atomic_dec(&agent->sends);
}

/* Without an agent the port works all the same, and its peers see it as one of stock's. */
void cma_agent_start(struct cma_port *port)
{
	struct ib_mad_reg_req methods = {
		.mgmt_class = IB_MGMT_CLASS_CM,
		.mgmt_class_version = CMA_CM_CLASS_VERSION,
	};
	struct cma_agent *agent = kzalloc(sizeof(*agent), GFP_KERNEL);

	if (!agent)
		return;
	agent->life = get_random_u64() | 1;
	agent->born = ktime_get_boottime();
	__set_bit(IB_MGMT_METHOD_GET, methods.method_mask);
	agent->mad = ib_register_mad_agent(port->device, port->num, IB_QPT_GSI, &methods, 0,
					   cma_agent_sent, cma_agent_received, agent, 0);
	if (IS_ERR(agent->mad))
		kfree(agent);
	else
		port->proto_data = agent;
}

void cma_agent_stop(struct cma_port *port)
{
	struct cma_agent *agent = port->proto_data;

	ib_unregister_mad_agent(agent->mad);
	kfree(agent);
}

enum rdma_cm_reason cma_agent_fault(const struct cma_port *port)
{
	const struct cma_agent *agent = port->proto_data;
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	if (agent && !ib_query_qp(agent->mad->qp, &attr, IB_QP_STATE, &init) &&
	    attr.qp_state == IB_QPS_ERR)
		return RDMA_CM_R_QP1_ERROR;
	return RDMA_CM_R_NONE;
}
