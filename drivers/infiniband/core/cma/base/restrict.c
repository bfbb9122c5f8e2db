// SPDX-License-Identifier: GPL-2.0-only
/* An id's restriction to one device, by that device's index or by a name. */
#include "base/id.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/restrict.h"

/*
 * Keeps an id to whichever device has @name, now or later. The id must have no device, lookup
 * or listener yet. Returns 0 or -ENOMEM.
 */
int cma_restrict_to_name(struct cma_id *id, const char *name, u32 port_num)
{
	/* The buffer never moves: after a failed listen, a request may still be reading it. */
	char *copy = krealloc(id->only_name, IB_DEVICE_NAME_MAX, cma_gfp(&id->owner));

	lockdep_assert_held(&id->lock);

	if (!copy)
		return -ENOMEM;
	strscpy_pad(copy, name, IB_DEVICE_NAME_MAX);
	id->only_name = copy;
	id->only_device = CMA_DEVICE_BY_NAME;
	id->only_port = port_num;
	set_bit(CMA_F_ONE_DEVICE, &id->flags);
	return 0;
}

/*
 * Turns a restriction by index into one by name, as a device that comes back has a new index.
 * Returns 0, -ENOMEM, or -ENODEV if the device has gone already.
 */
int cma_restriction_follow_name(struct cma_id *id)
{
	unsigned long index = id->only_device;
	struct cma_device *dev;
	int err = -ENODEV;

	if (!cma_test(id, CMA_F_ONE_DEVICE) || cma_restricted_name(id))
		return 0;
	dev = cma_device_next(&index);
	if (!dev)
		return err;
	if (index == id->only_device)
		err = cma_restrict_to_name(id, dev->ib->name, id->only_port);
	cma_device_put(dev);
	return err;
}

bool cma_restriction_allows(const struct cma_id *id, const struct cma_port *port)
{
	const struct ib_device *own = READ_ONCE(id->pub.device);

	if (!cma_test(id, CMA_F_ONE_DEVICE))
		return true;
	if (id->only_port && port->num != id->only_port)
		return false;
	if (id->only_device != CMA_DEVICE_BY_NAME)
		return port->device->index == id->only_device;
	/* An id that has its device keeps it, whatever that is called later. */
	if (own)
		return port->device == own;
	return !strncmp(port->device->name, id->only_name, IB_DEVICE_NAME_MAX);
}
