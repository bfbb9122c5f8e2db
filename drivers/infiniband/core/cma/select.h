/* SPDX-License-Identifier: GPL-2.0-only */
/* What kind of port this is. */
#ifndef CMA_SELECT_H
#define CMA_SELECT_H

#include "base/port.h"

void cma_select_backends(struct cma_port *port);
int cma_port_set_gid_type(struct cma_port *port, enum ib_gid_type type);
int cma_kind_of_node(u8 type);

#endif /* CMA_SELECT_H */
