// SPDX-License-Identifier: GPL-2.0
/* Failures that need no peer: calls, binds, resolutions and devices. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "provoke.h"

#define CGROUP "/sys/fs/cgroup"

static int bind_new(union addr addr)
{
	return ucma_bind(ucma_new(RDMA_PS_TCP), addr);
}

static int resolve_new(const char *ip)
{
	return resolve_route(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip(ip, PORT));
}

static void bind_twice(void)
{
	step(-EINVAL, ucma_bind(new_listener(RXE_IP4, 1), addr_ip(RXE_IP4, 0)));
}

static void mix_families(void)
{
	step(-EINVAL, resolve_addr(ucma_new(RDMA_PS_TCP), addr_ip(RXE_IP4, 0),
				   addr_ip(RXE_IP6, PORT)));
}

static void send_too_much(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	char data[57] = {};

	step(0, resolve_route(id, NO_ADDR, addr_ip(RXE_IP4, PORT)));
	step(-EINVAL, ucma_connect(id, ucma_param(fake_qpn(), data, sizeof(data))));
}

/*
 * With nobody for the OOM killer to end, a charge fails instead. A page fault
 * would never finish in there, so all is faulted in first.
 */
static void fill_cgroup(void)
{
	int fd = ucma_open(), out = open(CGROUP "/cgroup.procs", O_WRONLY), ret;
	struct cm_id id;

	step(0, file_write(CGROUP "/cgroup.subtree_control", "+memory"));
	step(0, mkdir(CGROUP "/reasons", 0755));
	step(0, file_write(CGROUP "/reasons/memory.max", "256K"));
	step(0, file_write("/proc/self/oom_score_adj", "-1000"));
	step(0, mlockall(MCL_CURRENT));
	step(0, file_write(CGROUP "/reasons/cgroup.procs", "0"));
	for (int i = 0; i < 10000; i++) {
		ret = ucma_create(fd, TEST_UID, RDMA_PS_TCP, 0, &id);
		if (ret)
			break;
	}
	step(1, write(out, "0", 1));
	step(0, rmdir(CGROUP "/reasons"));
	step(-ENOMEM, ret);
}

static void pass_id_limit(void)
{
	struct cm_id id;

	step(0, file_write(UCM_SYSCTL "max_user_ids", "2"));
	act_as(USER);
	id = ucma_new(RDMA_PS_TCP);
	ucma_new(RDMA_PS_TCP);
	step(-EMFILE, ucma_create(id.fd, TEST_UID, RDMA_PS_TCP, 0, &id));
}

static void pass_membership_limit(void)
{
	struct cm_id id;

	step(0, file_write(UCM_SYSCTL "max_user_memberships", "1"));
	act_as(USER);
	id = ucma_new(RDMA_PS_UDP);
	step(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	step(true, ucma_join(id, addr_ip("239.1.2.3", 0), 0, 1) >= 0);
	step(-ENOBUFS, ucma_join(id, addr_ip("239.1.2.4", 0), 0, 2));
}

static void bind_foreign(void)
{
	step(-EADDRNOTAVAIL, bind_new(addr_ip("10.1.0.9", 0)));
}

static void bind_unscoped(void)
{
	step(-EINVAL, bind_new(addr_ip("fe80::1", 0)));
}

static void bind_held_port(void)
{
	new_listener(RXE_IP4, 1);
	step(-EADDRINUSE, bind_new(addr_ip(RXE_IP4, PORT)));
}

static void bind_low_port(void)
{
	act_as(USER);
	step(-EACCES, bind_new(addr_ip(RXE_IP4, 80)));
}

static void use_up_ports(void)
{
	step(0, file_write("/proc/sys/net/ipv4/ip_local_port_range", "40000 40001"));
	step(0, bind_new(addr_ip(RXE_IP4, 40000)));
	step(0, bind_new(addr_ip(RXE_IP4, 40001)));
	step(-EADDRNOTAVAIL, bind_new(addr_ip(RXE_IP4, 0)));
}

static void listen_on_tcp_port(void)
{
	union addr addr = addr_ip(SIW_IP4, PORT);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	step(0, bind(fd, &addr.sa, addr_size(addr)) || listen(fd, 1));
	step(-EADDRINUSE, listen_on(ucma_new(RDMA_PS_TCP), addr, 1));
}

static void resolve_unrouted(void)
{
	step(-ENETUNREACH, resolve_new("198.51.100.1"));
}

static void resolve_by_plain_netdev(void)
{
	step(-ENODEV, resolve_new("10.3.0.9"));
}

/* A local route makes an address local, without the notice that adds its GID. */
static void bind_without_gid(void)
{
	topo_ip("route add local 10.5.0.1 dev rxe0_net");
	step(-ENODEV, bind_new(addr_ip("10.5.0.1", 0)));
}

static void bind_other_device(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, set_device(id, "siw0", 0));
	step(-ENODEV, ucma_bind(id, addr_ip(RXE_IP4, 0)));
}

static void resolve_silent_neighbour(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, ucma_resolve_addr(id, NO_ADDR, addr_ip("10.4.0.9", PORT), WAIT_MS));
	step(-ETIMEDOUT, expect_event(id.fd, EV_ADDR_ERROR, NULL));
}

static void resolve_tiny_mtu(void)
{
	topo_ip("link add tiny0 up mtu 300 type dummy\naddress add 10.6.0.1/24 dev tiny0");
	topo_rdma_add("rxe_tiny", "rxe", "tiny0");
	step(-EINVAL, resolve_new("10.6.0.1"));
}

static void fail_path_query(void)
{
	ibsim_set("path/fail", 1);
	step(-EINVAL, resolve_route(ucma_new(RDMA_PS_TCP), NO_ADDR,
				    addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, PORT)));
}

static void join_as_rc(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	step(-EINVAL, ucma_join(id, addr_ip("239.1.2.3", 0), 0, 1));
}

static void listen_uc_on_siw(void)
{
	step(-EOPNOTSUPP, listen_on(new_uc_id(), addr_ip(SIW_IP4, PORT), 1));
}

static void ask_for_big_qp(void)
{
	step(0, run("insmod $MODULES/cm_big_qp.ko && rmmod cm_big_qp"));
}

static void connect_without_qp(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, resolve_route(id, NO_ADDR, addr_ip(SIW_IP4, PORT)));
	step(-EINVAL, ucma_connect(id, ucma_param(fake_qpn(), NULL, 0)));
}

static void change_neighbour(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	topo_ip("neighbour replace 10.4.0.7 lladdr 02:00:00:00:00:01 dev veth0");
	step(0, resolve_route(id, NO_ADDR, addr_ip("10.4.0.7", PORT)));
	step(0, ucma_connect(id, ucma_param(fake_qpn(), NULL, 0)));
	topo_ip("neighbour replace 10.4.0.7 lladdr 02:00:00:00:00:02 dev veth0 nud reachable");
	step(-ETIMEDOUT, expect_event(id.fd, EV_UNREACHABLE, NULL));
}

static void remove_device(void)
{
	struct cm_id id;

	topo_dummy("brief0", 7);
	topo_rdma_add("rxe_brief", "rxe", "brief0");
	id = new_listener("10.7.0.1", 1);
	topo_rdma_del("rxe_brief");
	step(EV_DEVICE_REMOVAL, ucma_next(id.fd, NULL));
}

const struct provocation local_cases[] = {
	CASE(BAD_STATE, bind_twice, "while the id is listen."),
	CASE(BAD_ADDRESS, mix_families, "differ in family"),
	CASE(DATA_TOO_LONG, send_too_much, "which holds 56 bytes"),
	CASE(NO_MEMORY, fill_cgroup, "could not allocate"),
	CASE(ID_LIMIT, pass_id_limit, "as one user may, 2."),
	CASE(MEMBERSHIP_LIMIT, pass_membership_limit, "as one user may, 1."),
	CASE(ADDR_NOT_LOCAL, bind_foreign, "10.1.0.9 is not an address"),
	CASE(NO_SCOPE, bind_unscoped, "has no scope"),
	CASE(PORT_IN_USE, bind_held_port, "Port 7000 is already held by reasons_test, pid "),
	CASE(PORT_PRIVILEGED, bind_low_port, "Port 80 is privileged"),
	CASE(PORTS_EXHAUSTED, use_up_ports, "among the 2 of the range"),
	CASE(LISTEN_FAILED, listen_on_tcp_port,
	     "siw0 refused to listen on port 7000: Address already in use"),
	CASE(NO_ROUTE, resolve_unrouted, "no route to 198.51.100.1"),
	CASE(NO_RDMA_DEVICE, resolve_by_plain_netdev, "plain0, which has no RDMA device"),
	CASE(NO_GID, bind_without_gid, "rxe0 serves rxe0_net, but has no GID for 10.5.0.1"),
	CASE(DEVICE_RESTRICTED, bind_other_device, "limited to siw0"),
	CASE(NEIGH_TIMEOUT, resolve_silent_neighbour, "on veth0 in 300 ms"),
	CASE(MTU_TOO_SMALL, resolve_tiny_mtu, "The MTU of tiny0, 300,"),
	CASE(PATH_QUERY, fail_path_query, "no path to " IBSIM_GID(1, 1) ": Invalid argument"),
	CASE(MULTICAST_JOIN, join_as_rc, "joined on rxe0: Invalid argument"),
	CASE(QP_TYPE_UNSUPPORTED, listen_uc_on_siw, "siw0 cannot connect UC QPs"),
	CASE(QP_SETUP, ask_for_big_qp, "could not be set up: Invalid argument"),
	CASE(TRANSPORT_ERROR, connect_without_qp, "of siw0 reported an error: Invalid argument"),
	CASE(NEIGH_CHANGED, change_neighbour, "address of 10.4.0.7 changed"),
	CASE(DEVICE_REMOVED, remove_device, "rxe_brief was removed"),
	{}
};
