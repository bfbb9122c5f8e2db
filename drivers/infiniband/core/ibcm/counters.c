// SPDX-License-Identifier: GPL-2.0-only
/* A port's counters, under /sys/class/infiniband/DEV/ports/N. */
#include <rdma/ib_sysfs.h>

#include "../cma/compat/private.h"
#include "counters.h"

struct icm_counter_attr {
	struct ib_port_attribute attr;
	size_t offset;		/* in struct icm_port */
};

static ssize_t icm_counter_show(struct ib_device *ibdev, u32 num, struct ib_port_attribute *attr,
				char *buf)
{
	struct icm_counter_attr *counter = container_of(attr, struct icm_counter_attr, attr);
	struct icm_device *dev = ib_get_client_data(ibdev, &icm_client);

	return sysfs_emit(buf, "%lu\n",
			  atomic_long_read((void *)dev->ports[num] + counter->offset));
}

#define ICM_COUNTER(file, member)					\
	(&(&(struct icm_counter_attr){					\
		.attr = __ATTR(file, 0444, icm_counter_show, NULL),	\
		.offset = offsetof(struct icm_port, member),		\
	})->attr.attr)

#define ICM_GROUP(folder, ...)						\
	(&(const struct attribute_group){				\
		.name = folder,						\
		.attrs = (struct attribute *[]){ __VA_ARGS__, NULL },	\
	})

#define ICM_TRAFFIC_GROUP(folder, row)					\
	ICM_GROUP(folder,						\
		  ICM_COUNTER(req, traffic[ICM_##row][ICM_REQ]),	\
		  ICM_COUNTER(mra, traffic[ICM_##row][ICM_MRA]),	\
		  ICM_COUNTER(rej, traffic[ICM_##row][ICM_REJ]),	\
		  ICM_COUNTER(rep, traffic[ICM_##row][ICM_REP]),	\
		  ICM_COUNTER(rtu, traffic[ICM_##row][ICM_RTU]),	\
		  ICM_COUNTER(dreq, traffic[ICM_##row][ICM_DREQ]),	\
		  ICM_COUNTER(drep, traffic[ICM_##row][ICM_DREP]),	\
		  ICM_COUNTER(sidr_req, traffic[ICM_##row][ICM_SIDR_REQ]),	\
		  ICM_COUNTER(sidr_rep, traffic[ICM_##row][ICM_SIDR_REP]),	\
		  ICM_COUNTER(lap, traffic[ICM_##row][ICM_LAP]),	\
		  ICM_COUNTER(apr, traffic[ICM_##row][ICM_APR]))

static const struct attribute_group *icm_counter_groups[] = {
	ICM_TRAFFIC_GROUP("cm_tx_msgs", TX_MSGS),
	ICM_TRAFFIC_GROUP("cm_tx_retries", TX_RETRIES),
	ICM_TRAFFIC_GROUP("cm_rx_msgs", RX_MSGS),
	ICM_TRAFFIC_GROUP("cm_rx_duplicates", RX_DUPLICATES),
	ICM_GROUP("cm_engine",
		  ICM_COUNTER(malformed, stats[ICM_MALFORMED]),
		  ICM_COUNTER(wrong_sender, stats[ICM_WRONG_SENDER]),
		  ICM_COUNTER(unmatched, stats[ICM_UNMATCHED]),
		  ICM_COUNTER(overflow, stats[ICM_OVERFLOW]),
		  ICM_COUNTER(no_route, stats[ICM_NO_ROUTE]),
		  ICM_COUNTER(evicted, stats[ICM_EVICTED]),
		  ICM_COUNTER(address_handles, stats[ICM_HANDLES_MADE])),
	NULL
};

int icm_counters_show(struct icm_port *port)
{
	return ib_port_register_client_groups(port->dev->ibdev, port->num, icm_counter_groups);
}

void icm_counters_hide(struct icm_port *port)
{
	ib_port_unregister_client_groups(port->dev->ibdev, port->num, icm_counter_groups);
}
