/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at a dialog's log, and at the engine's settings and counters. */
#ifndef SELFTESTS_RDMA_CM_ENGINE_CHECK_H
#define SELFTESTS_RDMA_CM_ENGINE_CHECK_H

#include "dialog.h"

/* These take a record, and return what is wrong with it; "" if nothing. */
const char *check_record(struct dialog *d, const char *name, const char *wanted);
/* Every bit of the message that @wanted leaves out must be 0, except for its transaction id. */
const char *check_whole_msg(struct dialog *d, const char *wanted);

/* "local_id=... remote_id=...", as the engine sends them. */
const char *own_ids(const struct dialog *d);
/* Takes the records called @name. Returns how many there are, and up to @max of their times. */
unsigned int times_of(struct dialog *d, const char *name, long *times, unsigned int max);

/* A file of the dialog's port, such as "cm_tx_msgs/req". Exits if there is none. */
long counter(const struct dialog *d, const char *name);
/* How many address handles exist on the simulated devices. */
long live_handles(void);
/* Our engine's module parameters. */
void set_parameter(const char *name, long value);
void save_parameters(void);
void restore_parameters(void);
/* Removes and adds ibsim0, so that nothing is left of earlier cases. */
void replug(void);

#endif
