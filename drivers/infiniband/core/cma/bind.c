// SPDX-License-Identifier: GPL-2.0-only
/* Giving an id its local address, and the device that goes with it. */
#include "core.h"

static int cma_bind_find_ip(struct cma_id *id, const union cma_addr *src, struct cma_source *source)
{
	bool scoped = cma_addr_needs_scope(src);
	struct net_device *ndev;
	union cma_addr ip;

	if (scoped && !src->in6.sin6_scope_id)
		return cma_fail(id, RDMA_CM_R_NO_SCOPE, -EINVAL, .src = src);

	*source = (struct cma_source){ .addr.net = cma_id_net(id) };
	cma_addr_to_ip(src, &ip);
	rcu_read_lock();
	ndev = cma_source_netdev(id, &ip);
	if (ndev)
		rdma_copy_src_l2_addr(&source->addr, ndev);
	rcu_read_unlock();

	if (ndev)
		return cma_source_by_ip(id, &ip, source);
	if (scoped)
		return cma_fail(id, RDMA_CM_R_NO_SCOPE, -ENODEV, .src = src);
	return cma_fail(id, RDMA_CM_R_ADDR_NOT_LOCAL, -EADDRNOTAVAIL, .src = src);
}

static bool cma_default_afonly(struct cma_id *id, const union cma_addr *src)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (src->sa.sa_family == AF_INET6)
		return cma_id_net(id)->ipv6.sysctl.bindv6only;
#endif
	return src->sa.sa_family == AF_INET;
}

/* Claims a port and attaches to @source, if any, which it consumes. All or nothing. */
int cma_bind_source(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst,
		    struct cma_source *source)
{
	int err;

	if (!cma_test(id, CMA_F_AFONLY_SET))
		assign_bit(CMA_F_AFONLY, &id->flags, cma_default_afonly(id, src));
	err = cma_ps_claim(id, src, dst);
	if (!source)
		return err;
	if (err) {
		cma_source_put(source);
		return err;
	}
	err = cma_attach(id, source);
	if (err) {
		cma_ps_release(id);
		memset(cma_src(id), 0, sizeof(*src));
		memset(cma_dst(id), 0, sizeof(*dst));
	}
	return err;
}

/* @dst, if known, lets the id share an ephemeral port. */
int cma_bind(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	union cma_addr no_dst = { .sa.sa_family = src->sa.sa_family };
	struct cma_source source;
	bool wild;
	int err;

	if (!rdma_addr_size(&src->sa))
		return cma_fail(id, RDMA_CM_R_BAD_ADDRESS, -EAFNOSUPPORT);
	err = cma_check(id, CMA_I_BIND);
	if (err)
		return err;
	/*
	 * Programs bind to learn whether an address is an RDMA one, so a mapped address
	 * stays unbindable except as the source for a mapped destination.
	 */
	if (cma_addr_is_mapped(src) && !(dst && cma_addr_is_mapped(dst)))
		return cma_fail(id, RDMA_CM_R_ADDR_NOT_LOCAL, -EADDRNOTAVAIL, .src = src);

	wild = cma_addr_is_wild(src);
	if (!wild)
		err = cma_addr_is_ib(src) ? cma_source_by_gid(id, &src->ib, &source) :
					    cma_bind_find_ip(id, src, &source);
	if (!err)
		err = cma_bind_source(id, src, dst ?: &no_dst, wild ? NULL : &source);
	if (!err)
		cma_apply(id, CMA_I_BIND);
	return err;
}

/* An id without a device may come to use any. */
static const struct cma_conn_ops *cma_conn_with_room(struct cma_id *id)
{
	const struct cma_conn_ops *conn = NULL;
	struct cma_port *port;

	if (id->port)
		return id->conn->room ? id->conn : NULL;
	if (cma_addr_is_ib(cma_src(id)))
		return NULL;
	rcu_read_lock();
	cma_for_each_port(port)
		if (port->conn->room && cma_may_use(id, port))
			conn = port->conn;
	rcu_read_unlock();
	return conn;
}

/* A bind that the client asks for. It may publish the port, so that never changes. */
int cma_bind_explicit(struct cma_id *id, const union cma_addr *src)
{
	const struct cma_conn_ops *conn;
	int err = cma_bind(id, src, NULL);

	if (err || cma_addr_port(src))
		return err;
	conn = cma_conn_with_room(id);
	if (conn)
		cma_ps_avoid_host(id, conn);
	return 0;
}

/* Once an id has its device: whether a port that came with the route had to change. */
bool cma_bind_review(struct cma_id *id)
{
	return id->conn->room && cma_test(id, CMA_F_ANY_PORT) && cma_ps_avoid_host(id, id->conn);
}

/**
 * rdma_bind_addr() - give an id a local address and port
 * @cm_id: an id that has none yet
 * @addr: AF_INET, AF_INET6 or AF_IB; port 0 picks a free one
 *
 * An address other than the wildcard or loopback also gives the id its device.
 *
 * Return: 0; -EADDRNOTAVAIL if the address is not local, or the port conflicts
 * through a wildcard; -EADDRINUSE; -ENODEV if no RDMA port has the address; -EACCES
 * for a privileged port. After a failure the call may be repeated.
 */
int rdma_bind_addr(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);
	union cma_addr src;
	int err;

	cma_addr_copy(&src, addr);
	mutex_lock(&id->lock);
	err = cma_bind_explicit(id, &src);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_bind_addr);
