// SPDX-License-Identifier: GPL-2.0-only
/* The export that older kernels have in place of ib_prepare_cm_mra(). */
#include "answer.h"
#include "trace.h"

int ib_send_cm_mra(struct ib_cm_id *cm_id, u8 service_timeout, const void *private_data,
		   u8 private_data_len)
{
	int err = icm_send_mra(cm_id, service_timeout, service_timeout & IB_CM_MRA_FLAG_DELAY,
			       private_data, private_data_len);

	if (err)
		trace_icm_send_mra_unknown_err(cm_id);
	return err;
}
EXPORT_SYMBOL(ib_send_cm_mra);
