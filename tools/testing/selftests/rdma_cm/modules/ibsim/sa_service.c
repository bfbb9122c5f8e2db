// SPDX-License-Identifier: GPL-2.0
/* Service records: a fixed directory, which can be searched by id and by name. */
#include "sa.h"

struct service_record {
	__be64 id;
	union ib_gid gid;
	__be16 pkey;
	__be16 reserved;
	__be32 lease;
	u8 key[16];
	char name[64];
	u8 data[64];
};

static_assert(sizeof(struct service_record) == 176);

/* Each is offered by the port with that LID, if there is one. */
static const struct service {
	const char *name;
	u64 id;
	u16 lid;
} services[] = {
	{ "single", 0x013f1001, 0x21 },
	{ "double", 0x013f1002, 0x21 },
	{ "double", 0x013f1002, 0x22 },
};

static bool matches(const struct service *service, const struct sa_request *req)
{
	const struct service_record *want = (const void *)req->data;

	if (req->mask & IB_SA_SERVICE_REC_SERVICE_ID && be64_to_cpu(want->id) != service->id)
		return false;
	return !(req->mask & IB_SA_SERVICE_REC_SERVICE_NAME) ||
	       !strncmp(want->name, service->name, sizeof(want->name));
}

static void add_record(struct sa_answer *answer, const struct service *service,
		       const struct ibsim_port *port)
{
	struct service_record *rec = (void *)answer->data + answer->len;

	if (answer->len + sizeof(*rec) > sizeof(answer->data))
		return;
	rec->id = cpu_to_be64(service->id);
	rec->gid = port->gids[0];
	rec->pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	rec->lease = cpu_to_be32(U32_MAX);
	strscpy(rec->name, service->name, sizeof(rec->name));
	answer->len += sizeof(*rec);
}

u16 ibsim_sa_service(const struct sa_request *req, struct sa_answer *answer)
{
	if (req->method != IB_SA_METHOD_GET_TABLE)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	answer->record_size = sizeof(struct service_record);
	for (int i = 0; i < ARRAY_SIZE(services); i++)
		for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));)
			if (port->lid == services[i].lid && matches(&services[i], req))
				add_record(answer, &services[i], port);
	return 0;
}
