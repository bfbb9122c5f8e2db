/* SPDX-License-Identifier: GPL-2.0 */
/* A fixture that ends the case's tenants, and removes its devices and sysctls. */
#ifndef SELFTESTS_RDMA_CM_TENANT_FIXTURE_H
#define SELFTESTS_RDMA_CM_TENANT_FIXTURE_H

#include "../lib/harness.h"
#include "tenant.h"

FIXTURE(host) {
};

FIXTURE_SETUP(host)
{
	topo_begin();
}

FIXTURE_TEARDOWN(host)
{
	tenants_end();
	topo_end();
}

#endif
