// SPDX-License-Identifier: GPL-2.0
/* Reads the "key=value" arguments of a call. */
#ifdef HAVE_HEX_H
#include <linux/hex.h>
#endif
#include <linux/inet.h>

#include "client.h"

void args_split(struct client_args *args, char *text)
{
	char *word;

	args->verb = strsep(&text, "\n ");
	while ((word = strsep(&text, "\n "))) {
		if (!*word)
			continue;
		if (args->count == CLIENT_MAX_ARGS || !strchr(word, '=')) {
			args->bad = true;
			return;
		}
		args->pairs[args->count].key = strsep(&word, "=");
		args->pairs[args->count++].value = word;
	}
}

const char *arg_text(struct client_args *args, const char *key)
{
	const char *value = NULL;

	for (unsigned int i = 0; i < args->count; i++) {
		if (*args->pairs[i].key != *key || strcmp(args->pairs[i].key, key))
			continue;
		args->pairs[i].used = true;
		value = args->pairs[i].value;
	}
	return value;
}

u64 arg_number(struct client_args *args, const char *key)
{
	const char *text = arg_text(args, key);
	bool negative = text && *text == '-';
	u64 value = 0;

	if (text && kstrtou64(text + negative, 0, &value))
		args->bad = true;
	return negative ? -value : value;
}

/* Returns how many bytes there are. */
u8 arg_bytes(struct client_args *args, const char *key, u8 bytes[U8_MAX])
{
	const char *text = arg_text(args, key);
	size_t len = text ? strlen(text) / 2 : 0;

	if (text && (*text != 'x' || len > U8_MAX || hex2bin(bytes, text + 1, len)))
		args->bad = true;
	return len;
}

static const char *member(char key[32], const char *name, const char *field)
{
	snprintf(key, 32, "%s.%s", name, field);
	return key;
}

static void arg_gid(struct client_args *args, const char *key, union ib_gid *gid)
{
	const char *text = arg_text(args, key);

	if (text && !in6_pton(text, -1, gid->raw, -1, NULL))
		args->bad = true;
}

#define MEMBER(field) arg_number(args, member(key, name, #field))

/* Fills @path from "@name.dgid" and so on. Returns it, or NULL without "@name.rec_type". */
struct sa_path_rec *arg_path(struct client_args *args, const char *name, struct sa_path_rec *path)
{
	u8 mac[U8_MAX] = {};
	char key[32];

	if (!arg_text(args, member(key, name, "rec_type")))
		return NULL;
	*path = (struct sa_path_rec) {
		.rec_type = MEMBER(rec_type),
		.flow_label = cpu_to_be32(MEMBER(flow_label)),
		.hop_limit = MEMBER(hop_limit),
		.traffic_class = MEMBER(traffic_class),
		.pkey = cpu_to_be16(MEMBER(pkey)),
		.sl = MEMBER(sl),
		.mtu = MEMBER(mtu),
		.rate = MEMBER(rate),
		.packet_life_time = MEMBER(packet_life_time),
		.reversible = 1,
	};
	arg_gid(args, member(key, name, "sgid"), &path->sgid);
	arg_gid(args, member(key, name, "dgid"), &path->dgid);
	sa_path_set_slid(path, MEMBER(slid));
	sa_path_set_dlid(path, MEMBER(dlid));
	if (arg_bytes(args, member(key, name, "dmac"), mac))
		sa_path_set_dmac(path, mac);
	return path;
}

/* A misspelt argument must fail the test, not count as 0. */
bool args_understood(const struct client_args *args)
{
	for (unsigned int i = 0; i < args->count; i++)
		if (!args->pairs[i].used)
			return false;
	return !args->bad;
}
