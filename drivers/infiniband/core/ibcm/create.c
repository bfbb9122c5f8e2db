// SPDX-License-Identifier: GPL-2.0-only
/* Making an id, and making it listen. */
#include "create.h"
#include "deliver.h"
#include "listener.h"
#include "run.h"

/* Takes over the caller's reference to @dev. Returns the owner's reference, or an error. */
struct icm_id *icm_id_create(struct icm_device *dev, struct ib_device *ibdev,
			     ib_cm_handler handler, void *context)
{
	struct icm_id *id = icm_id_alloc();
	int err;

	if (!id) {
		icm_device_put(dev);
		return ERR_PTR(-ENOMEM);
	}
	id->pub.cm_handler = handler;
	id->pub.context = context;
	id->pub.device = ibdev;
	id->pub.remote_cm_qpn = 1;
	id->dev = dev;
	id->shelf = ICM_SHELVES;
	id->queue = ICM_LANES;
	refcount_set(&id->refs, 1);
	spin_lock_init(&id->lock);
	timer_setup(&id->timer, icm_run_timer, 0);
	INIT_WORK(&id->work, icm_deliver);

	/* A message that guesses the number finds an idle machine, and leaves it alone. */
	err = icm_id_number(id, &id->pub.local_id);
	if (err) {
		icm_id_put(id);
		return ERR_PTR(err);
	}
	icm_machine_init(&id->machine, id->pub.local_id);
	return id;
}

struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler cm_handler, void *context)
{
	struct icm_id *id = icm_id_create(icm_device_of(device), device, cm_handler, context);

	return IS_ERR(id) ? ERR_CAST(id) : &id->pub;
}
EXPORT_SYMBOL(ib_create_cm_id);

int ib_cm_listen(struct ib_cm_id *cm_id, __be64 service_id)
{
	return PTR_ERR_OR_ZERO(icm_listener_add(to_icm_id(cm_id), service_id, false));
}
EXPORT_SYMBOL(ib_cm_listen);

/**
 * ib_cm_insert_listen() - make a listener, or share the one that the service has
 * @device: the device to listen on
 * @cm_handler: gets the requests. A listener is shared only if it has this one, and no context
 * @service_id: the service, or IB_CM_ASSIGN_SERVICE_ID
 *
 * Return: the listener, which needs one ib_destroy_cm_id() for each call; or an error pointer.
 */
struct ib_cm_id *ib_cm_insert_listen(struct ib_device *device, ib_cm_handler cm_handler,
				     __be64 service_id)
{
	struct icm_id *holder, *id = icm_id_create(icm_device_of(device), device, cm_handler, NULL);

	if (IS_ERR(id))
		return ERR_CAST(id);
	holder = icm_listener_add(id, service_id, true);
	if (holder != id)
		icm_id_put(id);
	return IS_ERR(holder) ? ERR_CAST(holder) : &holder->pub;
}
EXPORT_SYMBOL(ib_cm_insert_listen);
