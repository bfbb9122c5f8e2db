/* SPDX-License-Identifier: GPL-2.0-only */
/* An id's restriction to one device, by that device's index or by a name. */
#ifndef CMA_BASE_RESTRICT_H
#define CMA_BASE_RESTRICT_H

#include "base/id.h"

/* No ib_device has this index. */
#define CMA_DEVICE_BY_NAME	U32_MAX

/* The name of the one device that the id may use, if it goes by a name. */
static inline const char *cma_restricted_name(const struct cma_id *id)
{
	return cma_test(id, CMA_F_ONE_DEVICE) && id->only_device == CMA_DEVICE_BY_NAME ?
	       id->only_name : NULL;
}

int cma_restrict_to_name(struct cma_id *id, const char *name, u32 port_num);
int cma_restriction_follow_name(struct cma_id *id);
bool cma_restriction_allows(const struct cma_id *id, const struct cma_port *port);

#endif /* CMA_BASE_RESTRICT_H */
