/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sequences of ucma commands, and what they did.
 *
 *   world.c -> generate.c -> replay.c, command.c -> describe.c -> compare.c
 *   devices    sequences     on the loaded CM       as text       against the other CM
 *
 * intended.c and addresses.c know where the two are meant to differ.
 */
#ifndef SELFTESTS_RDMA_CM_DIFF_SEQUENCE_H
#define SELFTESTS_RDMA_CM_DIFF_SEQUENCE_H

#include <stdio.h>

#include "../lib/conn.h"
#include "../lib/ibsim.h"

#define MAX_STEPS	80
#define FILES		3
#define MEMBERSHIPS	4
/* Steps name ids by slot. Requests fill the slots from FIRST_CHILD on as they are fetched. */
#define FIRST_CHILD	4
#define SLOTS		8
#define NO_HANDLE	0x7fffffff

enum op {
	OP_CREATE, OP_DESTROY, OP_BIND, OP_BIND_IP, OP_RESOLVE_ADDR, OP_RESOLVE_IP,
	OP_RESOLVE_ROUTE, OP_LISTEN, OP_CONNECT, OP_ACCEPT, OP_ESTABLISH, OP_REJECT,
	OP_DISCONNECT, OP_NOTIFY, OP_QP_ATTR, OP_OPTION, OP_SET_PATH, OP_JOIN, OP_JOIN_IP,
	OP_LEAVE, OP_MIGRATE, OP_QUERY, OP_QUERY_ROUTE, OP_GET_OPTION,
	/* Not commands: */
	OP_CLOSE, OP_REPLUG, OP_SA_HOLD, OP_SA_FAIL,
	OPS
};

enum mutation { MUTATE_NONE, MUTATE_IN, MUTATE_OUT, MUTATE_BYTE };

struct step {
	enum op op;
	unsigned int slot;
	/* ops[] names what these mean for each operation. */
	__u32 arg[3];
	union addr src, dst;
	bool far;		/* creates the id in the second namespace */
	bool wrong_file;
	bool leave_events;	/* the next step finds them still queued */
	enum mutation mutation;
	__u16 mutate_at;
	__u8 mutate_to;
};

struct sequence {
	unsigned long seed;
	unsigned int length;
	struct step steps[MAX_STEPS];
};

/* For each step, its result and the events after it, as words of the form name=value. */
struct trace {
	char *lines[MAX_STEPS];
};

/* Two ends that can reach each other. Hosts are text; a GID starts with '@'. */
struct link {
	const char *client, *server, *any;
	bool far;
};

struct world {
	const char *name;
	void (*build)(void);
	bool has_rxe, has_siw, simulated, replug;
	const struct link *links;
	const char * const *other_hosts;
};

struct op_info {
	const char *name;
	const char *args[3];
	__u32 cmd;
	__u16 in, out;
};

/* The ids and files of the sequence that is being replayed. */
struct session {
	int files[FILES];
	struct slot {
		struct cm_id id;
		bool datagram;
		bool waiting;		/* has connected or accepted, and heard nothing yet */
		__u32 qpn;
		struct qp *qp;
		int timewaits;
	} slots[SLOTS];
	struct cm_id memberships[MEMBERSHIPS];
	unsigned int children, joins;
	FILE *out;
};

#define SLOT_UID(slot)		(0x100 + (slot))
#define MEMBERSHIP_UID(n)	(0x200 + (n))
#define UNWRITTEN		0xa5

/* world.c; the list ends with an empty name. */
extern const struct world worlds[];
/* Device indexes, or INT_MIN. */
extern int rxe_index, siw_index;
bool is_wildcard(union addr addr);
bool is_loopback(union addr addr);

/* generate.c */
void generate(struct sequence *seq, const struct world *world, unsigned long seed, bool mutate);

/* command.c */
extern const struct op_info ops[OPS];
void run_command(struct session *session, const struct step *step);

/* replay.c */
void replay(const struct world *world, const struct sequence *seq, struct trace *trace);
void trace_free(struct trace *trace);

/* describe.c */
void describe_step(FILE *out, const struct step *step);
void describe_response(const struct session *session, const struct step *step, const void *data,
		       size_t size);
void describe_event(const struct session *session, const struct slot *slot,
		    const struct rdma_ucm_event_resp *event);

/* intended.c */
struct mismatch {
	const struct world *world;
	const struct sequence *seq;
	const struct trace *stock, *ours;
	unsigned int at;
};

/* The intended difference that explains a mismatch, or NULL. */
const char *find_intended(const struct mismatch *mismatch);

/* compare.c */
struct totals {
	unsigned long steps, compared, succeeded, established, intended, mismatches;
};

/* Replays @count sequences on stock, then on @cm, and prints how to reproduce each mismatch. */
void compare(const struct world *world, const char *cm, const struct sequence *seqs,
	     unsigned int count, struct totals *totals);

#endif
