/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fixtures whose cases run in both guests at once, and the test's main(). Each
 * guest has one end of a connection, self->end. A variant is named after what
 * the guest under test does.
 */
#ifndef SELFTESTS_RDMA_CM_FIXTURE_H
#define SELFTESTS_RDMA_CM_FIXTURE_H

#include "../lib/harness.h"
#include "end.h"

/* Waits until the other guest has come as far. */
#define MEET() ASSERT_EQ(0, pair_swap(0))

static void case_begin(struct end *end, enum transport transport, bool we_serve)
{
	pair_begin();
	end->transport = transport;
	end->server = we_serve != on_peer;
}

static void case_end(struct __test_metadata *_metadata, struct end *end)
{
	EXPECT_TRUE(pair_end(__test_passed(_metadata)));
	end_close(end);
	links_restore();
}

/* Both transports, both roles. */
FIXTURE(each) { struct end end; };
FIXTURE_VARIANT(each) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(each, rxe_client) { RXE, false };
FIXTURE_VARIANT_ADD(each, rxe_server) { RXE, true };
FIXTURE_VARIANT_ADD(each, siw_client) { SIW, false };
FIXTURE_VARIANT_ADD(each, siw_server) { SIW, true };
FIXTURE_SETUP(each) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(each) { case_end(_metadata, &self->end); }

/* Both transports, as the client. */
FIXTURE(dial) { struct end end; };
FIXTURE_VARIANT(dial) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(dial, rxe_client) { RXE, false };
FIXTURE_VARIANT_ADD(dial, siw_client) { SIW, false };
FIXTURE_SETUP(dial) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(dial) { case_end(_metadata, &self->end); }

/* Both transports, as the server. */
FIXTURE(serve) { struct end end; };
FIXTURE_VARIANT(serve) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(serve, rxe_server) { RXE, true };
FIXTURE_VARIANT_ADD(serve, siw_server) { SIW, true };
FIXTURE_SETUP(serve) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(serve) { case_end(_metadata, &self->end); }

/* The IB CM, both roles. */
FIXTURE(roce) { struct end end; };
FIXTURE_VARIANT(roce) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(roce, rxe_client) { RXE, false };
FIXTURE_VARIANT_ADD(roce, rxe_server) { RXE, true };
FIXTURE_SETUP(roce) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(roce) { case_end(_metadata, &self->end); }

/* The IB CM, as the client. */
FIXTURE(roce_dial) { struct end end; };
FIXTURE_VARIANT(roce_dial) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(roce_dial, rxe_client) { RXE, false };
FIXTURE_SETUP(roce_dial) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(roce_dial) { case_end(_metadata, &self->end); }

/* The IB CM, as the server. */
FIXTURE(roce_serve) { struct end end; };
FIXTURE_VARIANT(roce_serve) { enum transport transport; bool we_serve; };
FIXTURE_VARIANT_ADD(roce_serve, rxe_server) { RXE, true };
FIXTURE_SETUP(roce_serve) { case_begin(&self->end, variant->transport, variant->we_serve); }
FIXTURE_TEARDOWN(roce_serve) { case_end(_metadata, &self->end); }

int main(int argc, char **argv)
{
	pair_start(argc, argv);
	return test_harness_run(argc, argv);
}

#endif
