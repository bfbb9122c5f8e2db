// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keepalive over the IB CM.
 *
 * The usual probe is an echo request; see echo.c. While those go unanswered, the peer also
 * gets SIDR_REQs for a service that cannot exist, which its ib_cm refuses. They are the only
 * probes that mlx4 with SR-IOV passes on. And on rxe, which ignores flow labels, they are the
 * only way to try a second ECMP path.
 */
#include <rdma/ib_cache.h>
#include <rdma/ib_cm.h>

#include "base/port.h"
#include "base/proto.h"
#include "conn/peer.h"
#include "proto/ib/echo.h"
#include "proto/ib/probe.h"
#include "proto/ib/way.h"

/* Port 0, on which nobody can listen. */
#define CMA_PROBE_SID		cpu_to_be64(RDMA_IB_IP_PS_UDP)
/* mlx4 with SR-IOV finds the receiver by a GID here, where a REQ has the destination's. */
#define CMA_PROBE_GID_AT	56
/* Since Linux 7.3 a port's CM messages share a window of 128, and we leave most of it. */
#define CMA_SIDR_PROBES_MAX	32
/* A peer that has answered echo requests gets SIDR_REQs once it has missed this many. */
#define CMA_ECHO_MISSES		3

/* One for the connection with the shortest time, and one that waits for slow answers. */
enum { CMA_SIDR_QUICK, CMA_SIDR_PATIENT, CMA_SIDR_SLOTS };

struct cma_sidr_probe {
	struct ib_cm_id *lower;
	struct cma_port *port;
	unsigned long end;
	atomic_t counted;		/* in port->probes, until it is answered or destroyed */
	bool refused;
};

struct cma_ib_prober {
	struct cma_echo_target echo;
	struct ib_ah *ah;
	__be64 life;			/* as in the peer's last answer */
	bool echoes;			/* the peer has answered an echo request */
	u8 misses;			/* since the last such answer, up to CMA_ECHO_MISSES */
	struct cma_sidr_probe sidr[CMA_SIDR_SLOTS];
};

static void cma_sidr_probe_uncount(struct cma_sidr_probe *probe)
{
	if (atomic_xchg(&probe->counted, 0))
		atomic_dec(&probe->port->probes);
}

/* The other events may come after the probe is freed; see event.c. */
static int cma_sidr_probe_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_sidr_probe *probe;

	if (event->event != IB_CM_SIDR_REP_RECEIVED)
		return 0;
	probe = lower->context;
	WRITE_ONCE(probe->refused, true);
	cma_sidr_probe_uncount(probe);
	return 0;
}

/* Destroys the probes that are over, or @all. Returns whether the peer has refused one. */
static bool cma_sidr_probes_reap(struct cma_ib_prober *prober, bool all)
{
	struct cma_sidr_probe *probe;
	bool refused = false;

	for (probe = prober->sidr; probe < prober->sidr + CMA_SIDR_SLOTS; probe++) {
		if (!probe->lower ||
		    !(all || READ_ONCE(probe->refused) || time_after_eq(jiffies, probe->end)))
			continue;
		ib_destroy_cm_id(probe->lower);
		cma_sidr_probe_uncount(probe);
		refused |= probe->refused;
		probe->lower = NULL;
	}
	return refused;
}

/* Each is sent once, since ib_cm would repeat it on a link that has gone down. */
static void cma_sidr_probe_send(struct cma_peer *peer, const struct ib_gid_attr *gid,
				struct cma_sidr_probe *probe, u32 timeout_ms)
{
	u8 data[CMA_PROBE_GID_AT + sizeof(peer->path.dgid)] = {};
	struct ib_cm_sidr_req_param req = {
		.path = &peer->path,
		.sgid_attr = gid,
		.service_id = CMA_PROBE_SID,
		.timeout_ms = timeout_ms,
		.private_data = data,
		.private_data_len = sizeof(data),
	};
	struct ib_cm_id *lower;

	if (probe->lower || !atomic_add_unless(&peer->port->probes, 1, CMA_SIDR_PROBES_MAX))
		return;
	*probe = (struct cma_sidr_probe){
		.port = peer->port,
		.end = jiffies + msecs_to_jiffies(timeout_ms),
		.counted = ATOMIC_INIT(1),
	};
	memcpy(data + CMA_PROBE_GID_AT, &peer->path.dgid, sizeof(peer->path.dgid));
	lower = ib_create_cm_id(peer->port->device, cma_sidr_probe_callback, probe);
	if (!IS_ERR(lower) && !ib_send_cm_sidr_req(lower, &req)) {
		probe->lower = lower;
		return;
	}
	if (!IS_ERR(lower))
		ib_destroy_cm_id(lower);
	cma_sidr_probe_uncount(probe);
}

static void cma_probe_send(struct cma_peer *peer, const struct ib_gid_attr *gid, bool answered)
{
	struct cma_echo_data data = { CMA_IB_MAGIC, .asked_at = cpu_to_be64(ktime_get()) };
	struct cma_ib_prober *prober = peer->prober;
	struct ib_mad request = { .mad_hdr = {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_CM,
		.class_version = CMA_CM_CLASS_VERSION,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = IB_MGMT_CLASSPORTINFO_ATTR_ID,
	} };

	if (prober->ah && sa_path_is_roce(&peer->path) &&
	    (!answered || prober->ah->sgid_attr != gid)) {
		rdma_destroy_ah(prober->ah, RDMA_DESTROY_AH_SLEEPABLE);
		prober->ah = NULL;
	}
	if (!prober->ah)
		prober->ah = cma_peer_ah(peer, gid, &prober->echo);
	memcpy(request.data, &data, sizeof(data));
	if (prober->ah)
		cma_echo_send(&prober->echo, prober->ah, &request);
}

/*
 * When a peer names a new life, works out the earliest time at which that can have begun. Its
 * clock may be slower than ours, by far less than the allowance here.
 */
static void cma_probe_read_life(struct cma_peer *peer, const struct cma_echo_data *answer)
{
	ktime_t asked_at = min_t(u64, be64_to_cpu(answer->asked_at), ktime_get());
	u64 life_ms = be64_to_cpu(answer->life_ms);
	struct cma_ib_prober *prober = peer->prober;

	if (!answer->life || answer->life == prober->life)
		return;
	prober->life = answer->life;
	if (life_ms < ktime_to_ms(asked_at))
		peer->started = ktime_sub_ms(asked_at, life_ms + life_ms / 128 + 1);
}

static struct cma_ib_prober *cma_prober_create(struct cma_peer *peer)
{
	struct cma_ib_prober *prober = kzalloc(sizeof(*prober), GFP_KERNEL);

	if (prober &&
	    !cma_echo_target_init(&prober->echo, peer->port, be16_to_cpu(peer->path.pkey)))
		return prober;
	kfree(prober);
	return NULL;
}

enum cma_echo cma_ib_probe(struct cma_peer *peer)
{
	struct cma_sidr_probe *quick, *patient;
	const struct ib_gid_attr *gid;
	struct cma_echo_data answer;
	struct cma_ib_prober *prober;
	enum cma_echo_send last;
	bool echoed, heard, sidr_was_out;

	if (!peer->prober)
		peer->prober = cma_prober_create(peer);
	prober = peer->prober;
	if (!prober)
		return CMA_ECHO_UNKNOWN;
	quick = &prober->sidr[CMA_SIDR_QUICK];
	patient = &prober->sidr[CMA_SIDR_PATIENT];

	echoed = cma_echo_take_answer(&prober->echo, &answer);
	if (echoed) {
		cma_probe_read_life(peer, &answer);
		prober->echoes = true;
		prober->misses = 0;
	} else if (prober->misses < CMA_ECHO_MISSES) {
		prober->misses++;
	}
	sidr_was_out = quick->lower || patient->lower;
	heard = cma_sidr_probes_reap(prober, echoed) || echoed;

	gid = cma_peer_gid(peer);
	if (IS_ERR(gid))
		return heard ? CMA_ECHO_HEARD : CMA_ECHO_BLOCKED;
	last = cma_echo_begin(&prober->echo);
	if (last != CMA_SEND_POSTED)
		cma_probe_send(peer, gid, echoed);
	cma_echo_end(&prober->echo);
	/* QP1 sends only once our own QP has shown that packets can leave. */
	if (last == CMA_SEND_DONE && (!prober->echoes || prober->misses == CMA_ECHO_MISSES)) {
		cma_sidr_probe_send(peer, gid, quick, peer->shortest_ms / CMA_PROBES);
		if (sidr_was_out && !heard)
			cma_sidr_probe_send(peer, gid, patient, peer->longest_ms / 2);
	}
	rdma_put_gid_attr(gid);

	if (heard)
		return CMA_ECHO_HEARD;
	if (last == CMA_SEND_FAILED)
		return CMA_ECHO_BLOCKED;
	if (last == CMA_SEND_DONE && (prober->echoes || sidr_was_out))
		return CMA_ECHO_SILENCE;
	return CMA_ECHO_UNKNOWN;
}

void cma_ib_probe_stop(struct cma_peer *peer)
{
	struct cma_ib_prober *prober = peer->prober;

	if (!prober)
		return;
	cma_sidr_probes_reap(prober, true);
	cma_echo_target_free(&prober->echo, prober->ah);
	kfree(prober);
	peer->prober = NULL;
}
