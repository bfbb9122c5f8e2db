/* SPDX-License-Identifier: GPL-2.0-only */
/* Closing a connection, and the QP events that a client passes on. */
#ifndef CMA_DISCONNECT_H
#define CMA_DISCONNECT_H

#include "base/id.h"

int cma_disconnect(struct cma_id *id);

#endif /* CMA_DISCONNECT_H */
