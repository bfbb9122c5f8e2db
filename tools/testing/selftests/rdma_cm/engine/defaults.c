// SPDX-License-Identifier: GPL-2.0
/* What makes a call or a message a valid one of its dialog: an RC connection on one subnet. */
#include <endian.h>
#include <infiniband/verbs.h>
#include <string.h>

#include "dialog.h"

#define IS(name)	(!strcmp(word, name))

const char *path_args(const struct dialog *d, const char *name)
{
	return text("%1$s.rec_type=%2$d %1$s.sgid=%3$s %1$s.dgid=%4$s %1$s.slid=%5$u\n"
		    "%1$s.dlid=%6$u %1$s.pkey=0xffff %1$s.mtu=%7$d %1$s.packet_life_time=%8$d",
		    name,
		    d->own_lid ? PATH_IB : PATH_ROCE_V2, d->own_gid, d->peer_gid, d->own_lid,
		    d->peer_lid, IBV_MTU_1024, PACKET_LIFE);
}

static const char *request_args(const struct dialog *d)
{
	return text("%s service_id=%#llx max_cm_retries=%d%s", path_args(d, "path"), d->service_id,
		    CM_RETRIES, d->own_lid ? "" : " sgid_attr=1 path.hop_limit=64");
}

static const char *call_defaults(const struct dialog *d, const char *word)
{
	if (IS("create"))
		return text("device=%s", d->device);
	if (IS("insert_listen"))
		return text("device=%s service_id=%#llx", d->device, d->service_id);
	if (IS("listen"))
		return text("service_id=%#llx", d->service_id);
	if (IS("req"))
		return text("%s qp_type=%d qp_num=%u starting_psn=%u\n"
			    "remote_cm_response_timeout=%d local_cm_response_timeout=%d",
			    request_args(d), IBV_QPT_RC, d->own_qpn, OWN_PSN, CM_TIMEOUT,
			    CM_TIMEOUT);
	if (IS("rep"))
		return text("qp_num=%u starting_psn=%u", d->own_qpn, OWN_PSN);
	if (IS("rej"))
		return "reason=28";
	if (IS("mra"))
		return text("service_timeout=%d", SERVICE_TIMEOUT);
	if (IS("sidr_req"))
		return text("%s timeout_ms=%d", request_args(d), REP_WAIT_MS);
	return "";
}

const char *complete_call(const struct dialog *d, const char *line)
{
	const char *word = first_word(line);

	return text("%s id=%u %s%s", word, d->id, call_defaults(d, word), line + strlen(word));
}

static const char *path_fields(const struct dialog *d, const char *name, __u32 own_lid,
			       const char *own_gid)
{
	return text("%1$s.local_lid=%2$u %1$s.remote_lid=%3$u %1$s.local_gid=%4$s\n"
		    "%1$s.remote_gid=%5$s %1$s.subnet_local=%6$d %1$s.ack_timeout=%7$d", name,
		    d->peer_lid ?: 0xffff, own_lid ?: 0xffff, d->peer_gid, own_gid, !!own_lid,
		    PACKET_LIFE + 1);
}

static const char *msg_defaults(const struct dialog *d, const char *word)
{
	const char *ids = text("local_id=%u remote_id=%u", d->peer_id, d->own_id);
	__be64 guid = htobe64(d->peer_guid);

	if (IS("REQ"))
		return text("local_id=%u service_id=%#llx ca_guid=%#llx qpn=%u psn=%u pkey=0xffff\n"
			    "mtu=%d remote_cm_timeout=%d local_cm_timeout=%d max_cm_retries=%d %s",
			    d->peer_id, d->service_id, d->peer_guid, d->peer_qpn, PEER_PSN,
			    IBV_MTU_1024, CM_TIMEOUT, CM_TIMEOUT, CM_RETRIES,
			    path_fields(d, "path", d->own_lid, d->own_gid));
	if (IS("MRA"))
		return text("%s service_timeout=%d", ids, SERVICE_TIMEOUT);
	/* The GUID counts only with ari_length=8. */
	if (IS("REJ"))
		return text("%s reason=28 ari=%s", ids, bytes_text(&guid, sizeof(guid)));
	if (IS("REP"))
		return text("%s ca_guid=%#llx qpn=%u psn=%u", ids, d->peer_guid, d->peer_qpn,
			    PEER_PSN);
	if (IS("DREQ"))
		return text("%s qpn=%u", ids, d->own_qpn);
	if (IS("SIDR_REQ"))
		return text("local_id=%u service_id=%#llx pkey=0xffff", d->peer_id, d->service_id);
	if (IS("SIDR_REP"))
		return text("remote_id=%u service_id=%#llx", d->own_id, d->service_id);
	if (IS("LAP"))
		return text("%s qpn=%u remote_cm_timeout=%d %s", ids, d->own_qpn, CM_TIMEOUT,
			    path_fields(d, "alt", IBSIM_LID(0, 2), IBSIM_GID(0, 2)));
	return ids;
}

const char *complete_msg(const struct dialog *d, const char *line)
{
	const char *word = first_word(line);
	const char *address = d->own_lid ? text("slid=%u dlid=%u", d->peer_lid, d->own_lid) :
					   text("grh.sgid=%s grh.dgid=%s", d->peer_gid, d->own_gid);

	return text("%s %s tid=%#llx %s%s", word, address, d->tid, msg_defaults(d, word),
		    line + strlen(word));
}

struct dialog *patient(struct dialog *d)
{
	d->req_call = "remote_cm_response_timeout=20 local_cm_response_timeout=20\n"
		      "max_cm_retries=15";
	d->req_msg = "remote_cm_timeout=20 local_cm_timeout=20 max_cm_retries=15";
	return d;
}
