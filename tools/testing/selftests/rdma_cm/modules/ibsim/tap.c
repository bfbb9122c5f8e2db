// SPDX-License-Identifier: GPL-2.0
/*
 * Lets a test play every host that the subnet lacks, and a failing adapter.
 * While "tap/wire" is open, it gets the management datagrams for LIDs that no port has.
 */
#include <linux/module.h>
#include <linux/skbuff.h>
#include <linux/uaccess.h>

#include "ibsim.h"
#include "tap.h"

#define MAX_QUEUED	65536

static struct sk_buff_head caught;
static bool is_open;
/* See simulator.rst. */
static u32 post_errno, send_status, ah_errno;
static atomic_t ahs_made, ahs_destroyed;

static bool lid_is_taken(u32 lid)
{
	for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));)
		if (port->lid == lid)
			return true;
	return lid == IBSIM_SA_LID;
}

void ibsim_tap_catch(const struct ibsim_packet *pkt)
{
	struct ibsim_tap_packet *copy;
	struct sk_buff *skb;

	lockdep_assert_held(&ibsim_lock);
	if (!is_open || pkt->qkey != IB_QP1_QKEY || lid_is_taken(pkt->dlid) ||
	    skb_queue_len_lockless(&caught) >= MAX_QUEUED)
		return;
	skb = alloc_skb(sizeof(*copy), GFP_ATOMIC | __GFP_NOWARN);
	if (!skb)
		return;
	copy = skb_put(skb, sizeof(*copy));
	*copy = (struct ibsim_tap_packet) {
		.sent_ns = ktime_get_ns(),
		.slid = pkt->slid,
		.dlid = pkt->dlid,
		.src_qp = pkt->src_qp,
		.dest_qp = pkt->dest_qp,
		.pkey = pkt->pkey,
		.sl = pkt->sl,
		.has_grh = pkt->has_grh,
	};
	memcpy(copy->grh, &pkt->grh, sizeof(copy->grh));
	for (int i = 0; i < pkt->num_sge; i++) {
		u32 len = min_t(u32, pkt->sge[i].length, sizeof(copy->mad) - copy->len);

		memcpy(copy->mad + copy->len, ibsim_sge_data(&pkt->sge[i]), len);
		copy->len += len;
	}
	skb_queue_tail(&caught, skb);
}

/* Returns 0 if the send may go ahead, 1 if it has been completed in error, or -errno. */
int ibsim_tap_fail_send(struct ib_wc *wc)
{
	if (wc->qp->qp_type != IB_QPT_GSI)
		return 0;
	if (READ_ONCE(post_errno))
		return -READ_ONCE(post_errno);
	wc->status = READ_ONCE(send_status);
	if (wc->status == IB_WC_SUCCESS)
		return 0;
	ibsim_complete(wc->qp->send_cq, wc);
	return 1;
}

int ibsim_tap_create_ah(void)
{
	int ret = -READ_ONCE(ah_errno);

	if (!ret)
		atomic_inc(&ahs_made);
	return ret;
}

void ibsim_tap_destroy_ah(void)
{
	atomic_inc(&ahs_destroyed);
}

static int wire_open(struct inode *inode, struct file *file)
{
	bool was_open;

	spin_lock_irq(&ibsim_lock);
	was_open = is_open;
	is_open = true;
	spin_unlock_irq(&ibsim_lock);
	return was_open ? -EBUSY : 0;
}

static int wire_release(struct inode *inode, struct file *file)
{
	spin_lock_irq(&ibsim_lock);
	is_open = false;
	spin_unlock_irq(&ibsim_lock);
	skb_queue_purge(&caught);
	return 0;
}

static ssize_t wire_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	struct sk_buff *skb;
	ssize_t ret;

	if (len != sizeof(struct ibsim_tap_packet))
		return -EINVAL;
	skb = skb_dequeue(&caught);
	if (!skb)
		return -EAGAIN;
	ret = copy_to_user(buf, skb->data, len) ? -EFAULT : len;
	consume_skb(skb);
	return ret;
}

static ssize_t wire_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	struct ibsim_tap_packet given;
	struct ibsim_packet pkt;
	struct ib_sge sge;

	if (len != sizeof(given))
		return -EINVAL;
	if (copy_from_user(&given, buf, len))
		return -EFAULT;
	if (given.len > sizeof(given.mad))
		return -EINVAL;
	sge = (struct ib_sge) { .addr = (uintptr_t)given.mad, .length = given.len };
	pkt = (struct ibsim_packet) {
		.slid = given.slid,
		.dlid = given.dlid,
		.pkey = given.pkey,
		.src_qp = given.src_qp,
		.dest_qp = given.dest_qp,
		.qkey = IB_QP1_QKEY,
		.sl = given.sl & IBSIM_SL_MASK,
		.has_grh = given.has_grh,
		.sge = &sge,
		.num_sge = 1,
		.len = given.len,
	};
	memcpy(&pkt.grh, given.grh, sizeof(pkt.grh));
	spin_lock_irq(&ibsim_lock);
	ibsim_forward(&pkt);
	spin_unlock_irq(&ibsim_lock);
	return len;
}

static const struct file_operations wire_fops = {
	.owner = THIS_MODULE,
	.open = wire_open,
	.release = wire_release,
	.read = wire_read,
	.write = wire_write,
};

void ibsim_tap_init(struct dentry *root)
{
	struct dentry *dir = debugfs_create_dir("tap", root);

	skb_queue_head_init(&caught);
	debugfs_create_file("wire", 0600, dir, NULL, &wire_fops);
	debugfs_create_u32("post_errno", 0600, dir, &post_errno);
	debugfs_create_u32("send_status", 0600, dir, &send_status);
	debugfs_create_u32("ah_errno", 0600, dir, &ah_errno);
	debugfs_create_atomic_t("ahs_made", 0400, dir, &ahs_made);
	debugfs_create_atomic_t("ahs_destroyed", 0400, dir, &ahs_destroyed);
}
