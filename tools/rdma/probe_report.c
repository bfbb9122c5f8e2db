// SPDX-License-Identifier: GPL-2.0
/* The results of rdmacm probe: a JSON array of steps, each also printed as text without -j. */
#include "probe.h"

/* iWARP has no path; librdmacm leaves its GIDs empty there. */
static void add_facts(struct json_object *obj, struct rdma_cm_id *id)
{
	struct rdma_addr *addr = &id->route.addr;
	int family = addr->src_addr.sa_family;
	void *src = family == AF_INET ? (void *)&addr->src_sin.sin_addr : &addr->src_sin6.sin6_addr;

	json_add_string(obj, "device", ibv_get_device_name(id->verbs->device));
	json_add_number(obj, "device_port", id->port_num);
	json_add_string(obj, "src", format_address(family, src));
	if (id->verbs->device->transport_type != IBV_TRANSPORT_IB)
		return;
	json_add_string(obj, "sgid", format_address(AF_INET6, &addr->addr.ibaddr.sgid));
	if (id->route.num_paths) {
		json_add_string(obj, "dgid", format_address(AF_INET6, &id->route.path_rec->dgid));
		json_add_number(obj, "mtu", 128 << id->route.path_rec->mtu);
	}
}

static void print_heading(const char *step, const char *result, uint64_t us)
{
	printf("%-8s %-6s %10.3f ms  ", step, result, us / 1e3);
}

static void print_step(struct json_object *obj, struct rdma_cm_id *id,
		       const struct outcome *outcome)
{
	static const char *const facts[] = { "src", "sgid", "dgid", "mtu" };

	print_heading(outcome->step, outcome->error ? "FAILED" : "ok", outcome->us);
	if (outcome->error) {
		puts(json_string(obj, "error"));
		if (outcome->failure) {
			printf("    Reason: %s\n", json_string(outcome->failure, "reason"));
			print_explanation(outcome->failure);
		}
		return;
	}
	printf("dev %s/%u", escape(ibv_get_device_name(id->verbs->device)), id->port_num);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (json_string(obj, facts[i]))
			printf(" %s %s", facts[i], json_string(obj, facts[i]));
	putchar('\n');
	fflush(stdout);
}

/* @results takes over the failure. Only a step that succeeded needs @id. */
void report_step(struct json_object *results, struct rdma_cm_id *id, const struct outcome *outcome)
{
	struct json_object *obj = json_object_new_object();

	json_add_string(obj, "step", outcome->step);
	json_object_object_add(obj, "ok", json_object_new_boolean(!outcome->error));
	json_add_number(obj, "time_us", outcome->us);
	if (outcome->error)
		json_add_string(obj, "error", outcome->error);
	else
		add_facts(obj, id);
	if (outcome->failure)
		json_object_object_add(obj, "failure", outcome->failure);

	if (!json_output)
		print_step(obj, id, outcome);
	json_object_array_add(results, obj);
}

static void report_lost_frames(struct json_object *results, const struct frames *frames,
			       uint64_t us)
{
	static const struct reason lost = {
		"The connection has a path MTU of %u bytes, but the largest frame that the peer acknowledged had %u. Small messages will work, and larger ones will hang.",
		"The MTU in \"ip link\" on both hosts, and of each switch, router and tunnel between them. Raise the smallest, or lower this host's.",
	};
	struct outcome outcome = {
		.step = "frames",
		.us = us,
		.error = format("frames of %u bytes do not reach the peer", frames->mtu),
		.failure = json_object_new_object(),
	};

	json_add_string(outcome.failure, "reason", reason_name(RDMA_CM_R_MTU_MISMATCH));
	json_add_string(outcome.failure, "text", format(lost.text, frames->mtu, frames->largest));
	json_add_string(outcome.failure, "check", lost.check);
	report_step(results, NULL, &outcome);
}

/*
 * Scripts expect "connect" to be the last step of a good probe, so the result is a member of
 * that step. Only lost frames are also a step of their own, which failed; then this returns false.
 */
bool report_frames(struct json_object *results, const struct frames *frames, uint64_t us)
{
	size_t connect_step = json_object_array_length(results) - 1;
	bool lost = !frames->unchecked && frames->largest < frames->mtu;
	struct json_object *obj;

	obj = json_member(json_object_array_get_idx(results, connect_step), "frames");
	json_add_string(obj, "result", frames->unchecked ? "unchecked" : lost ? "lost" : "ok");
	if (frames->mtu)
		json_add_number(obj, "mtu", frames->mtu);
	if (frames->unchecked)
		json_add_string(obj, "text", frames->unchecked);
	else
		json_add_number(obj, "largest", frames->largest);

	if (lost) {
		report_lost_frames(results, frames, us);
	} else if (!json_output) {
		print_heading("frames", frames->unchecked ? "-" : "ok", us);
		if (frames->unchecked)
			printf("not checked: %s\n", frames->unchecked);
		else
			printf("frames of %u bytes reach the peer\n", frames->mtu);
	}
	return !lost;
}
