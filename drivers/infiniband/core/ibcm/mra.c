// SPDX-License-Identifier: GPL-2.0-only
/* Asking the peer for more time. Older kernels have compat/send_mra.c instead. */
#include "answer.h"
#include "trace.h"

/* 69 seconds. */
#define ICM_SERVICE_TIME	24

int ib_prepare_cm_mra(struct ib_cm_id *cm_id)
{
	int err = icm_send_mra(cm_id, ICM_SERVICE_TIME, true, NULL, 0);

	if (err)
		trace_icm_prepare_mra_unknown_err(cm_id);
	return err;
}
EXPORT_SYMBOL(ib_prepare_cm_mra);
