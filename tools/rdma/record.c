// SPDX-License-Identifier: GPL-2.0
/* The attributes of ids, failures, endings, peers and state changes, as text and as JSON. */
#include <linux/genetlink.h>

#include "rdmacm.h"

static const struct field {
	const char *key;
	enum mnl_attr_data_type type;
	const char *(*name)(unsigned int value);
} fields[RDMA_CM_A_MAX + 1] = {
	[RDMA_CM_A_ID]		 = { "id", MNL_TYPE_U64 },
	[RDMA_CM_A_PS]		 = { "ps", MNL_TYPE_U32, port_space_name },
	[RDMA_CM_A_QP_TYPE]	 = { "qp_type", MNL_TYPE_U32, qp_type_name },
	[RDMA_CM_A_SRC_ADDR]	 = { "src", MNL_TYPE_BINARY },
	[RDMA_CM_A_DST_ADDR]	 = { "dst", MNL_TYPE_BINARY },
	[RDMA_CM_A_DEVICE]	 = { "device", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_PORT]	 = { "device_port", MNL_TYPE_U32 },
	[RDMA_CM_A_NETDEV]	 = { "netdev", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_UID]		 = { "uid", MNL_TYPE_U32 },
	[RDMA_CM_A_PID]		 = { "pid", MNL_TYPE_U32 },
	[RDMA_CM_A_COMM]	 = { "comm", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_MODULE]	 = { "module", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_REASON]	 = { "reason", MNL_TYPE_U32, reason_name },
	[RDMA_CM_A_STATE]	 = { "state", MNL_TYPE_U32, state_name },
	[RDMA_CM_A_OLD_STATE]	 = { "old_state", MNL_TYPE_U32, state_name },
	[RDMA_CM_A_CONN_BACKEND] = { "conn_backend", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_LINK_BACKEND] = { "link_backend", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_QPN]		 = { "qpn", MNL_TYPE_U32 },
	[RDMA_CM_A_BACKLOG]	 = { "backlog", MNL_TYPE_U32 },
	[RDMA_CM_A_UNREAD]	 = { "unread", MNL_TYPE_U32 },
	[RDMA_CM_A_HELD]	 = { "held", MNL_TYPE_U32 },
	[RDMA_CM_A_SEQ]		 = { "seq", MNL_TYPE_U64 },
	[RDMA_CM_A_TIME]	 = { "time", MNL_TYPE_U64 },
	[RDMA_CM_A_STATUS]	 = { "status", MNL_TYPE_U32 },
	[RDMA_CM_A_VALUE]	 = { "value", MNL_TYPE_U32 },
	[RDMA_CM_A_OTHER]	 = { "other", MNL_TYPE_NUL_STRING },
	[RDMA_CM_A_KEY]		 = { NULL, MNL_TYPE_U32 },
	[RDMA_CM_A_COUNT]	 = { "count", MNL_TYPE_U64 },
	[RDMA_CM_A_AGE]		 = { "age_ms", MNL_TYPE_U64 },
	[RDMA_CM_A_PATH_MTU]	 = { "path_mtu", MNL_TYPE_U32 },
	[RDMA_CM_A_PORT_MTU]	 = { "port_mtu", MNL_TYPE_U32 },
	[RDMA_CM_A_TOS]		 = { "tos", MNL_TYPE_U32 },
	[RDMA_CM_A_PEER_QPN]	 = { "peer_qpn", MNL_TYPE_U32 },
	[RDMA_CM_A_REPEATS]	 = { "repeats", MNL_TYPE_U32 },
	[RDMA_CM_A_CONNECT_TIMEOUT] = { "connect_timeout_ms", MNL_TYPE_U32 },
	[RDMA_CM_A_KEEPALIVE]	 = { "keepalive_ms", MNL_TYPE_U32 },
	[RDMA_CM_A_PERSIST]	 = { "persist", MNL_TYPE_FLAG },
	[RDMA_CM_A_RULES]	 = { "rules", MNL_TYPE_BINARY },
	[RDMA_CM_A_FIRST_TIME]	 = { "first_time", MNL_TYPE_U64 },
	[RDMA_CM_A_LIMIT]	 = { "limit", MNL_TYPE_U32 },
	[RDMA_CM_A_LIFETIME]	 = { "lifetime_ms", MNL_TYPE_U64 },
	[RDMA_CM_A_ENDED_BY]	 = { "ended_by", MNL_TYPE_U32, side_name },
	[RDMA_CM_A_HOW]		 = { "how", MNL_TYPE_U32, ending_name },
	[RDMA_CM_A_QP_STATE]	 = { "qp_state", MNL_TYPE_U32, qp_state_name },
	[RDMA_CM_A_UNANSWERED]	 = { "unanswered", MNL_TYPE_FLAG },
	[RDMA_CM_A_EVENT]	 = { "event", MNL_TYPE_U32, net_event_name },
	[RDMA_CM_A_EVENT_AGE]	 = { "event_age_ms", MNL_TYPE_U32 },
	[RDMA_CM_A_KILLER]	 = { "killer", MNL_TYPE_NESTED },
	[RDMA_CM_A_CONNECTIONS]	 = { "connections", MNL_TYPE_U32 },
	[RDMA_CM_A_ESTABLISHED]	 = { "established", MNL_TYPE_U64 },
	[RDMA_CM_A_FAILURES]	 = { "failures", MNL_TYPE_U64 },
	[RDMA_CM_A_RESPONSE_TIME] = { "response_time_us", MNL_TYPE_U32 },
	[RDMA_CM_A_SUM]		 = { NULL, MNL_TYPE_U64 },
};

/* Attributes of a newer kernel, or of the wrong size, are passed over. */
static int keep_attr(const struct nlattr *attr, void *data)
{
	unsigned int type = mnl_attr_get_type(attr);
	struct record *rec = data;

	if (type <= RDMA_CM_A_MAX && !mnl_attr_validate(attr, fields[type].type))
		rec->attr[type] = attr;
	return MNL_CB_OK;
}

void record_parse(struct record *rec, const void *payload, size_t len)
{
	*rec = (struct record){ .payload = payload, .len = len };
	mnl_attr_parse_payload(payload, len, keep_attr, rec);
}

void record_parse_nest(struct record *rec, const struct nlattr *nest)
{
	record_parse(rec, mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest));
}

void record_parse_message(struct record *rec, const struct nlmsghdr *nlh)
{
	size_t len = mnl_nlmsg_get_payload_len(nlh);

	record_parse(rec, mnl_nlmsg_get_payload_offset(nlh, GENL_HDRLEN),
		     len > GENL_HDRLEN ? len - GENL_HDRLEN : 0);
}

/* Zero if the attribute is absent. */
uint64_t record_number(const struct record *rec, int type)
{
	const struct nlattr *attr = rec->attr[type];

	if (!attr)
		return 0;
	return fields[type].type == MNL_TYPE_U64 ? mnl_attr_get_u64(attr) : mnl_attr_get_u32(attr);
}

static const char *rules_text(const struct nlattr *attr)
{
	const uint32_t *prefs = mnl_attr_get_payload(attr);
	const char *text = "";

	for (size_t i = 0; i < mnl_attr_get_payload_len(attr) / sizeof(*prefs); i++)
		text = format("%s%s%u", text, i ? "," : "", prefs[i]);
	return text;
}

/* Safe for a terminal; NULL if the attribute is absent. */
const char *record_text(const struct record *rec, int type)
{
	struct endpoint ep;

	if (!rec->attr[type])
		return NULL;
	if (type == RDMA_CM_A_RULES)
		return rules_text(rec->attr[type]);
	if (fields[type].type == MNL_TYPE_BINARY)
		return record_endpoint(rec, type, &ep) ? endpoint_text(&ep) : NULL;
	if (fields[type].type == MNL_TYPE_NUL_STRING)
		return escape(mnl_attr_get_str(rec->attr[type]));
	if (fields[type].name)
		return fields[type].name(record_number(rec, type));
	if (type == RDMA_CM_A_STATUS)
		return format("%d", (int32_t)record_number(rec, type));
	return format("%ju", (uintmax_t)record_number(rec, type));
}

const char *record_column(const struct record *rec, int type)
{
	return record_text(rec, type) ?: "-";
}

const char *record_device(const struct record *rec)
{
	const char *name = record_column(rec, RDMA_CM_A_DEVICE);

	if (!rec->attr[RDMA_CM_A_DEVICE] || !record_number(rec, RDMA_CM_A_PORT))
		return name;
	return format("%s/%s", name, record_text(rec, RDMA_CM_A_PORT));
}

const char *record_owner(const struct record *rec)
{
	if (rec->attr[RDMA_CM_A_MODULE])
		return format("[%s]", record_text(rec, RDMA_CM_A_MODULE));
	if (rec->attr[RDMA_CM_A_PID])
		return format("%s(%s)", record_column(rec, RDMA_CM_A_COMM),
			      record_text(rec, RDMA_CM_A_PID));
	if (rec->attr[RDMA_CM_A_UID])
		return format("uid=%s", record_text(rec, RDMA_CM_A_UID));
	return "-";
}

static void add_rules(struct json_object *obj, const char *key, const struct nlattr *attr)
{
	struct json_object *list = json_object_new_array();
	const uint32_t *prefs = mnl_attr_get_payload(attr);

	for (size_t i = 0; i < mnl_attr_get_payload_len(attr) / sizeof(*prefs); i++)
		json_object_array_add(list, json_object_new_uint64(prefs[i]));
	json_object_object_add(obj, key, list);
}

static void add_number(struct json_object *obj, const struct record *rec, int type)
{
	const struct field *field = &fields[type];
	uint64_t number = record_number(rec, type);

	if (field->name)
		json_add_string(obj, field->key, field->name(number));
	else if (type == RDMA_CM_A_TIME || type == RDMA_CM_A_FIRST_TIME)
		json_add_string(obj, field->key, format_time(number, "%FT%T.#%z"));
	else if (type == RDMA_CM_A_STATUS)
		json_object_object_add(obj, field->key, json_object_new_int(number));
	else
		json_add_number(obj, field->key, number);
}

struct json_object *record_json(const struct record *rec)
{
	struct json_object *obj = json_object_new_object();

	for (int type = 0; type <= RDMA_CM_A_MAX; type++) {
		const struct nlattr *attr = rec->attr[type];
		const char *key = fields[type].key;
		struct endpoint ep;
		struct record nest;

		if (!attr || !key)
			continue;
		switch (fields[type].type) {
		case MNL_TYPE_BINARY:
			if (type == RDMA_CM_A_RULES)
				add_rules(obj, key, attr);
			else if (record_endpoint(rec, type, &ep))
				json_object_object_add(obj, key, endpoint_json(&ep));
			break;
		case MNL_TYPE_NUL_STRING:
			json_add_string(obj, key, mnl_attr_get_str(attr));
			break;
		case MNL_TYPE_FLAG:
			json_object_object_add(obj, key, json_object_new_boolean(true));
			break;
		case MNL_TYPE_NESTED:
			record_parse_nest(&nest, attr);
			json_object_object_add(obj, key, record_json(&nest));
			break;
		default:
			add_number(obj, rec, type);
		}
	}
	return obj;
}
