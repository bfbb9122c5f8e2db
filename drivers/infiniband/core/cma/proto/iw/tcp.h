/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking into the host's TCP, whose sockets a software iWARP driver uses. */
#ifndef CMA_PROTO_IW_TCP_H
#define CMA_PROTO_IW_TCP_H

#include "base/proto.h"
#include "base/sockaddr.h"

void cma_tcp_keep_alive(struct net *net, int ifindex, const union cma_addr *local,
			const union cma_addr *remote, int seconds);
int cma_tcp_state(struct net *net, int ifindex, const union cma_addr *local,
		  const union cma_addr *remote);
enum cma_room cma_tcp_port_room(struct net *net, u16 port);

#endif /* CMA_PROTO_IW_TCP_H */
