// SPDX-License-Identifier: GPL-2.0-only
/* Writes the fuzzer's first corpus into the current folder: some lives, and each raw message. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/script.h"
#include "model/model.h"

#define BODY(offset)	(IB_MGMT_MAD_HDR + (offset))
#define A_SECOND	80
#define A_DAY		145

#define BYTES(...)	((const u8[]){ __VA_ARGS__ })
#define STEP(...)	append(BYTES(__VA_ARGS__), sizeof(BYTES(__VA_ARGS__)))

static FILE *file;

static void begin(const char *name)
{
	if (file)
		fclose(file);
	file = fopen(name, "w");
}

static void append(const void *bytes, size_t size)
{
	if (!file || fwrite(bytes, size, 1, file) != 1 || fflush(file)) {
		perror("cannot write a seed");
		exit(1);
	}
}

/* These steps are all for the first connection. */
static void get(enum icm_type type)
{
	STEP(OP_MESSAGE, type, 0, 0);
}

static void get_with(enum icm_type type, u8 offset, u8 byte)
{
	STEP(OP_MESSAGE, type, 0, 1, BODY(offset), byte);
}

/* With rdma_cm's timeouts and retries. */
static void get_req(void)
{
	STEP(OP_MESSAGE, ICM_REQ, 0, 4, BODY(43), 20 << 3, BODY(47), 20 << 3, BODY(51), 15 << 4,
	     BODY(95), 17 << 3);
}

static void get_mra(enum icm_subject subject, u8 time)
{
	STEP(OP_MESSAGE, ICM_MRA, 0, 2, BODY(8), subject << 6, BODY(9), time << 3);
}

static void connect(enum service service)
{
	STEP(OP_CONNECT, service, 20, 16, 15, 1);
}

static void call(enum icm_input input)
{
	STEP(OP_CALL, 0, input, 24);
}

static void write_clients(void)
{
	begin("client");
	connect(SERVICE_RC);
	get(ICM_REP);
	call(ICM_DO_RTU);
	get(ICM_REP);
	call(ICM_DO_DREQ);
	get(ICM_DREP);

	begin("slow-client");
	STEP(OP_FAST);
	connect(SERVICE_XRC);
	get_mra(ICM_ABOUT_REQ, 24);
	STEP(OP_STALL, A_SECOND, OP_TICK, 0);
	get(ICM_REP);
	call(ICM_DO_MRA);
	get(ICM_REP);
	call(ICM_DO_REJ);

	begin("long-mra-short-mra");
	STEP(OP_FAST, OP_CONNECT, SERVICE_RC, 0, 0, 15, 1);
	get_mra(ICM_ABOUT_REQ, 24);
	get_mra(ICM_ABOUT_REQ, 0);
	STEP(OP_WAIT, A_DAY);

	begin("queued");
	STEP(OP_CROWD);
	connect(SERVICE_RC);
	connect(SERVICE_RC);
	STEP(OP_WAIT, A_SECOND, OP_CROWD, OP_SEND_ERROR, 1, ICM_REQ);
	get(ICM_REJ);

	begin("query");
	connect(SERVICE_SIDR);
	STEP(OP_WAIT, A_SECOND);
	get(ICM_SIDR_REP);
}

static void write_servers(void)
{
	begin("server");
	get_req();
	call(ICM_DO_REP);
	get_req();
	get(ICM_RTU);
	get(ICM_DREQ);
	call(ICM_DO_DREP);
	get(ICM_DREQ);

	begin("most-events");
	get_req();
	call(ICM_DO_MRA);
	call(ICM_DO_REP);
	get_mra(ICM_ABOUT_REP, 24);
	call(ICM_DO_ESTABLISH);
	get(ICM_LAP);
	call(ICM_DO_MRA);
	call(ICM_DO_DREQ);
	get(ICM_DREQ);
	get(ICM_DREP);
	STEP(OP_WAIT, A_SECOND);

	begin("short-tries-long-mra");
	get_with(ICM_REQ, 51, 15 << 4);
	call(ICM_DO_REP);
	get_mra(ICM_ABOUT_REP, 31);
	STEP(OP_WAIT, A_DAY);

	begin("stale");
	get_req();
	call(ICM_DO_REP);
	get_with(ICM_REQ, 3, 2);
	STEP(OP_WAIT, A_SECOND, OP_EVICT, 0);

	begin("cancelled");
	get_req();
	get_with(ICM_REJ, 11, IB_CM_REJ_TIMEOUT);
	STEP(OP_LISTEN, OP_WAIT, A_DAY);
	get_req();

	begin("queried");
	get(ICM_SIDR_REQ);
	call(ICM_DO_SIDR_REP);
	get(ICM_SIDR_REQ);
}

int main(void)
{
	write_clients();
	write_servers();
	for (int type = 0; type < ICM_TYPES; type++) {
		union icm_mad mad;
		char name[20];

		snprintf(name, sizeof(name), "raw-%d", type);
		icm_write_blank(&mad, type);
		mad.sender_id = cpu_to_be32(1);
		begin(name);
		STEP(OP_RAW);
		append(&mad, sizeof(mad));
	}
	return 0;
}
