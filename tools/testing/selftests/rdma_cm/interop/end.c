// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "end.h"

#define DATA_SEED	7
#define MESSAGE_SEED	11
#define BACKLOG		1024

static enum ibv_qp_type qp_type(const struct end *end)
{
	return end->qp_type ?: IBV_QPT_RC;
}

struct cm_id end_first_id(struct end *end)
{
	struct cm_id *id = end->server ? &end->listener : &end->id;

	if (!id->fd && ucma_create(ucma_open(), TEST_UID, end->ps ?: RDMA_PS_TCP, qp_type(end), id))
		errx(1, "cannot create an id");
	return *id;
}

int end_expect(struct end *end, int type)
{
	return expect_event(end_first_id(end).fd, type, &end->event);
}

bool end_gets(struct end *end, int type, int status)
{
	int got = ucma_next(end_first_id(end).fd, &end->event);

	if (got == type && (int)end->event.status == status)
		return true;
	fprintf(stderr, "# wanted event %d with status %d, got %d with %d\n", type, status, got,
		end->event.status);
	return false;
}

/* The QP starts with a receive posted, as the other end may send at once. */
static struct rdma_ucm_conn_param end_param(struct end *end, __u8 len)
{
	__u8 data[RDMA_MAX_PRIVATE_DATA];

	if (!end->qp) {
		end->qp = qp_create(end->id, qp_type(end));
		if (!end->qp || qp_post_recv(end->qp))
			errx(1, "cannot create a QP");
	}
	fill_pattern(data, sizeof(data), DATA_SEED);
	return ucma_param(end->qp->qp->qp_num, data, len);
}

int end_connect(struct end *end, __u8 len)
{
	return ucma_connect(end->id, end_param(end, len));
}

int end_take(struct end *end)
{
	int ret = end_expect(end, EV_CONNECT_REQUEST);

	if (!ret)
		end->id = (struct cm_id){ end->listener.fd, end->event.id };
	return ret;
}

int end_accept(struct end *end, __u8 len)
{
	struct rdma_ucm_conn_param param = end_param(end, len);
	int ret = qp_type(end) == IBV_QPT_UD ? 0 : qp_activate(end->qp, end->id);

	return ret ?: ucma_accept(end->id, param);
}

int end_reject(struct end *end, __u8 len)
{
	__u8 data[RDMA_MAX_PRIVATE_DATA];

	fill_pattern(data, sizeof(data), DATA_SEED);
	return ucma_reject(end->id, 0, data, len);
}

bool end_has_data(const struct end *end, unsigned int len, unsigned int padded)
{
	const struct rdma_ucm_conn_param *conn = &end->event.param.conn;
	const struct rdma_ucm_ud_param *ud = &end->event.param.ud;
	bool is_ud = qp_type(end) == IBV_QPT_UD;
	unsigned int got = is_ud ? ud->private_data_len : conn->private_data_len;
	__u8 data[RDMA_MAX_PRIVATE_DATA];

	fill_pattern(data, sizeof(data), DATA_SEED);
	memset(data + len, 0, sizeof(data) - len);
	if (got != padded)
		fprintf(stderr, "# wanted %u bytes of private data, got %u\n", padded, got);
	return got == padded && !memcmp(is_ud ? ud->private_data : conn->private_data, data, got);
}

int end_established(struct end *end)
{
	if (qp_type(end) == IBV_QPT_UD && end->server)
		return 0;
	if (qp_type(end) == IBV_QPT_UD)
		return end_expect(end, EV_ESTABLISHED) ?:
		       qp_set_peer(end->qp, &end->event.param.ud);
	if (end->server || end->transport == SIW)
		return end_expect(end, EV_ESTABLISHED);
	return end_expect(end, EV_CONNECT_RESPONSE) ?: qp_activate(end->qp, end->id) ?:
	       ucma_establish(end->id);
}

int ends_prepare_at(struct end *end, union addr listen, union addr dst)
{
	struct cm_id id = end_first_id(end);
	/* Not a random port, which for siw might be taken in TCP's space. */
	unsigned int port = 10000 + now_ms() % 20000;
	long other;
	int ret;

	if (end->server) {
		listen.in.sin_port = htons(port);
		ret = listen_on(id, listen, BACKLOG);
		if (ret)
			return ret;
		return pair_swap(port) < 0 || pair_swap(0) < 0 ? -EPIPE : 0;
	}
	other = pair_swap(0);
	if (other < 0)
		return -EPIPE;
	dst.in.sin_port = htons(other);
	ret = resolve_route(id, NO_ADDR, dst);
	return pair_swap(0) < 0 ? -EPIPE : ret;
}

int ends_prepare(struct end *end, enum family family)
{
	return ends_prepare_at(end, my_addr(end->transport, family, 0),
			       other_addr(end->transport, family, 0));
}

int ends_handshake(struct end *end)
{
	int ret = end->server ? end_take(end) ?: end_accept(end, 0) : end_connect(end, 0);

	return ret ?: end_established(end) ?: pair_swap(0);
}

int ends_open(struct end *end)
{
	return ends_prepare(end, IPV4) ?: ends_handshake(end);
}

static int send_message(struct qp *qp)
{
	fill_pattern(qp->send_buf, QP_MESSAGE_SIZE, MESSAGE_SEED);
	return qp_post_send(qp) ?: qp_complete(qp);
}

static int receive_message(struct qp *qp)
{
	size_t offset = qp->qp->qp_type == IBV_QPT_UD ? QP_GRH_SIZE : 0;
	char wanted[QP_MESSAGE_SIZE];
	int ret = qp_complete(qp);

	fill_pattern(wanted, sizeof(wanted), MESSAGE_SEED);
	if (!ret && memcmp(wanted, qp->recv_buf + offset, sizeof(wanted)))
		ret = -EBADMSG;
	memset(qp->recv_buf, 0, sizeof(qp->recv_buf));
	return ret ?: qp_post_recv(qp);
}

int ends_transfer(struct end *end)
{
	int ret = end->server ? receive_message(end->qp) : send_message(end->qp);

	ret = ret ?: pair_swap(0);
	if (ret || qp_type(end) == IBV_QPT_UD)
		return ret;
	return (end->server ? send_message(end->qp) : receive_message(end->qp)) ?: pair_swap(0);
}

void end_close(struct end *end)
{
	int fd = end->server ? end->listener.fd : end->id.fd;

	if (fd)
		close(fd);
	qp_destroy(end->qp);
	*end = (struct end){ .transport = end->transport, .server = end->server };
}
