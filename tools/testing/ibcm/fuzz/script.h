/* SPDX-License-Identifier: GPL-2.0-only */
/* The fuzzer's input is a script for one host. A step is one of these bytes and its arguments. */
#ifndef SIM_SCRIPT_H
#define SIM_SCRIPT_H

enum op {
	OP_RAW,		/* the 256 bytes of a message */
	OP_MESSAGE,	/* type, connection, a count, and that many pairs of offset and byte */
	OP_CONNECT,	/* service, response time, packet life, retries, QP */
	OP_CALL,	/* connection, call, and a reason or time, whose top bit withholds an MRA */
	OP_WAIT,	/* for how long; timers fire on time */
	OP_STALL,	/* likewise, but they do not fire */
	OP_TICK,	/* connection, whether or not it is due */
	OP_SEND_ERROR,	/* connection, type */
	OP_EVICT,	/* connection */
	OP_CROWD,	/* this and the next two switch something on or off */
	OP_FAST,
	OP_LISTEN,
	OPS
};

#endif /* SIM_SCRIPT_H */
