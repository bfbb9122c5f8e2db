// SPDX-License-Identifier: GPL-2.0-only
/* The lifetime of our view of a device. device.c attaches it, and detaches it. */
#include <linux/rhashtable.h>
#include <linux/wait_bit.h>

#include "port.h"

struct ib_client icm_client = { .name = "cm" };
struct workqueue_struct *icm_event_wq __read_mostly;
struct workqueue_struct *icm_wq __read_mostly;

static atomic_t icm_nr_devices;

/* An id can be made on any device. On one that we do not serve, it can send nothing. */
static struct icm_device icm_no_device = {
	.refs = KREF_INIT(1),
	.gone = true,
	.listen_lock = __SPIN_LOCK_UNLOCKED(icm_no_device.listen_lock),
};

static void icm_table_destroy(struct rhashtable *table)
{
	if (rcu_access_pointer(table->tbl))
		rhashtable_destroy(table);
}

static void icm_device_release(struct work_struct *work)
{
	struct icm_device *dev = container_of(work, struct icm_device, release);
	u32 num;

	icm_table_destroy(&dev->requests);
	icm_table_destroy(&dev->qps);
	icm_table_destroy(&dev->peers);
	for (num = 0; num < dev->nr_ports; num++)
		kfree(dev->ports[num]);
	/* ib_core frees our last GID entries on its own queue, and needs the device for that. */
	flush_workqueue(ib_wq);
	put_device(&dev->ibdev->dev);
	kfree_rcu(dev, rcu);
	if (atomic_dec_and_test(&icm_nr_devices))
		wake_up_var(&icm_nr_devices);
}

struct icm_device *icm_device_alloc(struct ib_device *ibdev)
{
	u32 nr_ports = rdma_end_port(ibdev) + 1;
	struct icm_device *dev = kzalloc(struct_size(dev, ports, nr_ports), GFP_KERNEL);

	if (!dev)
		return NULL;
	/* An id that is left after the removal still points into the device's GID table. */
	get_device(&ibdev->dev);
	dev->ibdev = ibdev;
	dev->nr_ports = nr_ports;
	kref_init(&dev->refs);
	mutex_init(&dev->rx_lock);
	spin_lock_init(&dev->listen_lock);
	INIT_WORK(&dev->release, icm_device_release);
	atomic_inc(&icm_nr_devices);
	return dev;
}

/* Returns a reference, and never NULL. */
struct icm_device *icm_device_of(struct ib_device *ibdev)
{
	struct icm_device *dev;

	rcu_read_lock();
	dev = ib_get_client_data(ibdev, &icm_client);
	if (!dev || !kref_get_unless_zero(&dev->refs)) {
		dev = &icm_no_device;
		kref_get(&dev->refs);
	}
	rcu_read_unlock();
	return dev;
}

static void icm_device_unused(struct kref *refs)
{
	queue_work(icm_wq, &container_of(refs, struct icm_device, refs)->release);
}

void icm_device_put(struct icm_device *dev)
{
	kref_put(&dev->refs, icm_device_unused);
}

/* When no device is left, no id, peer or timer is either. */
void icm_devices_wait(void)
{
	wait_var_event(&icm_nr_devices, !atomic_read(&icm_nr_devices));
}
