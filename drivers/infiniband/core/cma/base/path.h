/* SPDX-License-Identifier: GPL-2.0-only */
/* Where an id keeps its path records. */
#ifndef CMA_BASE_PATH_H
#define CMA_BASE_PATH_H

#include "base/id.h"

int cma_path_store(struct cma_id *id, const struct sa_path_rec *path,
		   const struct sa_path_rec *alt);
int cma_path_store_directed(struct cma_id *id, const struct sa_path_rec *inbound,
			    const struct sa_path_rec *outbound);
void cma_path_free(struct cma_id *id);

#endif /* CMA_BASE_PATH_H */
