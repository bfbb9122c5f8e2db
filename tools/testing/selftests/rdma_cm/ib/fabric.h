/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests on the simulated subnet share. */
#ifndef SELFTESTS_RDMA_CM_IB_FABRIC_H
#define SELFTESTS_RDMA_CM_IB_FABRIC_H

#include "../lib/harness.h"

#include "../lib/conn.h"
#include "../lib/ibsim.h"

#include <endian.h>
#include <errno.h>
#include <infiniband/sa.h>

#define NEAR_GID	IBSIM_GID(0, 1)
#define FAR_GID		IBSIM_GID(1, 1)
#define ABSENT_GID	"fe80::200:0:9:9"

/* Long enough that ib_sa does not give up, or ask twice, on a busy machine. */
#define SA_TIMEOUT_MS	100000

static inline union addr gid_addr(const char *gid, unsigned int port)
{
	return addr_ib(gid, RDMA_PS_TCP, port);
}

static inline union addr with_pkey(union addr addr, __u16 pkey)
{
	addr.ib.sib_pkey = htobe16(pkey);
	return addr;
}

static inline const char *gid_text(const void *gid)
{
	union addr addr = { .ib.sib_family = AF_IB };

	memcpy(&addr.ib.sib_addr, gid, sizeof(addr.ib.sib_addr));
	return addr_host(addr);
}

/* An id in the namespace that holds the netdevs of ibsim1. */
static inline struct cm_id far_id(__u16 ps)
{
	struct cm_id id;

	topo_enter(IBSIM_FAR);
	id = ucma_new(ps);
	topo_enter(NULL);
	return id;
}

/* The first path of @id in wire format; zeros if it has none. */
static inline struct ibv_path_record path_of(struct cm_id id)
{
	struct {
		__u32 num_paths, reserved;
		struct ibv_path_data data;
	} resp = {};

	ucma_query(id, RDMA_USER_CM_QUERY_PATH, &resp, sizeof(resp));
	return resp.data.path;
}

static inline struct rdma_ucm_query_addr_resp query_addr(struct cm_id id, __u32 option)
{
	struct rdma_ucm_query_addr_resp resp = {};

	ucma_query(id, option, &resp, sizeof(resp));
	return resp;
}

/* Where @id is attached, as the LID of that port; 0 for nowhere. */
static inline int lid_of(struct cm_id id)
{
	struct rdma_ucm_query_addr_resp resp = query_addr(id, RDMA_USER_CM_QUERY_ADDR);

	for (int dev = 0; dev < 2; dev++)
		if (be64toh(resp.node_guid) == IBSIM_GUID(dev))
			return IBSIM_LID(dev, resp.port_num);
	return 0;
}

static inline int pkey_of(struct cm_id id)
{
	return be16toh(query_addr(id, RDMA_USER_CM_QUERY_ADDR).pkey);
}

static inline struct ib_uverbs_qp_attr qp_attr_of(struct cm_id id, enum ibv_qp_state state)
{
	struct ib_uverbs_qp_attr attr = {};

	ucma_init_qp_attr(id, state, &attr);
	return attr;
}

#endif
