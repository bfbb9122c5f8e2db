// SPDX-License-Identifier: GPL-2.0
/* The file, the ids and the handler. */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "client.h"

#define MAX_DEVICES	16

/* Held during calls, except that of ib_destroy_cm_id(), which waits for the handler. */
static DEFINE_MUTEX(client_mutex);
static DEFINE_XARRAY(ids);
static u32 last_handle;
static struct ib_device *devices[MAX_DEVICES];
static LIST_HEAD(lines);
static bool is_open;
static struct dentry *file_entry;

struct client_id *client_find(u32 handle)
{
	return xa_load(&ids, handle);
}

struct ib_device *client_device(const char *name)
{
	for (int i = 0; name && i < MAX_DEVICES; i++)
		if (devices[i] && !strcmp(dev_name(&devices[i]->dev), name))
			return devices[i];
	return NULL;
}

/* No allocation of this module can fail, so that injected faults hit only the engine. */
struct client_id *client_adopt(struct ib_cm_id *cm_id)
{
	struct client_id *id = kzalloc(sizeof(*id), GFP_KERNEL | __GFP_NOFAIL);

	id->handle = ++last_handle;
	id->cm_id = cm_id;
	id->device = cm_id->device;
	get_device(&id->device->dev);
	xa_store(&ids, id->handle, id, GFP_KERNEL | __GFP_NOFAIL);
	return id;
}

/* Drops client_mutex for a while. */
void client_destroy(struct client_id *id)
{
	struct ib_cm_id *cm_id = id->cm_id;

	if (!cm_id)
		return;
	id->cm_id = NULL;
	mutex_unlock(&client_mutex);
	ib_destroy_cm_id(cm_id);
	put_device(&id->device->dev);
	mutex_lock(&client_mutex);
}

void client_queue(struct client_line *line)
{
	lockdep_assert_held(&client_mutex);
	list_add_tail(&line->link, &lines);
}

/* A shared listener has no context, so this searches. */
static struct client_id *find_listener(const struct ib_cm_id *cm_id)
{
	struct client_id *id;
	unsigned long handle;

	if (cm_id->context)
		return client_find((uintptr_t)cm_id->context);
	xa_for_each(&ids, handle, id)
		if (id->cm_id == cm_id)
			return id;
	return NULL;
}

static struct ib_cm_id *listen_id_of(const struct ib_cm_event *event)
{
	if (event->event == IB_CM_REQ_RECEIVED)
		return event->param.req_rcvd.listen_id;
	if (event->event == IB_CM_SIDR_REQ_RECEIVED)
		return event->param.sidr_req_rcvd.listen_id;
	return NULL;
}

static int react(struct client_id *id)
{
	struct client_reaction todo = id->reaction;

	if (*todo.call) {
		strreplace(todo.call, ',', ' ');
		WARN_ON(client_call(todo.call, id));
	}
	if (todo.sleep_ms) {
		mutex_unlock(&client_mutex);
		msleep(todo.sleep_ms);
		mutex_lock(&client_mutex);
		client_queue(line_new("HANDLER_WOKE", id->handle));
	}
	if (!todo.ret || !id->cm_id)
		return 0;
	id->cm_id = NULL;
	put_device(&id->device->dev);
	return todo.ret;
}

/* The context is a handle, not a pointer, so an event after destroy is reported safely. */
int client_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *event)
{
	const char *name = client_event_name(event->event);
	struct client_id *id, *listener = NULL;
	struct client_line *line;
	int ret = 0;

	mutex_lock(&client_mutex);
	if (listen_id_of(event)) {
		listener = find_listener(listen_id_of(event));
		id = client_adopt(cm_id);
		if (listener)
			id->reaction = listener->reaction;
		cm_id->context = (void *)(uintptr_t)id->handle;
	} else {
		id = client_find((uintptr_t)cm_id->context);
	}
	line = line_new(name, id ? id->handle : 0);
	if (listener)
		line_add(line, " listen_id=%u", listener->handle);
	line_add_id(line, cm_id);
	line_add_event(line, event);
	client_queue(line);
	if (id && !strcmp(id->reaction.event, name))
		ret = react(id);
	mutex_unlock(&client_mutex);
	return ret;
}

/* ib_cm_insert_listen() must tell the two apart. */
int client_other_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *event)
{
	return client_handler(cm_id, event);
}

static int file_open(struct inode *inode, struct file *file)
{
	int ret;

	mutex_lock(&client_mutex);
	ret = is_open ? -EBUSY : 0;
	is_open = true;
	mutex_unlock(&client_mutex);
	return ret;
}

static int file_release(struct inode *inode, struct file *file)
{
	struct client_line *line, *next;
	struct client_id *id;
	unsigned long handle;

	mutex_lock(&client_mutex);
	/* A request that arrives meanwhile gets a higher handle than its listener. */
	xa_for_each(&ids, handle, id)
		client_destroy(id);
	xa_for_each(&ids, handle, id)
		kfree(id);
	xa_destroy(&ids);
	last_handle = 0;
	list_for_each_entry_safe(line, next, &lines, link)
		kfree(line);
	INIT_LIST_HEAD(&lines);
	is_open = false;
	mutex_unlock(&client_mutex);
	return 0;
}

static ssize_t file_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	struct client_line *line;
	ssize_t ret;

	mutex_lock(&client_mutex);
	line = list_first_entry_or_null(&lines, struct client_line, link);
	if (line)
		list_del(&line->link);
	mutex_unlock(&client_mutex);
	if (!line)
		return -EAGAIN;
	len = min(len, line->len);
	ret = copy_to_user(buf, line->text, len) ? -EFAULT : len;
	kfree(line);
	return ret;
}

/* Fails only if the call cannot be made. The call's own result is in its RETURN line. */
static ssize_t file_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	char *text;
	int ret;

	if (len >= PAGE_SIZE)
		return -E2BIG;
	text = memdup_user_nul(buf, len);
	if (IS_ERR(text))
		return PTR_ERR(text);
	mutex_lock(&client_mutex);
	ret = client_call(text, NULL);
	mutex_unlock(&client_mutex);
	kfree(text);
	return ret ?: len;
}

static const struct file_operations client_fops = {
	.owner = THIS_MODULE,
	.open = file_open,
	.release = file_release,
	.read = file_read,
	.write = file_write,
};

static bool replace_device(struct ib_device *old, struct ib_device *new)
{
	for (int i = 0; i < MAX_DEVICES; i++) {
		if (devices[i] == old) {
			devices[i] = new;
			return true;
		}
	}
	return false;
}

static int add_device(struct ib_device *device)
{
	bool added;

	mutex_lock(&client_mutex);
	added = replace_device(NULL, device);
	mutex_unlock(&client_mutex);
	return added ? 0 : -ENOSPC;
}

static void remove_device(struct ib_device *device, void *data)
{
	struct client_id *id;
	unsigned long handle;

	mutex_lock(&client_mutex);
	replace_device(device, NULL);
	xa_for_each(&ids, handle, id)
		if (id->device == device && !id->outlives_device)
			client_destroy(id);
	mutex_unlock(&client_mutex);
}

static struct ib_client client = {
	.name = "cm_client",
	.add = add_device,
	.remove = remove_device,
};

static int __init client_init(void)
{
	int ret = client_make_workers();

	if (!ret)
		ret = ib_register_client(&client);
	if (!ret)
		file_entry = debugfs_create_file("cm_client", 0600, NULL, NULL, &client_fops);
	return ret;
}

static void __exit client_exit(void)
{
	debugfs_remove(file_entry);
	ib_unregister_client(&client);
}

module_init(client_init);
module_exit(client_exit);
MODULE_DESCRIPTION("Scripted client of the IB CM for the RDMA CM selftests");
MODULE_LICENSE("GPL");
