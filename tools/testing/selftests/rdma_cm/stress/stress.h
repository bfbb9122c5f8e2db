/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress tests share. */
#ifndef SELFTESTS_RDMA_CM_STRESS_H
#define SELFTESTS_RDMA_CM_STRESS_H

#include <pthread.h>
#include <stdatomic.h>

#include "conn.h"
#include "topo.h"

/*
 * stress_topo() is topo_basic() with ARP turned on, so that on 10.1.0.0/24 and
 * 10.2.0.0/24 nobody answers for host 8. Host 9 exists once set_neighbour() says so.
 */
#define RXE_SILENT	"10.1.0.8"
#define RXE_MUTE	"10.1.0.9"
#define SIW_SILENT	"10.2.0.8"
#define GROUP		"239.1.2.3"

void stress_topo(void);
/* Gives RXE_MUTE a MAC that depends on @serial. */
void set_neighbour(unsigned int serial);

/* Ends the test case unless @ret is 0; unlike ASSERT, works in any thread. */
#define MUST_SUCCEED(ret) must(ret, #ret, __FILE__, __LINE__)
void must(long ret, const char *what, const char *file, int line);

/* @count, or twenty times that with LONG=1. */
unsigned int rounds(unsigned int count);
long now_us(void);
/* Waits until no id is left. Stock shows only those that have a device. */
bool no_ids_left(void);

/* A thread that calls @step(@arg) again and again. */
struct loop {
	void (*step)(void *arg);
	void *arg;
	atomic_uint steps;
	atomic_bool stop;
	pthread_t thread;
};

void loop_start(struct loop *loop, void (*step)(void *arg), void *arg);
void loop_stop(struct loop *loop);

/* A step that deletes the device "rxeN" or "siwN" and adds it again on "NAME_net". */
void replug(void *name);
void plug(const char *name);

enum action { DESTROY, CLOSE, MIGRATE, NR_ACTIONS };

#endif
