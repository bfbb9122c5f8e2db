// SPDX-License-Identifier: GPL-2.0
/* One verb for each function of <rdma/ib_cm.h>. */
#include <rdma/ib_cache.h>

#include "client.h"

struct call {
	struct client_args args;
	struct client_id *id;
	struct ib_cm_id *cm_id;
	struct client_line *reply;
	u8 data[U8_MAX], info[U8_MAX];
	u8 data_len, info_len;
	struct sa_path_rec paths[4];
};

#define NUMBER(name)	arg_number(&call->args, #name)
#define FIELD(name)	.name = arg_number(&call->args, #name)
#define DATA		(call->data_len ? call->data : NULL)
#define INFO		(call->info_len ? call->info : NULL)

static int do_create(struct call *call)
{
	struct ib_device *device = client_device(arg_text(&call->args, "device"));
	struct ib_cm_id *cm_id;

	if (!device)
		return -ENODEV;
	cm_id = ib_create_cm_id(device, client_handler, NULL);
	if (IS_ERR(cm_id))
		return PTR_ERR(cm_id);
	call->id = client_adopt(cm_id);
	cm_id->context = (void *)(uintptr_t)call->id->handle;
	return 0;
}

static int do_insert_listen(struct call *call)
{
	struct ib_device *device = client_device(arg_text(&call->args, "device"));
	bool other = NUMBER(other_handler);
	__be64 service_id = cpu_to_be64(NUMBER(service_id));
	struct ib_cm_id *cm_id;

	if (!device)
		return -ENODEV;
	cm_id = ib_cm_insert_listen(device, other ? client_other_handler : client_handler,
				    service_id);
	if (IS_ERR(cm_id))
		return PTR_ERR(cm_id);
	call->id = client_adopt(cm_id);
	return 0;
}

/* A value holds no spaces, so each becomes a tilde. */
static int do_reject_msg(struct call *call)
{
	line_add(call->reply, " text=%s", ibcm_reject_msg(NUMBER(reason)));
	strreplace(call->reply->text + 1, ' ', '~');
	return 0;
}

static int do_destroy(struct call *call)
{
	client_destroy(call->id);
	return 0;
}

/* Changes what a client may write to, and the handler's reaction. */
static int do_set(struct call *call)
{
	struct client_reaction *reaction = &call->id->reaction;
	const char *event = arg_text(&call->args, "on");

	if (NUMBER(remote_cm_qpn))
		call->cm_id->remote_cm_qpn = NUMBER(remote_cm_qpn);
	if (NUMBER(outlives_device))
		call->id->outlives_device = true;
	if (event) {
		*reaction = (struct client_reaction) { FIELD(sleep_ms), FIELD(ret) };
		strscpy(reaction->event, event, sizeof(reaction->event));
		strscpy(reaction->call, arg_text(&call->args, "call") ?: "",
			sizeof(reaction->call));
	}
	return 0;
}

static int do_listen(struct call *call)
{
	return ib_cm_listen(call->cm_id, cpu_to_be64(NUMBER(service_id)));
}

/* With "sgid_attr=1", the entry of the path's source GID. The caller puts it. */
static const struct ib_gid_attr *find_sgid_attr(struct call *call, struct sa_path_rec *path)
{
	const struct ib_gid_attr *attr;

	if (!NUMBER(sgid_attr) || !path)
		return NULL;
	attr = rdma_find_gid(call->id->device, &path->sgid, sa_conv_pathrec_to_gid_type(path),
			     NULL);
	return IS_ERR(attr) ? NULL : attr;
}

static int do_req(struct call *call)
{
	struct ib_cm_req_param param = {
		.primary_path = arg_path(&call->args, "path", &call->paths[0]),
		.primary_path_inbound = arg_path(&call->args, "inbound", &call->paths[1]),
		.primary_path_outbound = arg_path(&call->args, "outbound", &call->paths[2]),
		.alternate_path = arg_path(&call->args, "alt", &call->paths[3]),
		.service_id = cpu_to_be64(NUMBER(service_id)),
		FIELD(qp_num), FIELD(qp_type), FIELD(starting_psn), FIELD(responder_resources),
		FIELD(initiator_depth), FIELD(remote_cm_response_timeout), FIELD(flow_control),
		FIELD(local_cm_response_timeout), FIELD(retry_count), FIELD(rnr_retry_count),
		FIELD(max_cm_retries), FIELD(srq), FIELD(ece.vendor_id), FIELD(ece.attr_mod),
		.private_data = DATA, .private_data_len = call->data_len,
	};
	int ret;

	param.ppath_sgid_attr = find_sgid_attr(call, param.primary_path);
	ret = ib_send_cm_req(call->cm_id, &param);
	if (param.ppath_sgid_attr)
		rdma_put_gid_attr(param.ppath_sgid_attr);
	return ret;
}

static int do_rep(struct call *call)
{
	struct ib_cm_rep_param param = {
		FIELD(qp_num), FIELD(starting_psn), FIELD(responder_resources),
		FIELD(initiator_depth), FIELD(failover_accepted), FIELD(flow_control),
		FIELD(rnr_retry_count), FIELD(srq), FIELD(ece.vendor_id), FIELD(ece.attr_mod),
		.private_data = DATA, .private_data_len = call->data_len,
	};

	return ib_send_cm_rep(call->cm_id, &param);
}

static int do_rtu(struct call *call)
{
	return ib_send_cm_rtu(call->cm_id, DATA, call->data_len);
}

static int do_dreq(struct call *call)
{
	return ib_send_cm_dreq(call->cm_id, DATA, call->data_len);
}

static int do_drep(struct call *call)
{
	return ib_send_cm_drep(call->cm_id, DATA, call->data_len);
}

static int do_rej(struct call *call)
{
	return ib_send_cm_rej(call->cm_id, NUMBER(reason), INFO, call->info_len, DATA,
			      call->data_len);
}

#ifdef HAVE_IB_PREPARE_CM_MRA
static int do_prepare_mra(struct call *call)
{
	return ib_prepare_cm_mra(call->cm_id);
}
#else
#define PREPARED_TIMEOUT 24

static int do_prepare_mra(struct call *call)
{
	return ib_send_cm_mra(call->cm_id, PREPARED_TIMEOUT | IB_CM_MRA_FLAG_DELAY, NULL, 0);
}

static int do_mra(struct call *call)
{
	return ib_send_cm_mra(call->cm_id, NUMBER(service_timeout), DATA, call->data_len);
}
#endif

static int do_notify(struct call *call)
{
	enum ib_event_type event = NUMBER(event);
	unsigned long flags;
	int ret;

	/* Drivers report a QP's events from their interrupt handlers. */
	local_irq_save(flags);
	ret = ib_cm_notify(call->cm_id, event);
	local_irq_restore(flags);
	return ret;
}

static int do_init_qp_attr(struct call *call)
{
	struct ib_qp_attr attr = { FIELD(qp_state) };
	int mask = 0;
	int ret = ib_cm_init_qp_attr(call->cm_id, &attr, &mask);

	if (!ret)
		line_add_qp_attr(call->reply, &attr, mask);
	return ret;
}

static int do_sidr_req(struct call *call)
{
	struct ib_cm_sidr_req_param param = {
		.path = arg_path(&call->args, "path", &call->paths[0]),
		.service_id = cpu_to_be64(NUMBER(service_id)),
		FIELD(timeout_ms), FIELD(max_cm_retries),
		.private_data = DATA, .private_data_len = call->data_len,
	};
	int ret;

	param.sgid_attr = find_sgid_attr(call, param.path);
	ret = ib_send_cm_sidr_req(call->cm_id, &param);
	if (param.sgid_attr)
		rdma_put_gid_attr(param.sgid_attr);
	return ret;
}

static int do_sidr_rep(struct call *call)
{
	struct ib_cm_sidr_rep_param param = {
		.info = INFO,
		.info_length = call->info_len,
		FIELD(qp_num), FIELD(qkey), FIELD(status),
		FIELD(ece.vendor_id), FIELD(ece.attr_mod),
		.private_data = DATA, .private_data_len = call->data_len,
	};

	return ib_send_cm_sidr_rep(call->cm_id, &param);
}

enum { NO_ID, SLEEPS, SLEEPS_WITH_DATA, NEVER_SLEEPS };

static const struct verb {
	const char *name;
	int (*run)(struct call *call);
	int context;
} verbs[] = {
	{ "create", do_create, NO_ID },
	{ "insert_listen", do_insert_listen, NO_ID },
	{ "reject_msg", do_reject_msg, NO_ID },
	{ "destroy", do_destroy, SLEEPS },
	{ "set", do_set, SLEEPS },
	{ "listen", do_listen, NEVER_SLEEPS },
	{ "req", do_req, SLEEPS },
	{ "rep", do_rep, NEVER_SLEEPS },
	{ "rtu", do_rtu, SLEEPS_WITH_DATA },
	{ "dreq", do_dreq, NEVER_SLEEPS },
	{ "drep", do_drep, SLEEPS_WITH_DATA },
	{ "rej", do_rej, NEVER_SLEEPS },
	{ "prepare_mra", do_prepare_mra, NEVER_SLEEPS },
#ifndef HAVE_IB_PREPARE_CM_MRA
	{ "mra", do_mra, SLEEPS_WITH_DATA },
#endif
	{ "notify", do_notify, NEVER_SLEEPS },
	{ "init_qp_attr", do_init_qp_attr, NEVER_SLEEPS },
	{ "sidr_req", do_sidr_req, SLEEPS },
	{ "sidr_rep", do_sidr_rep, NEVER_SLEEPS },
	{}
};

/* A call that must not sleep is made under a spinlock, where the debug kernel would notice. */
static int run_verb(const struct verb *verb, struct call *call)
{
	static DEFINE_SPINLOCK(no_sleeping);
	int ret;

	call->data_len = arg_bytes(&call->args, "private_data", call->data);
	call->info_len = arg_bytes(&call->args, "info", call->info);
	if (verb->context < SLEEPS_WITH_DATA ||
	    (verb->context == SLEEPS_WITH_DATA && call->data_len))
		return verb->run(call);
	spin_lock(&no_sleeping);
	ret = verb->run(call);
	spin_unlock(&no_sleeping);
	return ret;
}

static int make_call(struct call *call, bool in_handler)
{
	const struct verb *verb = verbs;
	struct client_line *line;
	int ret;

	while (verb->name && strcmp(verb->name, call->args.verb))
		verb++;
	if (!verb->name)
		return -EOPNOTSUPP;
	call->cm_id = call->id ? call->id->cm_id : NULL;
	if (verb->context != NO_ID && !call->cm_id)
		return -ENOENT;
	ret = run_verb(verb, call);

	line = line_new(in_handler ? "HANDLER_CALLED" : "RETURN", call->id ? call->id->handle : 0);
	line_add(line, " ret=%d%s", ret, call->reply->text);
	if (call->id && call->id->cm_id)
		line_add_id(line, call->id->cm_id);
	client_queue(line);
	return args_understood(&call->args) ? 0 : -EINVAL;
}

/* @self is the id whose handler makes the call, or NULL. */
int client_call(char *text, struct client_id *self)
{
	struct call *call = kzalloc(sizeof(*call), GFP_KERNEL | __GFP_NOFAIL);
	int ret;

	call->reply = line_new(NULL, 0);
	args_split(&call->args, text);
	call->id = self ?: client_find(NUMBER(id));
	ret = make_call(call, self);
	kfree(call->reply);
	kfree(call);
	return ret;
}
