/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dialog is one id of the engine under test, between a client and a peer that are both ours:
 *
 *   call() -- cm_client.ko -- ib_cm.ko -- ibsim0/1 -- tap, any LID  -- send_msg()
 *                                      \- rxe1 ------ a UDP socket --/
 *
 * Each step returns once the guest is idle. What the engine has sent and reported
 * meanwhile is in the dialog's log.
 */
#ifndef SELFTESTS_RDMA_CM_ENGINE_DIALOG_H
#define SELFTESTS_RDMA_CM_ENGINE_DIALOG_H

#include "ibsim.h"
#include "wire.h"

/* What defaults.c asks of the engine, and how many milliseconds each wait then takes. */
#define CM_TIMEOUT	17
#define PACKET_LIFE	14
#define CM_RETRIES	2
#define SERVICE_TIMEOUT	18
#define REP_WAIT_MS	512
#define REQ_WAIT_MS	(REP_WAIT_MS + 2 * 64)
#define TIMEWAIT_MS	128
/* By then every timer has run out, after an MRA too. */
#define ALL_OVER_MS	5000

#define OWN_PSN		0x111111
#define PEER_PSN	0x222222

/* From enum ib_event_type. */
#define NOTIFY_COMM_EST	"notify event=4"
#define NOTIFY_PATH_MIG	"notify event=6"

/* From enum sa_path_rec_type. */
#define PATH_IB		0
#define PATH_ROCE_V2	2
#define PATH_OPA	3

/* A message or an event. */
struct record {
	struct record *next;
	const char *name;
	long at_ms;
	bool taken;
	bool new_id;			/* the event is not about the dialog's id */
	const char *event;		/* NULL for a message */
	struct ibsim_tap_packet packet;
};

struct dialog {
	/* cm_client's handles; 0 until there is such an id. */
	unsigned int id, listener;
	const char *reply;		/* of the last call */
	struct record *log, **log_end;

	const char *device, *own_gid, *peer_gid;
	/* LIDs are 0 on RoCE. The LID after the peer's is that of a stranger. */
	__u32 own_lid, peer_lid;
	__u32 own_id, peer_id, own_qpn, peer_qpn;
	__u64 peer_guid, service_id, tid;
	/* More arguments for the steps of reach() that start a connection. */
	const char *req_call, *req_msg;
};

/* dialog.c: once for a program, before it forks. */
void dialogs_prepare(void);
void client_load(void);
void client_unload(void);
/* Around each case. Closing destroys all ids. */
void dialogs_open(void);
void dialogs_close(void);

/* With a peer that no other dialog has. */
struct dialog *dialog_new(void);
/* Another connection to the peer of @d, with its service. */
struct dialog *dialog_beside(const struct dialog *d);
struct dialog *dialog_on_roce(const char *own_gid, const char *peer_gid);

/* Such as "rej reason=28", about the dialog's id. Returns what the function returns. */
__printf(2, 3) int call(struct dialog *d, const char *fmt, ...);
/* Such as "REJ reason=28". Fields that are left out suit the dialog. */
__printf(2, 3) void send_msg(struct dialog *d, const char *fmt, ...);
/* 7.3 has no ib_send_cm_mra(). */
bool has_mra_call(void);
void pass_ms(long ms);

/* The name of the id's state, or "gone". */
const char *state_of(struct dialog *d);
/* The first record called @name that has not been taken yet, or NULL. */
struct record *take(struct dialog *d, const char *name);
unsigned int take_all(struct dialog *d, const char *name);
/* Takes everything. Returns the messages and then the events: "REQ*3 REJ/28 REQ_ERROR". */
const char *seen(struct dialog *d);

/* defaults.c: @line with the arguments or fields that it leaves out. */
const char *complete_call(const struct dialog *d, const char *line);
const char *complete_msg(const struct dialog *d, const char *line);
/* The arguments for a path called @name, from the dialog's port to its peer. */
const char *path_args(const struct dialog *d, const char *name);
/* Makes reach() ask for what rdma_cm asks for: 16 tries of about four seconds. Returns @d. */
struct dialog *patient(struct dialog *d);

/* states.c */
struct state {
	const char *name;
	/* What <rdma/ib_cm.h> calls it. */
	const char *cm_state;
	/* The state to start from, if any, and a call or a message that leads here. */
	const char *from, *step;
};

extern const struct state states[];

/* A call if it starts in lower case, else a message. */
int step(struct dialog *d, const char *line);
/* Takes a new dialog to one of states[], and empties its log. Returns @d. */
struct dialog *reach(struct dialog *d, const char *name);

static inline struct dialog *in_state(const char *name)
{
	return reach(dialog_new(), name);
}

#endif
