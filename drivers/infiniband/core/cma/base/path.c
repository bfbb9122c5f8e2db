// SPDX-License-Identifier: GPL-2.0-only
/* Where an id keeps its path records. */
#include "base/id.h"
#include "base/owner.h"
#include "base/path.h"

/* The usual single path lives in the id itself. */
int cma_path_store(struct cma_id *id, const struct sa_path_rec *path,
		   const struct sa_path_rec *alt)
{
	struct rdma_route *route = &id->pub.route;
	struct sa_path_rec *paths = &id->view.path;

	if (alt) {
		paths = cma_alloc_for(&id->owner, 2 * sizeof(*paths));
		if (!paths)
			return -ENOMEM;
		paths[1] = *alt;
	}
	paths[0] = *path;
	route->path_rec = paths;
	route->num_pri_alt_paths = alt ? 2 : 1;
	return 0;
}

/* Paths for the data of each direction, where the fabric has them; either may be NULL. */
int cma_path_store_directed(struct cma_id *id, const struct sa_path_rec *inbound,
			    const struct sa_path_rec *outbound)
{
	struct rdma_route *route = &id->pub.route;

	if (inbound)
		route->path_rec_inbound = kmemdup(inbound, sizeof(*inbound), GFP_KERNEL);
	if (outbound)
		route->path_rec_outbound = kmemdup(outbound, sizeof(*outbound), GFP_KERNEL);
	if (!inbound == !route->path_rec_inbound && !outbound == !route->path_rec_outbound)
		return 0;
	cma_path_free(id);
	return -ENOMEM;
}

void cma_path_free(struct cma_id *id)
{
	struct rdma_route *route = &id->pub.route;

	if (route->path_rec != &id->view.path)
		kfree(route->path_rec);
	kfree(route->path_rec_inbound);
	kfree(route->path_rec_outbound);
	route->num_pri_alt_paths = 0;
	route->path_rec = NULL;
	route->path_rec_inbound = NULL;
	route->path_rec_outbound = NULL;
}
