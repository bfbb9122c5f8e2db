// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "wire.h"

#define HEADER_SIZE	24
#define FIRST_ATTR_ID	0x10

enum kind { NUMBER, BYTES, GID };

/* @start counts bits from the first byte's most significant one. */
struct field {
	const char *key;
	unsigned int start, bits;
	enum kind kind;
};

#define AT(byte, bit)		(((byte) + HEADER_SIZE) * 8 + (bit))
#define NUM(key, byte, bit, bits) { #key, AT(byte, bit), bits, NUMBER }
#define GID_AT(key, byte)	{ #key, AT(byte, 0), 128, GID }
#define BYTES_AT(key, byte, len) { #key, AT(byte, 0), (len) * 8, BYTES }
#define DATA_AT(byte, len)	BYTES_AT(private_data, byte, len)
#define LOCAL_ID		NUM(local_id, 0, 0, 32)
#define REMOTE_ID		NUM(remote_id, 4, 0, 32)

static const struct field header[] = {
	{ "base_version", 0, 8 }, { "class", 8, 8 }, { "class_version", 16, 8 },
	{ "method", 24, 8 }, { "mad_status", 32, 16 }, { "tid", 64, 64 }, { "attr_id", 128, 16 },
	{ "attr_mod", 160, 32 }, {}
};

static const struct field grh[] = {
	{ "grh.version", 0, 4 }, { "grh.traffic_class", 4, 8 }, { "grh.flow_label", 12, 20 },
	{ "grh.next_header", 48, 8 }, { "grh.hop_limit", 56, 8 },
	{ "grh.sgid", GRH_SGID * 8, 128, GID }, { "grh.dgid", GRH_DGID * 8, 128, GID }, {}
};

/* In the order of their attribute ids. */
static const struct layout {
	const char *name;
	struct field fields[48];
} layouts[] = {
	{ "REQ", {
		NUM(local_id, 0, 0, 32), NUM(vendor_id, 5, 0, 24), NUM(service_id, 8, 0, 64),
		NUM(ca_guid, 16, 0, 64), NUM(qkey, 28, 0, 32), NUM(qpn, 32, 0, 24),
		NUM(responder_resources, 35, 0, 8), NUM(eecn, 36, 0, 24),
		NUM(initiator_depth, 39, 0, 8), NUM(remote_eecn, 40, 0, 24),
		NUM(remote_cm_timeout, 43, 0, 5), NUM(transport, 43, 5, 2),
		NUM(flow_control, 43, 7, 1), NUM(psn, 44, 0, 24), NUM(local_cm_timeout, 47, 0, 5),
		NUM(retry_count, 47, 5, 3), NUM(pkey, 48, 0, 16), NUM(mtu, 50, 0, 4),
		NUM(rnr_retry_count, 50, 5, 3), NUM(max_cm_retries, 51, 0, 4), NUM(srq, 51, 4, 1),
		NUM(extended_transport, 51, 5, 3),
		NUM(path.local_lid, 52, 0, 16), NUM(path.remote_lid, 54, 0, 16),
		GID_AT(path.local_gid, 56), GID_AT(path.remote_gid, 72),
		NUM(path.flow_label, 88, 0, 20), NUM(path.rate, 91, 2, 6),
		NUM(path.traffic_class, 92, 0, 8), NUM(path.hop_limit, 93, 0, 8),
		NUM(path.sl, 94, 0, 4), NUM(path.subnet_local, 94, 4, 1),
		NUM(path.ack_timeout, 95, 0, 5),
		NUM(alt.local_lid, 96, 0, 16), NUM(alt.remote_lid, 98, 0, 16),
		GID_AT(alt.local_gid, 100), GID_AT(alt.remote_gid, 116),
		NUM(alt.flow_label, 132, 0, 20), NUM(alt.rate, 135, 2, 6),
		NUM(alt.traffic_class, 136, 0, 8), NUM(alt.hop_limit, 137, 0, 8),
		NUM(alt.sl, 138, 0, 4), NUM(alt.subnet_local, 138, 4, 1),
		NUM(alt.ack_timeout, 139, 0, 5),
		DATA_AT(140, 92) } },
	{ "MRA", {
		LOCAL_ID, REMOTE_ID, NUM(about, 8, 0, 2), NUM(service_timeout, 9, 0, 5),
		DATA_AT(10, 222) } },
	{ "REJ", {
		LOCAL_ID, REMOTE_ID, NUM(about, 8, 0, 2), NUM(ari_length, 9, 0, 7),
		NUM(reason, 10, 0, 16), BYTES_AT(ari, 12, 72), DATA_AT(84, 148) } },
	{ "REP", {
		LOCAL_ID, REMOTE_ID, NUM(qkey, 8, 0, 32), NUM(qpn, 12, 0, 24),
		NUM(vendor_high, 15, 0, 8),
		NUM(eecn, 16, 0, 24), NUM(vendor_middle, 19, 0, 8), NUM(psn, 20, 0, 24),
		NUM(vendor_low, 23, 0, 8), NUM(responder_resources, 24, 0, 8),
		NUM(initiator_depth, 25, 0, 8), NUM(ack_delay, 26, 0, 5), NUM(failover, 26, 5, 2),
		NUM(flow_control, 26, 7, 1), NUM(rnr_retry_count, 27, 0, 3), NUM(srq, 27, 3, 1),
		NUM(ca_guid, 28, 0, 64), DATA_AT(36, 196) } },
	{ "RTU", { LOCAL_ID, REMOTE_ID, DATA_AT(8, 224) } },
	{ "DREQ", { LOCAL_ID, REMOTE_ID, NUM(qpn, 8, 0, 24), DATA_AT(12, 220) } },
	{ "DREP", { LOCAL_ID, REMOTE_ID, DATA_AT(8, 224) } },
	{ "SIDR_REQ", {
		NUM(local_id, 0, 0, 32), NUM(pkey, 4, 0, 16), NUM(service_id, 8, 0, 64),
		DATA_AT(16, 216) } },
	{ "SIDR_REP", {
		NUM(remote_id, 0, 0, 32), NUM(status, 4, 0, 8), NUM(info_length, 5, 0, 8),
		NUM(vendor_high, 6, 0, 16), NUM(qpn, 8, 0, 24), NUM(vendor_low, 11, 0, 8),
		NUM(service_id, 12, 0, 64), NUM(qkey, 20, 0, 32), BYTES_AT(info, 24, 72),
		DATA_AT(96, 136) } },
	{ "LAP", {
		LOCAL_ID, REMOTE_ID, NUM(qpn, 12, 0, 24), NUM(remote_cm_timeout, 15, 0, 5),
		NUM(alt.local_lid, 20, 0, 16), NUM(alt.remote_lid, 22, 0, 16),
		GID_AT(alt.local_gid, 24), GID_AT(alt.remote_gid, 40),
		NUM(alt.flow_label, 56, 0, 20), NUM(alt.traffic_class, 59, 0, 8),
		NUM(alt.hop_limit, 60, 0, 8), NUM(alt.rate, 61, 2, 6), NUM(alt.sl, 62, 0, 4),
		NUM(alt.subnet_local, 62, 4, 1), NUM(alt.ack_timeout, 63, 0, 5),
		DATA_AT(64, 168) } },
	{ "APR", {
		LOCAL_ID, REMOTE_ID, NUM(info_length, 8, 0, 8), NUM(status, 9, 0, 8),
		BYTES_AT(info, 12, 72), DATA_AT(84, 148) } },
};

static const struct field *find(const struct field *field, const char *key)
{
	for (; field->key; field++)
		if (*field->key == *key && !strcmp(field->key, key))
			return field;
	return NULL;
}

/* The bytes that hold @field, as one number; @spare is how many bits follow it there. */
static __u64 load(const __u8 *bytes, const struct field *field, unsigned int *spare)
{
	unsigned int end = field->start + field->bits;
	__u64 word = 0;

	for (unsigned int i = field->start / 8; i * 8 < end; i++)
		word = word << 8 | bytes[i];
	*spare = -end % 8;
	return word;
}

static __u64 get(const __u8 *bytes, const struct field *field)
{
	unsigned int spare;
	__u64 word = load(bytes, field, &spare);

	return word >> spare & ~0ULL >> (64 - field->bits);
}

static __u64 parse_number(const char *value, __u64 old)
{
	return strtoull(value, NULL, 0) + (*value == '+' ? old : 0);
}

static void set_number(__u8 *bytes, const struct field *field, const char *value)
{
	__u64 mask = ~0ULL >> (64 - field->bits), old = get(bytes, field), word;
	unsigned int spare;

	word = load(bytes, field, &spare);
	word ^= ((parse_number(value, old) & mask) ^ old) << spare;
	for (int i = (field->start + field->bits - 1) / 8; i >= (int)field->start / 8; i--) {
		bytes[i] = word;
		word >>= 8;
	}
}

static bool set(__u8 *bytes, const struct field *fields, const struct pair *pair)
{
	const struct field *field = find(fields, pair->key);

	if (!field)
		return false;
	if (field->kind == GID)
		gid_parse(pair->value, bytes + field->start / 8);
	else if (field->kind == BYTES)
		bytes_parse(pair->value, bytes + field->start / 8, field->bits / 8);
	else
		set_number(bytes, field, pair->value);
	return true;
}

static void set_envelope(struct ibsim_tap_packet *packet, const struct pair *pair)
{
	if (set(packet->grh, grh, pair))
		packet->has_grh = true;
	else if (!strcmp(pair->key, "slid"))
		packet->slid = parse_number(pair->value, packet->slid);
	else if (!strcmp(pair->key, "dlid"))
		packet->dlid = parse_number(pair->value, packet->dlid);
	else if (!strcmp(pair->key, "sl"))
		packet->sl = parse_number(pair->value, 0);
	else if (!strcmp(pair->key, "bth_pkey"))
		packet->pkey = parse_number(pair->value, 0);
	else if (!strcmp(pair->key, "src_qp"))
		packet->src_qp = parse_number(pair->value, 0);
	else
		errx(1, "%s has no field %s", wire_name(packet), pair->key);
}

void wire_build(struct ibsim_tap_packet *packet, const char *line)
{
	const struct layout *layout = layouts;
	char *name = first_word(line);
	struct pair pair;

	while (strcmp(layout->name, name))
		if (++layout == layouts + ARRAY_SIZE(layouts))
			errx(1, "no such message: %s", line);
	*packet = (struct ibsim_tap_packet) {
		.src_qp = 1, .dest_qp = 1, .pkey = 0xffff, .len = sizeof(packet->mad),
		/* GRH: version 6, then a BTH. MAD: class CM in version 2, method Send. */
		.grh = { 0x60, [6] = 0x1b },
		.mad = { 1, 7, 2, 3, [17] = FIRST_ATTR_ID + (layout - layouts) },
	};
	while (next_pair(&line, &pair))
		if (!set(packet->mad, layout->fields, &pair) && !set(packet->mad, header, &pair))
			set_envelope(packet, &pair);
}

static const struct layout *layout_of(const struct ibsim_tap_packet *packet)
{
	static const struct layout unknown = { "UNKNOWN" };
	size_t index = (packet->mad[16] << 8 | packet->mad[17]) - FIRST_ATTR_ID;

	return index < ARRAY_SIZE(layouts) ? &layouts[index] : &unknown;
}

const char *wire_name(const struct ibsim_tap_packet *packet)
{
	return layout_of(packet)->name;
}

__u64 wire_get(const struct ibsim_tap_packet *packet, const char *key)
{
	const struct field *field = find(layout_of(packet)->fields, key) ?: find(header, key);

	return field ? get(packet->mad, field) : 0;
}

static void describe(FILE *out, const __u8 *bytes, const struct field *field)
{
	for (; field->key; field++) {
		fprintf(out, " %s=", field->key);
		if (field->kind == GID)
			fputs(gid_text(bytes + field->start / 8), out);
		else if (field->kind == BYTES)
			fputs(bytes_text(bytes + field->start / 8, field->bits / 8), out);
		else
			fprintf(out, "%#llx", get(bytes, field));
	}
}

const char *wire_describe(const struct ibsim_tap_packet *packet)
{
	char *result;
	size_t len;
	FILE *out = open_memstream(&result, &len);

	fprintf(out, "%s slid=%#x dlid=%#x sl=%u bth_pkey=%#x dest_qp=%#x len=%u grh=%u",
		wire_name(packet), packet->slid, packet->dlid, packet->sl, packet->pkey,
		packet->dest_qp, packet->len, packet->has_grh);
	if (packet->has_grh)
		describe(out, packet->grh, grh);
	describe(out, packet->mad, header);
	describe(out, packet->mad, layout_of(packet)->fields);
	fclose(out);
	return result;
}
