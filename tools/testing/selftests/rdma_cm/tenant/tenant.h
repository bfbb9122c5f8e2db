/* SPDX-License-Identifier: GPL-2.0 */
/* Other tenants of the host: a child process that does something, and then holds on to it. */
#ifndef SELFTESTS_RDMA_CM_TENANT_H
#define SELFTESTS_RDMA_CM_TENANT_H

#include "conn.h"

#define UCM_SYSCTL	"/proc/sys/net/rdma_ucm/"
#define CGROUP		"/sys/fs/cgroup/rdma_cm_tenant"

/* Runs @act in a child, and returns its result. The child lives until tenants_end(). */
long tenant(long (*act)(long arg), long arg);
void tenants_end(void);

/* Makes CGROUP with a limit such as "memory.max". Returns false if there are no cgroups. */
bool cgroup_make(const char *limit, long bytes);
void cgroup_enter(void);

/* A field of /proc/meminfo, in KiB. */
long meminfo(const char *name);

#endif
