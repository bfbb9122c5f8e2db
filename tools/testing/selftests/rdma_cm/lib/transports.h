/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixture "each" runs a test on rxe0 and on siw0, with a listener ready;
 * "scratch" runs it once. Both remove the devices that the test adds.
 */
#ifndef SELFTESTS_RDMA_CM_TRANSPORTS_H
#define SELFTESTS_RDMA_CM_TRANSPORTS_H

#include "harness.h"
#include "conn.h"

FIXTURE(each) {
	struct cm_id listener;
	/* The listener's address. */
	union addr dst;
	struct conn conn;
};

FIXTURE_VARIANT(each) {
	bool iwarp;
	const char *type;
	const char *device;
	const char *netdev;
	const char *ip4;
	const char *ip6;
	/* How a connect ends at a closed port, and when it is rejected. */
	int closed;
	int refused;
	/* The link that topo_wired() adds. */
	const char *wired_device;
	const char *wired_netdev;
	unsigned int wired_net;
};

FIXTURE_VARIANT_ADD(each, rxe) {
	.type = "rxe", .device = "rxe0", .netdev = "rxe0_net", .ip4 = RXE_IP4, .ip6 = RXE_IP6,
	.closed = REJ_INVALID_SERVICE_ID, .refused = REJ_CONSUMER,
	.wired_device = "rxe1", .wired_netdev = "rxe1_net", .wired_net = 4,
};

FIXTURE_VARIANT_ADD(each, siw) {
	.iwarp = true,
	.type = "siw", .device = "siw0", .netdev = "siw0_net", .ip4 = SIW_IP4, .ip6 = SIW_IP6,
	.closed = -ECONNREFUSED, .refused = -ECONNRESET,
	.wired_device = "siw1", .wired_netdev = "siw1_net", .wired_net = 5,
};

FIXTURE_SETUP(each)
{
	topo_begin();
	self->listener = listener_new(RDMA_PS_TCP, variant->ip4, 0);
	self->dst = ucma_src(self->listener);
}

FIXTURE_TEARDOWN(each)
{
	conn_close(&self->conn);
	topo_end();
}

FIXTURE(scratch) {
};

FIXTURE_SETUP(scratch)
{
	topo_begin();
}

FIXTURE_TEARDOWN(scratch)
{
	topo_end();
}

#endif
