// SPDX-License-Identifier: GPL-2.0
/*
 * The cable to a second guest's switch: each datagram is one Ethernet frame.
 * The link has only two ends, so every frame is a broadcast.
 */
#include <linux/if_arp.h>
#include <linux/netdevice.h>

#include "ibsim.h"

#define TRUNK_PROTOCOL	ETH_P_802_EX1	/* set aside for local experiments */
#define MAX_QUEUED	4096
#define QPN_MASK	0xffffff

struct trunk_header {
	__be16 slid, dlid, pkey, len;
	__be32 src_qp, dest_qp, qkey;
	u8 sl, has_grh;
	u8 reserved[2];
	struct ib_grh grh;
} __packed;

/* 0 without a trunk. A reference instead would keep the netdev from being removed. */
static int trunk_ifindex;
static struct sk_buff_head outgoing;

/* Datagrams are sent with interrupts off, where a netdev cannot be called. */
static void transmit(struct work_struct *work)
{
	struct net_device *dev = dev_get_by_index(&init_net, trunk_ifindex);
	struct sk_buff *skb;

	while ((skb = skb_dequeue(&outgoing))) {
		skb->dev = dev;
		if (dev && skb->len <= READ_ONCE(dev->mtu) &&
		    !skb_cow_head(skb, LL_RESERVED_SPACE(dev)) &&
		    dev_hard_header(skb, dev, TRUNK_PROTOCOL, dev->broadcast, NULL, skb->len) > 0)
			dev_queue_xmit(skb);
		else
			kfree_skb(skb);
	}
	dev_put(dev);
}

static DECLARE_WORK(transmit_work, transmit);

/* Like any switch, it drops what it has no room for. */
void ibsim_trunk_send(const struct ibsim_packet *pkt)
{
	struct trunk_header hdr = {
		.slid = cpu_to_be16(pkt->slid),
		.dlid = cpu_to_be16(pkt->dlid),
		.pkey = cpu_to_be16(pkt->pkey),
		.len = cpu_to_be16(pkt->len),
		.src_qp = cpu_to_be32(pkt->src_qp),
		.dest_qp = cpu_to_be32(pkt->dest_qp),
		.qkey = cpu_to_be32(pkt->qkey),
		.sl = pkt->sl,
		.has_grh = pkt->has_grh,
		.grh = pkt->grh,
	};
	struct sk_buff *skb;

	lockdep_assert_held(&ibsim_lock);
	if (!trunk_ifindex || skb_queue_len_lockless(&outgoing) >= MAX_QUEUED)
		return;
	skb = alloc_skb(LL_MAX_HEADER + sizeof(hdr) + pkt->len, GFP_ATOMIC | __GFP_NOWARN);
	if (!skb)
		return;
	skb_reserve(skb, LL_MAX_HEADER);
	skb_reset_network_header(skb);
	skb->protocol = htons(TRUNK_PROTOCOL);
	skb_put_data(skb, &hdr, sizeof(hdr));
	for (int i = 0; i < pkt->num_sge; i++)
		skb_put_data(skb, ibsim_sge_data(&pkt->sge[i]), pkt->sge[i].length);
	skb_queue_tail(&outgoing, skb);
	queue_work(ibsim_wq, &transmit_work);
}

static void forward_frame(const struct trunk_header *hdr)
{
	struct ib_sge sge = { .addr = (uintptr_t)(hdr + 1), .length = be16_to_cpu(hdr->len) };
	struct ibsim_packet pkt = {
		.slid = be16_to_cpu(hdr->slid),
		.dlid = be16_to_cpu(hdr->dlid),
		.pkey = be16_to_cpu(hdr->pkey),
		.src_qp = be32_to_cpu(hdr->src_qp) & QPN_MASK,
		.dest_qp = be32_to_cpu(hdr->dest_qp) & QPN_MASK,
		.qkey = be32_to_cpu(hdr->qkey),
		.sl = hdr->sl & IBSIM_SL_MASK,
		.has_grh = hdr->has_grh,
		.grh = hdr->grh,
		.sge = &sge,
		.num_sge = 1,
		.len = sge.length,
	};
	unsigned long flags;

	if (!ibsim_lid_is_remote(pkt.slid))
		return;
	spin_lock_irqsave(&ibsim_lock, flags);
	ibsim_forward(&pkt);
	spin_unlock_irqrestore(&ibsim_lock, flags);
}

static bool is_whole(const struct sk_buff *skb)
{
	const struct trunk_header *hdr = (const void *)skb->data;

	return skb->len >= sizeof(*hdr) && skb->len - sizeof(*hdr) == be16_to_cpu(hdr->len) &&
	       be16_to_cpu(hdr->len) <= ib_mtu_enum_to_int(IBSIM_MTU);
}

static int receive(struct sk_buff *skb, struct net_device *dev, struct packet_type *type,
		   struct net_device *orig_dev)
{
	skb = skb_share_check(skb, GFP_ATOMIC);
	if (!skb)
		return NET_RX_DROP;
	if (!net_eq(dev_net(dev), &init_net) || dev->ifindex != trunk_ifindex ||
	    skb_linearize(skb) || !is_whole(skb)) {
		kfree_skb(skb);
		return NET_RX_DROP;
	}
	forward_frame((const void *)skb->data);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

static struct packet_type trunk_type = {
	.type = cpu_to_be16(TRUNK_PROTOCOL),
	.func = receive,
};

int ibsim_trunk_init(const char *netdev)
{
	unsigned int mtu = sizeof(struct trunk_header) + ib_mtu_enum_to_int(IBSIM_MTU);
	struct net_device *dev = dev_get_by_name(&init_net, netdev);

	if (dev && dev->type == ARPHRD_ETHER && READ_ONCE(dev->mtu) >= mtu)
		trunk_ifindex = dev->ifindex;
	dev_put(dev);
	if (!trunk_ifindex) {
		pr_err("ibsim: trunk must name an Ethernet netdev with an MTU of %u or more\n",
		       mtu);
		return -EINVAL;
	}
	skb_queue_head_init(&outgoing);
	dev_add_pack(&trunk_type);
	return 0;
}

/* Call it once no device is left to send. */
void ibsim_trunk_exit(void)
{
	if (!trunk_ifindex)
		return;
	dev_remove_pack(&trunk_type);
	flush_work(&transmit_work);
}
