// SPDX-License-Identifier: GPL-2.0
/*
 * Every command in every state that forbids it: EINVAL, and no change.
 *
 *   rxe1 - veth 10.4.0.1 ---- nobody        siw1 - veth 10.5.0.1 ---- nobody
 */
#include "../lib/transports.h"
#include "../lib/states.h"

enum call {
	BIND, LISTEN, RESOLVE_ADDR, RESOLVE_ROUTE, CONNECT, ACCEPT, REJECT, DISCONNECT, NOTIFY,
	INIT_QP_ATTR, AFONLY, REUSE_ON, REUSE_OFF, CALLS
};

#define CAN(call)	(1U << (call))
#define CAN_USE_PORT	(CAN(LISTEN) | CAN(RESOLVE_ADDR) | CAN(AFONLY) | CAN(REUSE_ON))
#define CAN_USE_DEVICE	(CAN(INIT_QP_ATTR) | CAN(REUSE_ON))
/* Whether these succeed is up to the transport; see connect_test.c. */
#define CAN_USE_PEER	(CAN_USE_DEVICE | CAN(REJECT) | CAN(DISCONNECT) | CAN(NOTIFY))

static const unsigned int allowed[ID_STATES] = {
	[ID_IDLE] = CAN(BIND) | CAN(REUSE_OFF) | CAN_USE_PORT,
	[ID_WILDCARD] = CAN_USE_PORT,
	[ID_WILDCARD_LISTEN] = 0,
	[ID_BOUND] = CAN_USE_PORT | CAN_USE_DEVICE,
	[ID_LISTEN] = (CAN_USE_PEER & ~CAN(REUSE_ON)),
	[ID_ADDR_QUERY] = CAN_USE_DEVICE,
	[ID_ADDR_RESOLVED] = CAN_USE_DEVICE | CAN(RESOLVE_ROUTE),
	[ID_ROUTE_RESOLVED] = CAN_USE_DEVICE | CAN(CONNECT),
	[ID_CONNECTING] = CAN_USE_PEER | CAN(ACCEPT),
	[ID_REJECTED] = CAN_USE_PEER | CAN(ACCEPT),
	[ID_ESTABLISHED] = CAN_USE_PEER | CAN(ACCEPT),
	[ID_DISCONNECTED] = CAN_USE_PEER,
};

static int make_call(struct cm_id id, enum call call, unsigned int net)
{
	struct ib_uverbs_qp_attr attr;

	switch (call) {
	case BIND:
		return ucma_bind(id, addr_net(AF_INET, net, 1, 7000));
	case LISTEN:
		return ucma_listen(id, 0);
	case RESOLVE_ADDR:
		return ucma_resolve_addr(id, NO_ADDR,
					 addr_net(AF_INET, net, existing ? 1 : 2, 7000), 2000);
	case RESOLVE_ROUTE:
		return ucma_resolve_route(id, 2000);
	case CONNECT:
		return ucma_connect(id, ucma_param(fake_qpn(), NULL, 0));
	case ACCEPT:
		return ucma_accept(id, ucma_param(fake_qpn(), NULL, 0));
	case REJECT:
		return ucma_reject(id, 0, NULL, 0);
	case DISCONNECT:
		return ucma_disconnect(id);
	case NOTIFY:
		return ucma_notify(id, IBV_EVENT_COMM_EST);
	case INIT_QP_ATTR:
		return ucma_init_qp_attr(id, IBV_QPS_INIT, &attr);
	case AFONLY:
		return ucma_set_u32(id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, 1);
	default:
		return ucma_set_u32(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, call == REUSE_ON);
	}
}

/* On a real network, no address is known to be silent. */
static bool can_stage(enum id_state state)
{
	return !existing || state != ID_ADDR_QUERY;
}

TEST_F(each, forbidden_calls)
{
	for (enum id_state state = 0; state < ID_STATES; state++) {
		struct rdma_ucm_query_route_resp before, after;
		struct staged_id staged;

		if (!can_stage(state))
			continue;
		ASSERT_EQ(0, stage_id(&staged, state, variant->wired_net))
			TH_LOG("state %d", state);
		ASSERT_EQ(0, ucma_query_route(staged.id, &before));
		for (enum call call = 0; call < CALLS; call++) {
			if (allowed[state] & CAN(call))
				continue;
			EXPECT_EQ(-EINVAL, make_call(staged.id, call, variant->wired_net))
				TH_LOG("state %d, call %d", state, call);
			ASSERT_EQ(0, ucma_query_route(staged.id, &after));
			EXPECT_EQ(0, memcmp(&before, &after, sizeof(before)))
				TH_LOG("state %d, call %d", state, call);
			before = after;
		}
		EXPECT_FALSE(ucma_pending(staged.id.fd, 0));
		unstage_id(&staged);
	}
}

TEST_F(each, permitted_calls)
{
	/* Connecting to a port where nobody listens needs more than one call. */
	const unsigned int skipped = CAN(CONNECT);

	for (enum id_state state = 0; state < ID_CONNECTING; state++) {
		for (enum call call = 0; call < CALLS; call++) {
			struct staged_id staged;

			if (state == ID_LISTEN || !can_stage(state) ||
			    !(allowed[state] & ~skipped & CAN(call)))
				continue;
			ASSERT_EQ(0, stage_id(&staged, state, variant->wired_net));
			EXPECT_EQ(0, make_call(staged.id, call, variant->wired_net))
				TH_LOG("state %d, call %d", state, call);
			unstage_id(&staged);
		}
	}
}

TEST_F(each, listener_survives_connection_calls)
{
	struct cm_id id = self->listener;

	EXPECT_EQ(-EINVAL, ucma_reject(id, 0, NULL, 0));
	EXPECT_EQ(variant->iwarp ? -EINVAL : 0, ucma_disconnect(id));
	EXPECT_EQ(variant->iwarp ? 0 : -EINVAL, ucma_notify(id, IBV_EVENT_COMM_EST));
	EXPECT_EQ(0, conn_open(&self->conn, id, NO_ADDR, self->dst));
}

TEST_MAIN_WITH(topo_wired)
