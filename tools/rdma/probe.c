// SPDX-License-Identifier: GPL-2.0
/* rdmacm probe: makes the calls of a client, through librdmacm, one step at a time. */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_cm_ext.h>

#include "probe.h"

#define DEFAULT_TIMEOUT_MS	5000
/* Lets the kernel's own timeout, which has a reason, come first. */
#define GRACE_MS		2000

struct probe {
	struct addrinfo *src, *dst;
	bool has_port;
	struct rdma_ext_device device;
	uint32_t timeout_ms;

	bool has_reasons;
	bool gave_up;			/* the kernel saw only an interrupted call */
	uint64_t last_seq;		/* of the failures that came before this step */
	struct json_object *failure;
	struct rdma_cm_id *id;
};

static struct addrinfo *find_host(const char *host, const char *port, int family)
{
	struct addrinfo hints = { .ai_family = family, .ai_socktype = SOCK_STREAM }, *found;
	int ret = getaddrinfo(host, port, &hints, &found);

	if (ret)
		usage_error("cannot use \"%s\": %s", escape(host), gai_strerror(ret));
	return found;
}

/* Cuts HOST, HOST:PORT, [ADDR] or [ADDR]:PORT apart. A bare IPv6 address has no port. */
static char *split_target(char *host, char **port)
{
	char *end = strchr(host, ']');

	if (*host == '[' && end && (!end[1] || end[1] == ':')) {
		*port = end[1] ? end + 2 : NULL;
		*end = '\0';
		return host + 1;
	}
	*port = strchr(host, ':');
	if (*port && *port == strrchr(host, ':'))
		*(*port)++ = '\0';
	else
		*port = NULL;
	return host;
}

static void parse_arguments(struct probe *probe, char **args)
{
	const char *host, *src = NULL;
	char *port;

	if (!*args)
		usage_error("probe needs HOST or HOST:PORT");
	host = split_target(*args++, &port);
	probe->has_port = port && parse_number("the port", port, 1, UINT16_MAX);

	for (; *args; args += 2) {
		if (!strcmp(*args, "src")) {
			src = keyword_value(args);
		} else if (!strcmp(*args, "timeout")) {
			probe->timeout_ms = parse_number("timeout", keyword_value(args), 1,
							 RDMA_EXT_WAIT_MAX_MS);
		} else if (!strcmp(*args, "dev")) {
			if (!*keyword_value(args) || strlen(args[1]) >= sizeof(probe->device.name))
				usage_error("\"%s\" cannot name a device", escape(args[1]));
			memcpy(probe->device.name, args[1], strlen(args[1]) + 1);
		} else {
			usage_error("unknown keyword \"%s\"; use one of: src dev timeout",
				    escape(*args));
		}
	}
	if (src)
		probe->src = find_host(src, NULL, AF_UNSPEC);
	probe->dst = find_host(host, port, src ? probe->src->ai_family : AF_UNSPEC);
}

static bool netns_mode_is_exclusive(void)
{
	FILE *shared = fopen("/sys/module/ib_core/parameters/netns_mode", "r");
	bool exclusive = shared && fgetc(shared) == 'N';

	if (shared)
		fclose(shared);
	return exclusive;
}

static void create_id(struct probe *probe)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();

	if (!channel && errno == ENODEV)
		errx(EXIT_SYSTEM, "there is no RDMA device, or rdma_ucm is not loaded%s",
		     netns_mode_is_exclusive() ?
		     "; in exclusive netns mode, other namespaces' devices are hidden" : "");
	if (!channel || rdma_create_id(channel, &probe->id, NULL, RDMA_PS_TCP))
		err(EXIT_SYSTEM, "cannot create an id");
	if (*probe->device.name &&
	    rdma_set_option(probe->id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_DEVICE, &probe->device,
			    sizeof(probe->device)))
		err(EXIT_SYSTEM, "cannot limit the probe to %s", escape(probe->device.name));
	/* Stock lacks the option; wait_for_event() gives up by itself there. */
	rdma_set_option(probe->id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
			&probe->timeout_ms, sizeof(probe->timeout_ms));
}

static int start_address(struct probe *probe)
{
	return rdma_resolve_addr(probe->id, probe->src ? probe->src->ai_addr : NULL,
				 probe->dst->ai_addr, probe->timeout_ms);
}

static int start_route(struct probe *probe)
{
	return rdma_resolve_route(probe->id, probe->timeout_ms);
}

static void interrupt(int signal)
{
}

static int start_connect(struct probe *probe)
{
	struct ibv_qp_init_attr qp = {
		.qp_type = IBV_QPT_RC,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	struct sigaction action = { .sa_handler = interrupt };
	int ret;

	if (rdma_create_qp(probe->id, NULL, &qp))
		err(EXIT_SYSTEM, "cannot create a QP");

	/* siw dials TCP inside the call, where only a signal ends the wait. */
	sigaction(SIGALRM, &action, NULL);
	alarm((probe->timeout_ms + 999) / 1000);
	ret = rdma_connect(probe->id, NULL);
	alarm(0);
	probe->gave_up = ret && errno == EINTR;
	if (probe->gave_up)
		errno = ETIMEDOUT;
	return ret;
}

static const struct step {
	const char *name;
	int (*start)(struct probe *probe);
	enum rdma_cm_event_type success;
} steps[] = {
	{ "address", start_address, RDMA_CM_EVENT_ADDR_RESOLVED },
	{ "route", start_route, RDMA_CM_EVENT_ROUTE_RESOLVED },
	{ "connect", start_connect, RDMA_CM_EVENT_ESTABLISHED },
};

/* Returns NULL on success, else what the program would have seen. */
static const char *wait_for_event(struct probe *probe, enum rdma_cm_event_type success)
{
	struct pollfd fd = { .fd = probe->id->channel->fd, .events = POLLIN };
	struct rdma_cm_event *event;
	const char *error = NULL;

	if (!poll(&fd, 1, probe->timeout_ms + GRACE_MS))
		return "no answer";
	if (rdma_get_cm_event(probe->id->channel, &event))
		err(EXIT_SYSTEM, "cannot read an event");
	if (event->event != success)
		error = format("%s, status %d", rdma_event_str(event->event), event->status);
	rdma_ack_cm_event(event);
	return error;
}

static void note_sequence(const struct record *rec, void *data)
{
	struct probe *probe = data;

	probe->last_seq = record_number(rec, RDMA_CM_A_SEQ);
}

static void find_failure(const struct record *rec, void *data)
{
	unsigned int reason = record_number(rec, RDMA_CM_A_REASON);
	struct probe *probe = data;

	if (!probe->failure && record_number(rec, RDMA_CM_A_SEQ) > probe->last_seq &&
	    record_number(rec, RDMA_CM_A_PID) == (uint64_t)getpid())
		probe->failure = describe(probe->gave_up ? RDMA_CM_R_PEER_TIMEOUT : reason, rec);
}

static bool take_step(struct probe *probe, const struct step *step, struct json_object *results)
{
	char error[128] = "";
	uint64_t us;

	if (probe->has_reasons)
		family_request(RDMA_CM_CMD_FAILURE_GET, note_sequence, probe);
	us = probe_now_us();
	/* A copy, since describing the failure reuses the buffers of format(). */
	snprintf(error, sizeof(error), "%s",
		 step->start(probe) ? strerror(errno) : wait_for_event(probe, step->success) ?: "");
	us = probe_now_us() - us;

	if (*error && probe->has_reasons)
		family_request(RDMA_CM_CMD_FAILURE_GET, find_failure, probe);
	report_step(results, probe->id,
		    &(struct outcome){ step->name, us, *error ? error : NULL, probe->failure });
	return !*error;
}

static bool try_frames(struct probe *probe, struct json_object *results)
{
	uint64_t start = probe_now_us();
	struct frames frames = check_frames(probe->id, probe->timeout_ms);

	return report_frames(results, &frames, probe_now_us() - start);
}

int cmd_probe(char **args)
{
	struct probe probe = { .timeout_ms = DEFAULT_TIMEOUT_MS };
	struct json_object *results = json_object_new_array();
	bool ok = true;

	parse_arguments(&probe, args);
	/* The first call into librdmacm may be what loads the modules. */
	create_id(&probe);
	probe.has_reasons = family_open();

	for (size_t i = 0; ok && i < ARRAY_SIZE(steps) - !probe.has_port; i++)
		ok = take_step(&probe, &steps[i], results);
	if (ok && probe.has_port) {
		ok = try_frames(&probe, results);
		rdma_disconnect(probe.id);
	}

	if (json_output)
		json_print(results);
	return ok ? EXIT_SUCCESS : EXIT_PROBE_STOPPED;
}
