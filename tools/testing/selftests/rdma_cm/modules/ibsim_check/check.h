/* SPDX-License-Identifier: GPL-2.0 */
/* Checks ibsim's RC and UC QPs, which are connected by hand, without a CM. */
#ifndef IBSIM_CHECK_H
#define IBSIM_CHECK_H

#include <rdma/ib_verbs.h>

#define BUF_SIZE	(4 * PAGE_SIZE)

struct end {
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_mr *mr;
	struct ib_qp *qp;
	void *buf;
	/* Right for the other end, until a case spoils them. */
	struct ib_qp_attr attr;
	unsigned long events;
};

struct check_case {
	const char *name;
	void (*run)(struct end *a, struct end *b);
	bool uc, b_has_srq;
};

extern const struct check_case check_cases[];

#define EXPECT_EQ(got, want) expect_eq(got, want, #got, __LINE__)
void expect_eq(long got, long want, const char *what, int line);

/* Takes the QP step by step to @state. */
void move_to(struct end *end, enum ib_qp_state state);
void post_recv(struct end *end, u32 len);
void post_send(struct end *end, struct ib_send_wr *wr, u32 len);
/* The status of the next completion, or -ETIME. */
int next_status(struct end *end);
bool gets_event(struct end *end, enum ib_event_type type);

#endif
