// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <string.h>

#include "roce.h"
#include "topo.h"

#define ROCE_PORT	4791
#define UD_SEND_ONLY	0x64
#define QP1_QKEY	0x80010000

/* A base and a datagram transport header, the MAD, and the invariant CRC. */
struct frame {
	__u8 opcode, flags;
	__be16 pkey;
	__be32 dest_qp, psn;
	__be32 qkey, src_qp;
	__u8 mad[IBSIM_TAP_MAD_SIZE];
	__le32 icrc;
};

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

static int sock = -1;

static void set_option(int level, int name, int value)
{
	if (setsockopt(sock, level, name, &value, sizeof(value)))
		err(1, "socket option %d", name);
}

void roce_build(void)
{
	struct sockaddr_in6 any = { .sin6_family = AF_INET6, .sin6_port = htons(ROCE_PORT) };

	topo_veth(ROCE_NETDEV, 4);
	topo_ip_in(ROCE_NETDEV, "address add 10.4.0.2/24 dev peer\n"
				"address add 10.4.0.3/24 dev peer\n"
				"address add fd00:4::2/64 dev peer nodad\n"
				"address add 10.4.0.4/24 dev peer\n"
				"link set peer address " ROCE_PEER_MAC);
	topo_rdma_add(ROCE_DEVICE, "rxe", ROCE_NETDEV);
	topo_wait_peer(ROCE_NETDEV, ROCE_PEER6);
	/* A veth answers ARP before ib_core listens for it, which costs a lookup one second. */
	topo_ip("neighbour replace 10.4.0.2 lladdr %1$s dev %2$s\n"
		"neighbour replace 10.4.0.3 lladdr %1$s dev %2$s\n"
		"neighbour replace fd00:4::2 lladdr %1$s dev %2$s", ROCE_PEER_MAC, ROCE_NETDEV);

	topo_enter(ROCE_NETDEV);
	sock = socket(AF_INET6, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	topo_enter(NULL);
	if (sock < 0 || bind(sock, (struct sockaddr *)&any, sizeof(any)))
		err(1, "the peer's socket");
	/* With "don't fragment", the IPv4 id, which the CRC covers, is 0. */
	set_option(SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
	set_option(SOL_IP, IP_TRANSPARENT, 1);
	set_option(SOL_IPV6, IPV6_RECVPKTINFO, 1);
	set_option(SOL_UDP, UDP_NO_CHECK6_RX, 1);
	set_option(SOL_SOCKET, SO_RCVBUFFORCE, 16 << 20);
}

static __u32 crc32(__u32 crc, const void *data, size_t len)
{
	for (const __u8 *byte = data; len--; byte++) {
		crc ^= *byte;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return crc;
}

/* The CRC starts at the IP header. Fields that a router may change count as all ones. */
static __u32 icrc(struct frame frame, const struct in6_addr *from, const struct in6_addr *to)
{
	struct udphdr udp = {
		.source = htons(ROCE_PORT), .dest = htons(ROCE_PORT), .check = 0xffff,
		.len = htons(sizeof(udp) + sizeof(frame)),
	};
	struct iphdr ip4 = {
		.version = 4, .ihl = 5, .tos = 0xff, .ttl = 0xff, .check = 0xffff,
		.tot_len = htons(sizeof(ip4) + sizeof(udp) + sizeof(frame)),
		.frag_off = htons(IP_DF), .protocol = IPPROTO_UDP,
		.saddr = from->s6_addr32[3], .daddr = to->s6_addr32[3],
	};
	struct ip6_hdr ip6 = { .ip6_src = *from, .ip6_dst = *to };
	__u64 no_lrh = ~0ULL;
	__u32 crc = crc32(~0, &no_lrh, sizeof(no_lrh));

	ip6.ip6_flow = htonl(0x6fffffff);
	ip6.ip6_plen = udp.len;
	ip6.ip6_nxt = IPPROTO_UDP;
	ip6.ip6_hlim = 0xff;
	if (IN6_IS_ADDR_V4MAPPED(to))
		crc = crc32(crc, &ip4, sizeof(ip4));
	else
		crc = crc32(crc, &ip6, sizeof(ip6));
	crc = crc32(crc, &udp, sizeof(udp));
	frame.dest_qp |= htonl(0xff000000);
	return ~crc32(crc, &frame, offsetof(struct frame, icrc));
}

static struct msghdr message(struct sockaddr_in6 *far, struct iovec *iov, union control *control)
{
	return (struct msghdr) {
		.msg_name = far, .msg_namelen = sizeof(*far), .msg_iov = iov, .msg_iovlen = 1,
		.msg_control = control, .msg_controllen = sizeof(*control),
	};
}

void roce_send(const struct ibsim_tap_packet *packet)
{
	struct sockaddr_in6 to = { .sin6_family = AF_INET6, .sin6_port = htons(ROCE_PORT) };
	struct frame frame = {
		.opcode = UD_SEND_ONLY, .pkey = htons(packet->pkey), .qkey = htonl(QP1_QKEY),
		.dest_qp = htonl(packet->dest_qp), .src_qp = htonl(packet->src_qp),
	};
	struct iovec iov = { &frame, sizeof(frame) };
	struct in6_pktinfo from = {};
	union control control = { .header = { CMSG_LEN(sizeof(from)), SOL_IPV6, IPV6_PKTINFO } };
	struct msghdr msg = message(&to, &iov, &control);

	memcpy(&from.ipi6_addr, packet->grh + GRH_SGID, sizeof(from.ipi6_addr));
	memcpy(&to.sin6_addr, packet->grh + GRH_DGID, sizeof(to.sin6_addr));
	memcpy(CMSG_DATA(&control.header), &from, sizeof(from));
	memcpy(frame.mad, packet->mad, sizeof(frame.mad));
	frame.icrc = htole32(icrc(frame, &from.ipi6_addr, &to.sin6_addr));
	if (sendmsg(sock, &msg, 0) < 0)
		err(1, "the peer cannot send");
}

bool roce_receive(struct ibsim_tap_packet *packet)
{
	struct frame frame;
	struct iovec iov = { &frame, sizeof(frame) };
	struct sockaddr_in6 from;
	union control control;
	struct msghdr msg = message(&from, &iov, &control);

	if (sock < 0 || recvmsg(sock, &msg, 0) != sizeof(frame))
		return false;
	*packet = (struct ibsim_tap_packet) {
		.sent_ns = now_ms() * 1000000ULL, .pkey = ntohs(frame.pkey), .has_grh = true,
		.src_qp = ntohl(frame.src_qp), .dest_qp = ntohl(frame.dest_qp),
		.len = sizeof(frame.mad),
	};
	memcpy(packet->grh + GRH_SGID, &from.sin6_addr, sizeof(from.sin6_addr));
	memcpy(packet->grh + GRH_DGID, CMSG_DATA(&control.header), sizeof(from.sin6_addr));
	memcpy(packet->mad, frame.mad, sizeof(frame.mad));
	return true;
}
