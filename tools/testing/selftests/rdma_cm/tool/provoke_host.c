// SPDX-License-Identifier: GPL-2.0
/* Faults of this host, for which the peer must not be blamed. */
#include "provoke.h"

#define JAIL		"jail"
/* Long enough to run "ip" on a busy machine. */
#define COMMAND_MS	5000

static void container(bool begin)
{
	if (begin) {
		topo_ip("netns add " JAIL);
		topo_enter(JAIL);
		topo_dummy("jail0", 20);
	} else {
		topo_enter(NULL);
		step(0, topo_netns_try_del(JAIL));
	}
}

/* A deleted namespace lingers for a moment, and the mode cannot change until it has gone. */
static void set_netns_mode(const char *mode)
{
	step(true, WAIT_FOR(!run("exec rdma system set netns %s 2>/dev/null", mode)));
}

/* The new device stays in the first namespace, though its netdev is not there. */
static void exclusive_container(bool begin)
{
	if (begin) {
		set_netns_mode("exclusive");
		container(true);
		step(0, run("exec rdma link add rxe_jail type rxe netdev jail0"));
	} else {
		topo_enter(NULL);
		topo_rdma_del("rxe_jail");
		container(false);
		set_netns_mode("shared");
	}
}

static void bind_in_container(void)
{
	step(-ENODEV, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("10.20.0.1", 0)));
}

const struct provocation netns_cases[] = {
	CASE(DEVICE_HIDDEN, bind_in_container, "jail0 has an RDMA device, but exclusive",
	     .setting = exclusive_container),
	CASE(NO_RDMA_DEVICE, bind_in_container, "jail0, which has no RDMA device",
	     "type siw netdev jail0", container),
	{}
};

/* A device of the case's own, with 10.21.0.1, since it takes the address or the link away. */
static void spare_device(bool begin)
{
	if (begin) {
		topo_dummy("spare0", 21);
		topo_rdma_add("rxe_spare", "rxe", "spare0");
	} else {
		topo_rdma_del("rxe_spare");
		step(0, topo_netdev_try_del("spare0"));
	}
}

static void remove_address(void)
{
	connected_to(addr_ip("10.21.0.1", PORT));
	topo_ip("address delete 10.21.0.1/24 dev spare0");
	await_record();
}

static void remove_address_in_handshake(void)
{
	struct conn conn = impatient_request("10.21.0.9", COMMAND_MS);

	topo_ip("address delete 10.21.0.1/24 dev spare0");
	times_out(conn);
}

static void remove_netdev(void)
{
	topo_macvlan("upper0", "spare0", 22, 1);
	step(true, WAIT_FOR(topo_has_gid("rxe_spare", "fd00:22::1")));
	connected_to(addr_ip("10.22.0.1", PORT));
	step(0, topo_netdev_try_del("upper0"));
	await_record();
}

static void lose_carrier_in_handshake(void)
{
	struct conn conn = impatient_request("10.21.0.9", COMMAND_MS);

	topo_ip("link set spare0 carrier off");
	times_out(conn);
}

static void drop_privileges(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	act_as(USER);
	step(-EACCES, ucma_bind(id, addr_ip(RXE_IP4, 0)));
}

static void close_with_failed_qp(void)
{
	struct cm_id listener = new_listener(RXE_IP4, 1);
	struct rdma_ucm_event_resp request;
	struct cm_id server = listener;

	step(0, run("exec insmod $MODULES/cm_failed_qp.ko"));
	step(0, expect_event(listener.fd, EV_CONNECT_REQUEST, &request));
	server.handle = request.id;
	step(0, ucma_accept(server, ucma_param(fake_qpn(), NULL, 0)));
	step(0, expect_event(server.fd, EV_ESTABLISHED, NULL));
	step(0, run("exec rmmod cm_failed_qp"));
}

const struct provocation host_cases[] = {
	CASE(ADDR_REMOVED, remove_address, "10.21.0.1 was removed from spare0 on this host",
	     .setting = spare_device),
	CASE(ADDR_REMOVED, remove_address_in_handshake, "10.21.0.1 was removed from",
	     .setting = spare_device),
	CASE(ADDR_REMOVED, remove_netdev, "which had 10.22.0.1, was deleted",
	     .setting = spare_device),
	CASE(LINK_DOWN, lose_carrier_in_handshake, "The link of spare0 on this host was down",
	     .setting = spare_device),
	CASE(CREDENTIALS_CHANGED, drop_privileges, "its credentials are not those"),
	CASE(QP_ERROR, close_with_failed_qp, "closed its connection with " RXE_IP4),
	{}
};
