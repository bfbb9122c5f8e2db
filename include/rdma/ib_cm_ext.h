/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What our ib_cm tells rdma_cm beyond <rdma/ib_cm.h>, so that it can explain failures. The
 * kernel's own ib_cm lacks the symbol, so rdma_cm asks for it with symbol_get(). The two
 * are built together; this is no ABI.
 */
#ifndef IB_CM_EXT_H
#define IB_CM_EXT_H

#include <rdma/ib_cm.h>

/* What a connection has cost so far. */
struct ib_cm_tally {
	u32 repeats;		/* of our own messages */
	u32 unheard;		/* times that the peer asked again after our REP */
};

enum ib_cm_refusal_cause {
	IB_CM_REFUSED_NO_LISTENER,
	IB_CM_REFUSED_STALE,
	IB_CM_REFUSED_BAD_PATH,
	IB_CM_REFUSED_FLOOD,
	IB_CM_REFUSED_NO_WAY_BACK,
};

/* A REQ or SIDR_REQ that no listener has seen. */
struct ib_cm_refusal {
	enum ib_cm_refusal_cause cause;
	enum ib_cm_rej_reason reason;		/* 0 if it got no answer */
	struct ib_device *device;
	u32 port;
	const struct ib_gid_attr *sgid_attr;	/* where it arrived, on RoCE */
	__be64 service_id;
	const void *private_data;
};

/* The owner's own name for a connection. */
struct ib_cm_tag {
	u64 words[2];
};

/**
 * struct ib_cm_observer - hears what no id's callback can; both run under RCU
 * @refused: a request was refused or dropped
 * @unanswered: the peer has not answered the DREQ of a destroyed id for @waited_ms, though
 *	the DREQ could be sent; in a softirq
 */
struct ib_cm_observer {
	void (*refused)(const struct ib_cm_refusal *refusal);
	void (*unanswered)(const struct ib_cm_tag *tag, u32 waited_ms);
};

/**
 * struct ib_cm_ext - the calls
 * @observe: set the one observer; NULL waits for its running calls
 * @tally: read an id's counts, in any context
 * @watch_close: ask for the observer's unanswered(), just before the id is destroyed
 */
struct ib_cm_ext {
	void (*observe)(const struct ib_cm_observer *observer);
	void (*tally)(struct ib_cm_id *cm_id, struct ib_cm_tally *tally);
	void (*watch_close)(struct ib_cm_id *cm_id, const struct ib_cm_tag *tag);
};

extern const struct ib_cm_ext ib_cm_ext;

#endif /* IB_CM_EXT_H */
