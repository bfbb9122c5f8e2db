/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CM_BENCH_H
#define RDMA_CM_BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <rdma/rdma_cma.h>

/* The addresses and links that guest.sh sets up. */
#define LOCAL_ADDR	0xc0000201	/* 192.0.2.1, on a dummy netdev */
#define NEAR_ADDR	0xc6120001	/* 198.18.0.1/16, on a veth */
#define NEIGHBOUR(i)	(NEAR_ADDR + 1 + (i))
#define FAR_NETDEV	"far"		/* the other end of that veth */

#define NSEC_PER_MSEC	1000000ULL
#define TIMEOUT_MS	60000

#define must(call)					\
	do {						\
		if (call)				\
			err(1, "%s", #call);		\
	} while (0)

extern struct rdma_event_channel *channel;

uint64_t now_ns(void);
void sleep_ms(unsigned int ms);
void report(const char *metric, double value);
void lap(const char *metric, uint64_t *start, int count);
void report_ms(const char *metric, uint64_t ns);
void *alloc_array(size_t count, size_t size);
struct sockaddr_in ipv4(uint32_t addr, uint16_t port);

struct rdma_cm_event *next_event(struct rdma_event_channel *from);
void expect_events(enum rdma_cm_event_type type, int count);
void create_ids(struct rdma_cm_id **ids, int count);
void destroy_ids(struct rdma_cm_id **ids, int count);
void start_resolve(struct rdma_cm_id *id, uint32_t addr, uint16_t port, int timeout_ms);
void resolve_addrs(struct rdma_cm_id **ids, int count, uint32_t addr, uint16_t port);
void resolve_routes(struct rdma_cm_id **ids, int count);
struct rdma_cm_id *listen_on(struct rdma_event_channel *on, int backlog);
struct rdma_conn_param *without_qp(void);

/* The workloads. Each prints "metric value" lines. */
void bench_resolve(int count);
void bench_lifecycle(int count);
void bench_unread(int count);
void bench_live(int count);
void bench_storm(int count);
void bench_late_peer(int count);
void bench_neighbours(int count);
void bench_sleeper(int count);
void bench_reuse(int count);
void bench_wildcard(int devices);
void bench_waiting(int count);
void bench_tcp(int count);
void bench_server(int count);
void bench_steady(int count);
void bench_burst(int count);
void bench_behind(int count);

#endif
