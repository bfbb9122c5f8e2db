// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ids that outlive their owners: to repeat a DREQ, or to recognise late copies of a request.
 * Their port keeps them on shelves, oldest first, and holds a reference to each.
 */
#include <rdma/ib_cache.h>

#include "closed.h"
#include "settings.h"

/* Such an id can send nothing, and would keep its slot in the GID table from being used again. */
static bool icm_gid_is_deleted(const struct icm_id *id)
{
	const struct icm_peer *peer = id->way.peer;
	bool deleted;

	rcu_read_lock();
	deleted = peer->port->is_roce &&
		  IS_ERR(rdma_read_gid_attr_ndev_rcu(peer->attr.grh.sgid_attr));
	rcu_read_unlock();
	return deleted;
}

/* After a step of an id that has no owner. The caller has a reference of its own. */
void icm_closed_sync(struct icm_id *id)
{
	u8 shelf = icm_machine_is(&id->machine, ICM_OWING_DREQ) ? ICM_SHELF_CLOSING :
								  ICM_SHELF_REMEMBERED;
	struct icm_port *port;

	lockdep_assert_held(&id->lock);

	if (icm_machine_is_done(&id->machine))
		shelf = ICM_SHELVES;
	if (shelf == id->shelf)
		return;

	port = id->way.peer->port;
	spin_lock(&port->lock);
	if (id->shelf == ICM_SHELVES) {
		icm_id_get(id);
		port->nr_closed++;
	} else {
		list_del(&id->shelf_node);
	}
	if (shelf == ICM_SHELVES) {
		port->nr_closed--;
		icm_id_put_spare(id);
	} else {
		list_add_tail(&id->shelf_node,
			      &port->shelves[icm_gid_is_deleted(id) ? ICM_SHELF_DOOMED : shelf]);
	}
	spin_unlock(&port->lock);
	id->shelf = shelf;
}

/* A reference to an id that must be evicted, or NULL. */
struct icm_id *icm_closed_victim(struct icm_port *port)
{
	struct icm_id *id = NULL;
	unsigned int shelf;
	bool too_many;

	spin_lock_irq(&port->lock);
	too_many = icm_is_gone(port->dev) || port->nr_closed > READ_ONCE(icm_max_closed);
	for (shelf = 0; shelf < (too_many ? ICM_SHELVES : ICM_SHELF_DOOMED + 1) && !id; shelf++)
		id = list_first_entry_or_null(&port->shelves[shelf], struct icm_id, shelf_node);
	if (id)
		icm_id_get(id);
	spin_unlock_irq(&port->lock);
	return id;
}

/* Marks for eviction @all of the port's ids, or those whose RoCE address has been deleted. */
void icm_closed_doom(struct icm_port *port, bool all)
{
	struct icm_id *id, *next;
	unsigned int shelf;

	spin_lock_irq(&port->lock);
	for (shelf = ICM_SHELF_DOOMED + 1; shelf < ICM_SHELVES; shelf++)
		list_for_each_entry_safe(id, next, &port->shelves[shelf], shelf_node)
			if (all || icm_gid_is_deleted(id))
				list_move_tail(&id->shelf_node, &port->shelves[ICM_SHELF_DOOMED]);
	spin_unlock_irq(&port->lock);
}
