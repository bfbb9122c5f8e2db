# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The outages. Each row has a name, a scene, what the host says and what the target says.
# After an ending the host tries to reconnect, so its words include why that fails.
#
# On Linux 6.1, rxe's QP1 does not die, and a macvlan keeps its carrier when eth0 goes down.

# Keepalive ends one queue. The host may end the other before keepalive does.
SILENCE="peer_silent local:keepalive local:disconnect? disconnect_timeout?"
# A reconnect to a dead address, before and after the neighbour entry has expired.
NO_ANSWER="peer_timeout|neigh_timeout"
# The peer's address went. It may not have got its last message out.
GONE_QUIET="peer_aborted|peer_silent peer:addr_removal|peer:device_removal|local:keepalive
	    local:disconnect? disconnect_timeout?"
NETDEV_WENT="after:netdev_removed|after:addr_removed|after:link_down"
# siw does not tell who ended a connection, nor how.
CLOSED="unknown:close"

use_fabric rxe

# Connects that fail

row "wrong port" "host cannot_connect --trsvcid=4421" \
	"peer_no_listener=8" "port_closed=8"
row "no target" "refused target nvme_target_stop" \
	"peer_no_listener=8" "port_closed=8"
row "the target starts before its address" listens_too_early \
	"peer_no_listener=8" "addr_not_local port_closed=8"
row "the target listens on another address" listens_elsewhere \
	"peer_rejected=28" "no_listener"
row "the target listens on loopback" "refused target listen_on 127.0.0.1" \
	"peer_rejected=28" "loopback_only"
row "the target listens on IPv4 only" "host cannot_connect --traddr=fd00:1::2" \
	"peer_rejected=28" "no_listener"
row "wrong address" "host cannot_connect --traddr=$SPARE" \
	"neigh_timeout" ""
row "wrong source address" "host cannot_connect --host-traddr=$SPARE" \
	"addr_not_local" ""
row "the host has no route" "refused host route_removed" \
	"no_route" ""
row "the target has no route back" no_route_back \
	"peer_rejected=28" "return_route"
row "the target ignores ARP" "refused target ip link set $LINK arp off" \
	"neigh_timeout" ""
row "the host has no RDMA device" "refused host device_deleted" \
	"no_rdma_device" ""
row "the target has no RDMA device" "unanswered target device_deleted" \
	"peer_timeout" "device_removed"
row "the target drops the requests" "unanswered target drop input" \
	"peer_timeout" ""
row "the host drops the replies" "unanswered host drop input" \
	"peer_timeout" "replies_lost"
# A message that rxe cannot transmit puts its QP1 into the error state.
SINCE=6.12 row "the host drops its own requests" "unanswered host drop output" \
	"qp1_error" ""
SINCE=6.12 row "the target drops its own replies" "unanswered target drop output" \
	"peer_timeout" "qp1_error"
row "the host's link is down" "refused host link_set_down" \
	"no_route|link_down" ""
SINCE=6.12 row "the host has no carrier" "unanswered host cable_pulled" \
	"link_down" ""
SINCE=6.12 row "the target has no carrier" "refused target cable_pulled" \
	"neigh_timeout" ""
SINCE=6.12 row "the host's QP1 died in a flap" "unanswered host link_flaps" \
	"qp1_error" ""
SINCE=6.12 row "the target's QP1 died in a flap" "unanswered target link_flaps" \
	"peer_timeout" "qp1_error"
row "the host's MTU is too small" "refused host ip link set $LINK mtu 300" \
	"mtu_too_small" ""

# Connections that are made

row "MTU mismatch, accepted" mtu_accepted \
	"local:disconnect" "mtu_mismatch=0 peer:disconnect"
row "MTU mismatch, refused" mtu_refused \
	"" "mtu_mismatch=26"
row "MTU mismatch, the harmless way" mtu_harmless \
	"" ""
row "the target's address has moved" address_moves \
	"neigh_changed?" "device_removed"
row "wrong NQN" "host cannot_connect --nqn=nqn.2014-08.org.example:none" \
	"local:disconnect" "peer:disconnect"

# Connections that end, or must not

row "nvme disconnect" "broken host nvme_detach" \
	"local:disconnect" "peer:disconnect"
# The first queue to end makes the host end the other, so either side can be first there.
row "the target's port is removed" "broken target nvme_target_unlisten" \
	"peer:disconnect local:disconnect? peer_no_listener=8" \
	"local:disconnect peer:disconnect? port_closed=8"
row "the host kills the connection" "killed_by_name host" \
	"killed local:kill local:disconnect?" \
	"peer_aborted peer:kill peer:disconnect?"
row "the target kills the connection" "killed_by_name target" \
	"peer_aborted peer:kill local:disconnect?" \
	"killed local:kill peer:disconnect?"
row "the host's device is deleted" "broken host device_deleted" \
	"device_removed local:device_removal" \
	"peer_aborted peer:device_removal"
row "the target's device is deleted" "then_impatient target device_deleted" \
	"peer_aborted peer:device_removal local:disconnect? disconnect_timeout? peer_timeout" \
	"device_removed local:device_removal peer:disconnect?"
row "the host's netdev is deleted" "watched host netdev_deleted" \
	"addr_removed|device_removed local:addr_removal|local:device_removal $NETDEV_WENT
	 link_down? local:disconnect? no_route?" \
	"$GONE_QUIET"
row "the host's address is removed" "broken host address_removed" \
	"addr_removed after:addr_removed?" ""
row "the target's address is removed" "broken target address_removed" \
	"" "addr_removed after:addr_removed?"
row "the host's address is removed, with keepalive" "watched host address_removed" \
	"addr_removed local:addr_removal after:addr_removed no_route" \
	"$GONE_QUIET"
row "the target's address is removed, with keepalive" "watched target address_removed" \
	"$GONE_QUIET $NO_ANSWER" \
	"addr_removed local:addr_removal after:addr_removed"
SINCE=6.12 row "the host's cable is pulled" "watched host cable_pulled" \
	"link_down local:keepalive after:link_down local:disconnect?" \
	"peer_silent local:keepalive disconnect_timeout?"
SINCE=6.12 row "the target's cable is pulled" "watched target cable_pulled" \
	"$SILENCE $NO_ANSWER" \
	"link_down local:keepalive after:link_down"
SINCE=6.12 row "the host's cable is out for a second" "short_flap host" \
	"" ""
# rxe puts all its QPs into the error state.
row "the host's link is set down" "watched host link_set_down" \
	"qp_error|link_down local:disconnect|local:keepalive after:link_down no_route qp1_error?" \
	"peer_silent local:keepalive disconnect_timeout?"
# The target can still send, so if its keepalive gives up first, the host hears of that.
row "a firewall cuts an idle connection" "watched target drop input" \
	"peer_silent|peer_aborted local:keepalive|peer:keepalive local:disconnect?
	 disconnect_timeout? peer_timeout" \
	"peer_silent local:keepalive disconnect_timeout?"
# Either the QP runs out of retries, or NVMe's I/O timeout comes first.
row "a firewall cuts a busy connection" "busy target drop input" \
	"qp_error|disconnect_timeout local:disconnect peer_timeout" \
	"qp_error? local:disconnect? disconnect_timeout?"
# Both sides give up at about the same time, so the host may get the target's disconnect.
row "NVMe's own keep-alive expires" nvme_keep_alive_expires \
	"local:disconnect|peer:disconnect qp_error? disconnect_timeout? peer_timeout" \
	"disconnect_timeout local:disconnect"
row "the target's address moves" address_moves_under_host \
	"peer_silent|peer_aborted local:keepalive|peer:device_removal local:disconnect?
	 disconnect_timeout? after:neigh_changed? neigh_changed? neigh_timeout? peer_no_listener?" \
	"device_removed local:device_removal port_closed?"
# It comes back with a device, but no listener.
row "the target crashes" target_crashes \
	"$SILENCE $NO_ANSWER peer_no_listener?" "port_closed?"
row "the target reboots within the keepalive time" target_reboots \
	"peer_restarted local:keepalive local:disconnect? peer_no_listener?" "port_closed?"
HOST_IS=there
row "the host reboots" host_reboots \
	"" "stale_connection=* peer:stale|local:stale local:disconnect? disconnect_timeout?"
HOST_IS=here

# iWARP

use_fabric siw

row "wrong port" "host cannot_connect --trsvcid=4421" \
	"peer_no_listener" ""
row "wrong address" "host cannot_connect --traddr=$SPARE" \
	"neigh_timeout" ""
row "the target has no RDMA device" "refused target device_deleted" \
	"peer_no_listener" "device_removed"
row "wrong NQN" "host cannot_connect --nqn=nqn.2014-08.org.example:none" \
	"local:disconnect" "$CLOSED"
row "nvme disconnect" "broken host nvme_detach" \
	"local:disconnect" "$CLOSED"
row "the target's port is removed" "broken target nvme_target_unlisten" \
	"$CLOSED local:disconnect? peer_no_listener" "local:disconnect $CLOSED?"
row "the host kills the connection" "killed_by_name host" \
	"killed local:kill local:disconnect?" "$CLOSED"
row "the target kills the connection" "killed_by_name target" \
	"$CLOSED local:disconnect?" "killed local:kill $CLOSED?"
row "the host's device is deleted" "broken host device_deleted" \
	"device_removed local:device_removal" "$CLOSED"
SINCE=6.12 row "the host's cable is pulled" "watched host cable_pulled" \
	"link_down local:keepalive after:link_down local:disconnect?" \
	"peer_silent local:keepalive"
row "the target's address is removed, with keepalive" "watched target address_removed" \
	"$SILENCE $NO_ANSWER" "addr_removed local:addr_removal after:addr_removed"
