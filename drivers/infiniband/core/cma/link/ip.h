/* SPDX-License-Identifier: GPL-2.0-only */
/* Links whose driver routes for itself. */
#ifndef CMA_LINK_IP_H
#define CMA_LINK_IP_H

#include "base/link.h"

extern const struct cma_link_ops cma_ip_link;

#endif /* CMA_LINK_IP_H */
