// SPDX-License-Identifier: GPL-2.0-only
/* Looking into the host's TCP, whose sockets a software iWARP driver uses. */
#include <net/inet6_hashtables.h>
#include <net/tcp.h>

#include "base/proto.h"
#include "base/sockaddr.h"
#include "compat/kernel.h"
#include "proto/iw/tcp.h"

/* The socket of a connection on @ifindex, held, or NULL. It may be in TIME_WAIT. */
static struct sock *cma_tcp_find(struct net *net, int ifindex, const union cma_addr *local,
				 const union cma_addr *remote)
{
	struct sock *sk = NULL;

	rcu_read_lock();
	if (local->sa.sa_family == AF_INET)
		sk = cma_tcp_lookup(__inet_lookup_established, net, remote->in.sin_addr.s_addr,
				    remote->in.sin_port, local->in.sin_addr.s_addr,
				    cma_addr_ps_port(local), ifindex, 0);
#if IS_ENABLED(CONFIG_IPV6)
	else
		sk = cma_tcp_lookup(__inet6_lookup_established, net, &remote->in6.sin6_addr,
				    remote->in6.sin6_port, &local->in6.sin6_addr,
				    cma_addr_ps_port(local), ifindex, 0);
#endif
	rcu_read_unlock();
	return sk;
}

/* Has TCP probe the connection whenever it is idle for @seconds; 0 makes that nine hours. */
void cma_tcp_keep_alive(struct net *net, int ifindex, const union cma_addr *local,
			const union cma_addr *remote, int seconds)
{
	struct sock *sk = cma_tcp_find(net, ifindex, local, remote);

	if (!sk)
		return;
	if (sk_fullsock(sk)) {
		/* We judge a silence ourselves, so TCP must not give up first. */
		tcp_sock_set_keepcnt(sk, MAX_TCP_KEEPCNT);
		tcp_sock_set_keepidle(sk, seconds ?: MAX_TCP_KEEPIDLE);
		tcp_sock_set_keepintvl(sk, seconds ?: MAX_TCP_KEEPINTVL);
		if (seconds)
			sock_set_keepalive(sk);
	}
	sock_gen_put(sk);
}

/* The state of a connection on @ifindex; TCP_CLOSE if a new one could be made. */
int cma_tcp_state(struct net *net, int ifindex, const union cma_addr *local,
		  const union cma_addr *remote)
{
	struct sock *sk = cma_tcp_find(net, ifindex, local, remote);
	int state;

	if (!sk)
		return TCP_CLOSE;
	state = READ_ONCE(sk->sk_state);
	/* With timestamps, TIME_WAIT gives way to a connect from a bound socket. */
	if (state == TCP_TIME_WAIT && READ_ONCE(tcp_twsk(sk)->tw_ts_recent_stamp))
		state = TCP_CLOSE;
	sock_gen_put(sk);
	return state;
}

/*
 * Whether a driver, which binds with SO_REUSEADDR, could have @port on any address.
 * Doubtful means that the bind works, but a connect may meet its own tuple. A trial
 * bind would tell as much, but could itself get in another id's way.
 */
enum cma_room cma_tcp_port_room(struct net *net, u16 port)
{
	struct inet_hashinfo *tcp = net->ipv4.tcp_death_row.hashinfo;
	struct inet_bind_hashbucket *head = &tcp->bhash[inet_bhashfn(net, port, tcp->bhash_size)];
	enum cma_room room = CMA_ROOM_FREE;
	struct inet_bind_bucket *users;

	spin_lock_bh(&head->lock);
	inet_bind_bucket_for_each(users, &head->chain) {
		if (users->port != port || !net_eq(ib_net(users), net))
			continue;
		/* Positive if all have SO_REUSEADDR, and none listens. */
		room = users->fastreuse > 0 ? CMA_ROOM_DOUBTFUL : CMA_ROOM_TAKEN;
		if (room == CMA_ROOM_TAKEN)
			break;
	}
	spin_unlock_bh(&head->lock);
	return room;
}
