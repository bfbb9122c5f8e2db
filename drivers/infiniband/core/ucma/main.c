// SPDX-License-Identifier: GPL-2.0-only
/* The character device, and the ways in which librdmacm finds it. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <rdma/rdma_netlink.h>

#include "../cma/compat/private.h"
#include "ucma.h"

/* Destroys ids for the handlers, which cannot. */
struct workqueue_struct *ucma_wq;

static int ucma_open(struct inode *inode, struct file *filp)
{
	struct ucma_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (file)
		file->account = cma_user_get_account();
	if (!file || !file->account) {
		kfree(file);
		return -ENOMEM;
	}
	spin_lock_init(&file->lock);
	INIT_LIST_HEAD(&file->events);
	INIT_LIST_HEAD(&file->contexts);
	init_waitqueue_head(&file->wait);
	filp->private_data = file;
	return stream_open(inode, filp);
}

/* No command runs any more, and handlers never change the list of contexts. */
static int ucma_release(struct inode *inode, struct file *filp)
{
	struct ucma_file *file = filp->private_data;

	while (!list_empty(&file->contexts)) {
		ucma_context_destroy(list_first_entry(&file->contexts, struct ucma_context,
						      file_node));
		cond_resched();
	}
	cma_user_put_account(file->account);
	/* The handler of an id that has migrated away may still be looking at the lock. */
	kfree_rcu(file, rcu);
	return 0;
}

static __poll_t ucma_poll(struct file *filp, poll_table *table)
{
	struct ucma_file *file = filp->private_data;

	poll_wait(filp, &file->wait, table);
	return list_empty(&file->events) ? 0 : EPOLLIN | EPOLLRDNORM;
}

const struct file_operations ucma_fops = {
	.owner = THIS_MODULE,
	.open = ucma_open,
	.release = ucma_release,
	.write = ucma_write,
	.poll = ucma_poll,
};

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", RDMA_USER_CM_ABI_VERSION);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *ucma_attrs[] = { &dev_attr_abi_version.attr, NULL };
ATTRIBUTE_GROUPS(ucma);

static struct miscdevice ucma_device = {
	.name = "rdma_cm",
	.nodename = "infiniband/rdma_cm",
	.mode = 0666,
	.minor = MISC_DYNAMIC_MINOR,
	.groups = ucma_groups,
	.fops = &ucma_fops,
};

static int ucma_describe(struct ib_client_nl_info *info)
{
	info->cdev = ucma_device.this_device;
	info->abi = RDMA_USER_CM_ABI_VERSION;
	return 0;
}

static struct ib_client ucma_client = { .name = "rdma_cm", .get_global_nl_info = ucma_describe };

static int __init ucma_init(void)
{
	int err = ucma_event_init();

	if (err)
		return err;
	ucma_wq = alloc_workqueue("rdma_ucm", WQ_UNBOUND, 0);
	err = ucma_wq ? ucma_context_init() : -ENOMEM;
	if (!err)
		err = ucma_limits_init();
	if (err)
		goto no_limits;
	err = misc_register(&ucma_device);
	if (err)
		goto no_device;
	err = ib_register_client(&ucma_client);
	if (!err)
		return 0;

	misc_deregister(&ucma_device);
no_device:
	ucma_limits_exit();
no_limits:
	if (ucma_wq)
		destroy_workqueue(ucma_wq);
	ucma_context_exit();
	ucma_event_exit();
	return err;
}
module_init(ucma_init);

static void __exit ucma_exit(void)
{
	ib_unregister_client(&ucma_client);
	misc_deregister(&ucma_device);
	destroy_workqueue(ucma_wq);
	ucma_limits_exit();
	ucma_context_exit();
	ucma_event_exit();
}
module_exit(ucma_exit);

MODULE_ALIAS_RDMA_CLIENT("rdma_cm");
MODULE_DESCRIPTION("RDMA connection manager for user space (rdma-cm-ng)");
MODULE_VERSION("ng");
MODULE_LICENSE("GPL");
