// SPDX-License-Identifier: GPL-2.0-only
/* The options of a listener that outlives its address and its device. */
#include "base/id.h"
#include "base/restrict.h"
#include "persist.h"
#include "state.h"

/**
 * rdma_set_persist() - let a listener outlive its address and its device
 * @cm_id: an id that is not bound yet
 * @persist: on or off; either way, no rule overrides it
 *
 * The id may bind an address that does not exist yet. Like a wildcard it has no device, and
 * gets no DEVICE_REMOVAL or ADDR_CHANGE. It takes requests for its one address wherever and
 * whenever that exists, and rdma_restrict_device() then means the device's name.
 *
 * An id that resolves an address or joins a group instead gets its device in that call.
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_persist(struct rdma_cm_id *cm_id, bool persist)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_BIND);
	if (!err) {
		set_bit(CMA_F_PERSIST_SET, &id->flags);
		assign_bit(CMA_F_PERSIST, &id->flags, persist);
	}
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_persist);

/* No device has @name, which is no error for an id that will wait for it. */
int cma_restrict_to_absent(struct cma_id *id, const char *name, u32 port_num)
{
	int err = -ENODEV;

	mutex_lock(&id->lock);
	if (*name && cma_test(id, CMA_F_PERSIST) && cma_test(id, CMA_F_PERSIST_SET))
		err = cma_check(id, CMA_IN_BIND);
	if (!err)
		err = cma_restrict_to_name(id, name, port_num);
	mutex_unlock(&id->lock);
	return err;
}
