/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixture "each" runs a test on rxe0 and on siw0, with a listener ready;
 * "scratch" runs it once. Both remove the devices that the test adds.
 * In the hardware check, "each" has one variant, the existing device.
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
	unsigned int port;
	const char *netdev;
	const char *ip4;
	const char *ip6;
	/* Those of the two that exist, then NULL. */
	const char *hosts[3];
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
	.port = 1, .hosts = { RXE_IP4, RXE_IP6 },
	.closed = REJ_INVALID_SERVICE_ID, .refused = REJ_CONSUMER,
	.wired_device = "rxe1", .wired_netdev = "rxe1_net", .wired_net = 4,
};

FIXTURE_VARIANT_ADD(each, siw) {
	.iwarp = true,
	.type = "siw", .device = "siw0", .netdev = "siw0_net", .ip4 = SIW_IP4, .ip6 = SIW_IP6,
	.port = 1, .hosts = { SIW_IP4, SIW_IP6 },
	.closed = -ECONNREFUSED, .refused = -ECONNRESET,
	.wired_device = "siw1", .wired_netdev = "siw1_net", .wired_net = 5,
};

static void each_use_existing(void)
{
	static FIXTURE_VARIANT(each) data;
	static struct __fixture_variant_metadata only = { .name = "existing", .data = &data };

	/* A made address that stays in place of a missing one skips the case that uses it. */
	data = existing->iwarp ? _each_siw_variant : _each_rxe_variant;
	data.device = existing->device;
	data.port = existing->port;
	data.netdev = existing->netdev;
	data.ip4 = *existing->ip4 ? existing->ip4 : data.ip4;
	data.ip6 = *existing->ip6 ? existing->ip6 : data.ip6;
	data.hosts[0] = *existing->ip4 ? existing->ip4 : existing->ip6;
	data.hosts[1] = *existing->ip4 && *existing->ip6 ? existing->ip6 : NULL;
	data.wired_device = existing->device;
	data.wired_net = topo_fabrics[existing->iwarp ? TOPO_SIW : TOPO_RXE].net;
	_each_fixture_object.variant = &only;
}

static __attribute__((constructor)) void offer_existing(void)
{
	vary_for_existing = each_use_existing;
}

FIXTURE_SETUP(each)
{
	topo_begin();
	self->listener = listener_new(RDMA_PS_TCP, variant->hosts[0], 0);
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
