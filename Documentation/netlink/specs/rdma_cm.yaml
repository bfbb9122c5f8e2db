# SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note
---
name: rdma_cm
protocol: genetlink-legacy
uapi-header: rdma/rdma_cm_netlink.h
c-family-name: rdma-cm-genl-name
c-version-name: rdma-cm-genl-version
version: 1
kernel-policy: per-op

doc: |
  The RDMA connection manager's ids, failures, ended connections, peers,
  counters and rules, in the caller's network namespace. "Privileged" means
  CAP_NET_ADMIN in the initial user namespace. An attribute that does not apply,
  or that the reader may not see, is left out.

definitions:
  -
    name: kill-max
    type: const
    value: 4096
    doc: The most ids in one kill.
  -
    name: rules-max
    type: const
    value: 1024
    doc: The most rules in a namespace.
  -
    name: id-state
    type: enum
    name-prefix: rdma-cm-s-
    doc: |
      Finer than the states of "rdma resource show cm_id", and numbered apart.
    entries:
      - idle
      - bound
      - listen
      - addr-query
      - addr-resolved
      - route-query
      - route-resolved
      - connecting
      - requested
      - established
      - failed
      - closed
      - timewait
      - removed
      - destroyed
      - service-query
      - service-resolved
  -
    name: reason
    type: enum
    name-prefix: rdma-cm-r-
    doc: |
      Why something failed. The header says what value, limit and other mean for
      each, and "rdmacm explain" what to do about it.
    entries:
      - none
      - bad-state
      - bad-address
      - data-too-long
      - no-memory
      - id-limit
      - membership-limit
      - addr-not-local
      - no-scope
      - port-in-use
      - port-privileged
      - ports-exhausted
      - listen-failed
      - no-route
      - no-rdma-device
      - no-gid
      - device-restricted
      - neigh-timeout
      - mtu-too-small
      - path-query
      - multicast-join
      - bad-header
      - no-listener
      - wrong-device
      - return-route
      - loopback-only
      - qp-type-mismatch
      - backlog-overflow
      - local-reject
      - qp-type-unsupported
      - qp-setup
      - transport-error
      - qkey-mismatch
      - peer-no-listener
      - peer-rejected
      - peer-timeout
      - peer-left
      - neigh-changed
      - disconnect-timeout
      - link-down
      - peer-silent
      - device-removed
      - addr-removed
      - qp1-error
      - credentials-changed
      - device-hidden
      - killed
      - qp-error
      - stale-connection
      - replies-lost
      - mtu-mismatch
      - peer-restarted
      - peer-aborted
      - port-closed
      - bad-path
      - request-flood
      - cannot-reply
  -
    name: side
    type: enum
    name-prefix: rdma-cm-side-
    doc: Who ended a connection.
    entries:
      - local
      - peer
      - unknown
  -
    name: ending
    type: enum
    name-prefix: rdma-cm-e-
    doc: How a connection ended.
    entries:
      - close
      - disconnect
      - destroy
      - exit
      - keepalive
      - kill
      - device-removal
      - addr-removal
      - stale
      - reject
  -
    name: net-event
    type: enum
    name-prefix: rdma-cm-n-
    doc: What has happened to a connection's netdev, address or port.
    entries:
      - none
      - link-down
      - link-up
      - addr-removed
      - netdev-removed
      - mtu-changed
      - mac-changed
      - bond-failover
      - port-down
      - device-fatal
      - neigh-changed
  -
    name: counter
    type: enum
    name-prefix: rdma-cm-c-
    doc: What is counted, besides failures.
    entries:
      - ids-created
      - ids-destroyed
      - connects
      - requests
      - requests-held
      - established
      - disconnected
      - neigh-waits
      - path-queries
      - paths-shared
      - keepalive-probes
      - redials
  -
    name: latency
    type: enum
    name-prefix: rdma-cm-l-
    doc: A step that is timed, from the call to its successful event.
    entries:
      - resolve-addr
      - resolve-route
      - connect
  -
    name: rule-op
    type: enum
    name-prefix: rdma-cm-rule-
    doc: What rule-edit does with one rule.
    entries:
      - add
      - del
      - flush

attribute-sets:
  -
    name: main
    name-prefix: rdma-cm-a-
    enum-name: rdma-cm-genl-attr
    attributes:
      -
        name: pad
        type: pad
      -
        name: id
        type: u64
        doc: Never reused in a namespace.
      -
        name: ps
        type: u32
        doc: The port space, as enum rdma_ucm_port_space.
      -
        name: qp-type
        type: u32
        doc: As enum ibv_qp_type.
      -
        name: src-addr
        type: binary
        doc: This host's end, as a sockaddr_in, sockaddr_in6 or sockaddr_ib.
      -
        name: dst-addr
        type: binary
        doc: The peer's end, likewise. In peer-get it has no port.
      -
        name: device
        type: string
        doc: The RDMA device.
      -
        name: port
        type: u32
        doc: The port of the device.
      -
        name: netdev
        type: string
      -
        name: uid
        type: u32
        doc: The owner of a user id, in the reader's user namespace.
      -
        name: pid
        type: u32
        doc: Only for its own user, or a privileged reader.
      -
        name: comm
        type: string
        doc: The process's name, of any bytes; shown as pid is.
      -
        name: module
        type: string
        doc: The owner of a kernel id.
      -
        name: reason
        type: u32
        enum: reason
        doc: |
          Of an id, its last failure, shown as pid is. Of a state change, the
          failure that led to it, unless that concerns the owner's own calls. An
          ending has one only if it is abnormal.
      -
        name: state
        type: u32
        enum: id-state
      -
        name: old-state
        type: u32
        enum: id-state
      -
        name: conn-backend
        type: string
        doc: One of ib_cm, sidr and iw_cm.
      -
        name: link-backend
        type: string
        doc: One of infiniband, roce and ip.
      -
        name: qpn
        type: u32
      -
        name: backlog
        type: u32
        doc: Of a listener.
      -
        name: unread
        type: u32
        doc: Events that a user id has not fetched.
      -
        name: held
        type: u32
        doc: Requests in a user listener's overflow queue.
      -
        name: seq
        type: u64
        doc: |
          Counts up from 1 in each history of a namespace. A failure gets a new
          one each time it is repeated. In a request, it asks for only the
          records above it.
      -
        name: time
        type: u64
        doc: CLOCK_REALTIME in ns; of a repeated failure, the last time.
      -
        name: status
        type: s32
        doc: The errno (negative) or reject code that was reported.
      -
        name: value
        type: u32
        doc: A fact that the reason defines.
      -
        name: other
        type: string
        doc: A name that the reason defines.
      -
        name: counter
        type: nest
        multi-attr: true
        nested-attributes: counter
      -
        name: reason-count
        type: nest
        multi-attr: true
        nested-attributes: reason-count
      -
        name: histogram
        type: nest
        multi-attr: true
        nested-attributes: histogram
      -
        name: key
        type: u32
        doc: What a nest of statistics counts.
      -
        name: count
        type: u64
        doc: A counter's value, or how many like failures a record stands for.
      -
        name: buckets
        type: binary
        sub-type: u64
        doc: |
          The first counts what took under 1 us, the nth after it what took
          under 2^n us, and the last all else.
      -
        name: age
        type: u64
        doc: Milliseconds since the id was made.
      -
        name: path-mtu
        type: u32
        doc: In bytes.
      -
        name: port-mtu
        type: u32
        doc: The most that our port takes, if that is below path-mtu.
      -
        name: tos
        type: u32
      -
        name: peer-qpn
        type: u32
      -
        name: repeats
        type: u32
        doc: Messages that we had to send again; stock ib_cm does not tell.
      -
        name: connect-timeout
        type: u32
        doc: In ms.
      -
        name: keepalive
        type: u32
        doc: In ms.
      -
        name: persist
        type: flag
      -
        name: rules
        type: binary
        sub-type: u32
        doc: The pref of each rule that gave the id a setting.
      -
        name: first-time
        type: u64
        doc: When the first of these like failures happened; as time.
      -
        name: limit
        type: u32
        doc: A second fact that the reason defines.
      -
        name: lifetime
        type: u64
        doc: Milliseconds from established to the end.
      -
        name: ended-by
        type: u32
        enum: side
      -
        name: how
        type: u32
        enum: ending
      -
        name: qp-state
        type: u32
        doc: Just before the end, as enum ibv_qp_state; of kernel QPs.
      -
        name: unanswered
        type: flag
        doc: The id went before the peer had answered its disconnect.
      -
        name: event
        type: u32
        enum: net-event
        doc: The last one, if it was within a minute of the end.
      -
        name: event-age
        type: u32
        doc: Milliseconds from that event to the end.
      -
        name: killer
        type: nest
        nested-attributes: process
        doc: Who used kill; only for that user, or a privileged reader.
      -
        name: connections
        type: u32
        doc: Those established with the peer now.
      -
        name: established
        type: u64
        doc: Those ever established with the peer.
      -
        name: failures
        type: u64
      -
        name: response-time
        type: u32
        doc: |
          Microseconds from our request or accept to the answer; smoothed for a
          peer.
      -
        name: sum
        type: u64
        doc: Of all that a histogram counts, in ns.
      -
        name: device-stats
        type: nest
        nested-attributes: device-stats
      -
        name: ids
        type: binary
        sub-type: u64
        doc: Ascending, and at most kill-max.
      -
        name: rule
        type: nest
        multi-attr: true
        nested-attributes: rule
  -
    name: counter
    subset-of: main
    attributes:
      -
        name: pad
      -
        name: key
        enum: counter
      -
        name: count
  -
    name: reason-count
    subset-of: main
    attributes:
      -
        name: pad
      -
        name: key
        enum: reason
      -
        name: count
  -
    name: histogram
    subset-of: main
    attributes:
      -
        name: pad
      -
        name: key
        enum: latency
      -
        name: buckets
      -
        name: sum
  -
    name: device-stats
    subset-of: main
    attributes:
      -
        name: device
      -
        name: counter
      -
        name: reason-count
  -
    name: process
    subset-of: main
    attributes:
      -
        name: uid
      -
        name: pid
      -
        name: comm
  -
    name: rule
    name-prefix: rdma-cm-rule-a-
    enum-name: rdma-cm-rule-attr
    doc: What a rule leaves out, it does not match by, or does not set.
    attributes:
      -
        name: pad
        type: pad
      -
        name: op
        type: u32
        enum: rule-op
        doc: |
          Add by default. Del removes the first rule that has all the given
          attributes.
      -
        name: pref
        type: u32
        doc: The rule's name and its place in the order, from 1; lowest first.
      -
        name: hits
        type: u64
        doc: The ids that it gave a setting.
      -
        name: src
        type: binary
        doc: Matches this host's address; 4 or 16 bytes.
      -
        name: src-len
        type: u8
        doc: In bits.
      -
        name: dst
        type: binary
        doc: Matches the peer's address, likewise.
      -
        name: dst-len
        type: u8
      -
        name: port-min
        type: u16
        doc: Matches the port of the listening side.
      -
        name: port-max
        type: u16
      -
        name: uid
        type: u32
        doc: Matches the owner of a user id.
      -
        name: module
        type: string
        doc: Matches the owner of a kernel id.
      -
        name: connect-timeout
        type: u32
        doc: Sets it, in ms.
      -
        name: keepalive
        type: u32
        doc: Sets it, in ms.
      -
        name: tos
        type: u8
      -
        name: ack-timeout
        type: u8
        checks:
          max: 31
      -
        name: min-rnr
        type: u8
        checks:
          max: 31
      -
        name: device
        type: string
        doc: Limits the id to the device of this name.
      -
        name: persist
        type: u8
        checks:
          max: 1

operations:
  name-prefix: rdma-cm-cmd-
  enum-name: rdma-cm-genl-cmd
  list:
    -
      name: id-get
      doc: One message for each id, oldest first.
      attribute-set: main
      dump:
        reply:
          attributes:
            - id
            - ps
            - qp-type
            - src-addr
            - dst-addr
            - device
            - port
            - netdev
            - uid
            - pid
            - comm
            - module
            - reason
            - state
            - conn-backend
            - link-backend
            - qpn
            - backlog
            - unread
            - held
            - age
            - path-mtu
            - port-mtu
            - peer-qpn
            - repeats
            - response-time
            - tos
            - connect-timeout
            - keepalive
            - persist
            - rules
    -
      name: failure-get
      doc: |
        Recent failures and abnormal endings, by ascending seq; other users'
        only if privileged. A record stands for count like failures, and has the
        details of the last. One that is repeated during a dump can come twice
        in it.
      attribute-set: main
      dump:
        request:
          attributes:
            - seq
        reply:
          attributes:
            - id
            - ps
            - qp-type
            - src-addr
            - dst-addr
            - device
            - port
            - netdev
            - uid
            - pid
            - comm
            - module
            - path-mtu
            - port-mtu
            - peer-qpn
            - repeats
            - response-time
            - seq
            - time
            - reason
            - status
            - value
            - limit
            - other
            - lifetime
            - ended-by
            - how
            - qp-state
            - unanswered
            - event
            - event-age
            - killer
            - count
            - first-time
    -
      name: stats-get
      doc: |
        The do gives the namespace's totals. The dump gives one message for each
        device name that it has used, without the counts that are zero.
      attribute-set: main
      do:
        reply:
          attributes:
            - counter
            - reason-count
            - histogram
      dump:
        reply:
          attributes:
            - device-stats
    -
      name: state-ntf
      doc: |
        An id has changed state. It names no process. A datagram can hold
        several, and is at most a page long.
      attribute-set: main
      event:
        attributes:
          - id
          - ps
          - qp-type
          - src-addr
          - dst-addr
          - device
          - port
          - netdev
          - module
          - reason
          - state
          - conn-backend
          - link-backend
          - qpn
          - old-state
          - time
      mcgrp: monitor
    -
      name: closed-get
      doc: |
        Recently ended connections, oldest first; other users' only if
        privileged.
      attribute-set: main
      dump:
        request:
          attributes:
            - seq
        reply:
          attributes:
            - id
            - ps
            - qp-type
            - src-addr
            - dst-addr
            - device
            - port
            - netdev
            - uid
            - pid
            - comm
            - module
            - path-mtu
            - port-mtu
            - peer-qpn
            - repeats
            - response-time
            - seq
            - time
            - reason
            - status
            - value
            - limit
            - other
            - lifetime
            - ended-by
            - how
            - qp-state
            - unanswered
            - event
            - event-age
            - killer
    -
      name: history-ntf
      doc: |
        There are new failures, which failure-get with a seq gives to those who
        may see them. It comes at most ten times a second.
      attribute-set: main
      event:
        attributes: []
      mcgrp: history
    -
      name: peer-get
      doc: |
        One message for each peer, by address. Those that have only sent
        requests which were refused are shown only if privileged.
      attribute-set: main
      dump:
        reply:
          attributes:
            - dst-addr
            - connections
            - established
            - failures
            - repeats
            - response-time
    -
      name: kill
      doc: End the connections of these ids. The reply has those that it ended.
      attribute-set: main
      flags: [uns-admin-perm]
      do:
        request:
          attributes:
            - ids
        reply:
          attributes:
            - ids
    -
      name: rule-get
      doc: One message for each rule, in their order.
      attribute-set: main
      dump:
        reply:
          attributes:
            - rule
    -
      name: rule-edit
      doc: Apply each rule in turn, all or nothing.
      attribute-set: main
      flags: [uns-admin-perm]
      do:
        request:
          attributes:
            - rule

mcast-groups:
  list:
    -
      name: monitor
      c-define-name: rdma-cm-genl-mcgrp-monitor
    -
      name: history
      c-define-name: rdma-cm-genl-mcgrp-history
