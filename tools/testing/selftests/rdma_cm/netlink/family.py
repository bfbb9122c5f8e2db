# SPDX-License-Identifier: GPL-2.0
"""The cases of family_test.sh. They share one process, since ynl is slow to read a spec."""
import errno
import os
import re
import socket
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lib import NlError, YnlFamily  # type: ignore

TOP, ADDRESS, DEVICE = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
SPEC = TOP / "Documentation/netlink/specs/rdma_cm.yaml"
SCHEMA = TOP / "linux-ynl/Documentation/netlink/genetlink-legacy.yaml"
HEADER = (TOP / "include/uapi/rdma/rdma_cm_netlink.h").read_text()
NAMES = (TOP / "include/uapi/rdma/rdma_cm_names.h").read_text()
PORT = 7471
USER = 1000

Message = dict[str, Any]
cases: list[Callable[[], None]] = []


def case(run: Callable[[], None]) -> Callable[[], None]:
    cases.append(run)
    return run


# This checks the spec against the kernel's schema.
ynl = YnlFamily(str(SPEC), str(SCHEMA))


def expect(got: object, wanted: object) -> None:
    assert got == wanted, f"expected {wanted!r}, got {got!r}"


def check_listed(message: Message, listed: list[str]) -> Message:
    expect(set(message) - set(listed), set())
    return message


def dump(op: str, **request: object) -> list[Message]:
    listed = ynl.ops[op]["dump"]["reply"]["attributes"]
    return [check_listed(message, listed) for message in ynl.dump(op, request)]


def last_seq(op: str) -> int:
    return max((int(record["seq"]) for record in dump(op)), default=0)


def error_of(call: Callable[[], object]) -> int:
    try:
        call()
    except NlError as error:
        return int(error.error)
    return 0


@contextmanager
def new_socket(uid: int = 0) -> Iterator[None]:
    """The kernel judges a reader by who opened its socket, and by who sends."""
    old = ynl.sock
    os.seteuid(uid)
    ynl.sock = socket.socket(old.family, old.type, old.proto)
    try:
        yield
    finally:
        ynl.sock.close()
        ynl.sock = old
        os.seteuid(0)


@contextmanager
def listening(group: str) -> Iterator[list[Message]]:
    """Gives a list, which holds the group's messages once the block has ended."""
    heard: list[Message] = []
    with new_socket():
        ynl.ntf_subscribe(group)
        yield heard
        time.sleep(1)
        ynl.check_ntf()
    for ntf in ynl.async_msg_queue:
        heard.append(check_listed(ntf["msg"], ynl.msgs[ntf["name"]]["event"]["attributes"]))
    ynl.async_msg_queue.clear()


@contextmanager
def connection() -> Iterator[list[Message]]:
    """Gives the ids of a connection's client and server."""
    with subprocess.Popen(["hold_connection", ADDRESS, str(PORT)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        expect(holder.stdout.readline(), b"up\n")
        yield [i for i in dump("id-get")
               if i.get("pid") == holder.pid and i["state"] == "established"]


def be_refused() -> None:
    expect(subprocess.run(["rdmacm", "probe", f"{ADDRESS}:{PORT + 1}"],
                          capture_output=True).returncode != 0, True)


def c_name(name: str) -> str:
    return name.upper().replace("-", "_")


def c_enum(name: str) -> list[str]:
    """The header gives no constant a number, so their order is their value."""
    body = re.search(rf"enum {name} {{(.*?)}};", HEADER, re.S)
    assert body, name
    return re.findall(r"^\t(RDMA_CM_\w+),", body[1], re.M)


@case
def spec_has_the_headers_numbers() -> None:
    sets = [s for s in ynl.yaml["attribute-sets"] if "subset-of" not in s]
    for part in sets + [ynl.yaml["operations"]]:
        names = ["unspec"] + [item["name"] for item in part.get("attributes") or part["list"]]
        expect([c_name(part["name-prefix"] + name) for name in names],
               c_enum(part["enum-name"].replace("-", "_")))
    for item in ynl.yaml["definitions"]:
        if item["type"] == "const":
            assert re.search(rf"RDMA_CM_{c_name(item['name'])}\s+{item['value']}\b", HEADER), item
        else:
            expect([c_name(item["name-prefix"] + name) for name in item["entries"]],
                   c_enum("rdma_cm_" + item["name"].replace("-", "_")))
    expect(len(sets) + 1 + sum(item["type"] == "enum" for item in ynl.yaml["definitions"]),
           len(re.findall(r"^enum ", HEADER, re.M)))


@case
def spec_has_the_names_of_kernel_and_tool() -> None:
    lists = re.findall(r"/\* enum rdma_cm_(\w+),.*?\n\n", NAMES, re.S)
    expect(len(lists), NAMES.count("_NAMES(X)"))
    for enum in lists:
        block = NAMES.split(f"enum rdma_cm_{enum},")[1].split("\n\n")[0]
        expect(re.findall(r"\tX\((\w+), (\w+)\)", block),
               [(c_name(name), c_name(name).lower())
                for name in ynl.consts[enum.replace("_", "-")].entries])


@case
def every_dump_shows_a_connection() -> None:
    def established() -> tuple[int, int]:
        peers = [p for p in dump("peer-get") if p["dst-addr"][4:8] == socket.inet_aton(ADDRESS)]
        return (peers[0]["connections"], peers[0]["established"]) if peers else (0, 0)

    seq, (_, before) = last_seq("closed-get"), established()
    with connection() as (client, server):
        expect((client["device"], client["comm"]), (DEVICE, "hold_connection"))
        expect((client["peer-qpn"], server["peer-qpn"]), (server["qpn"], client["qpn"]))
        expect(client["path-mtu"], 1024)
        assert client["age"] >= server["age"]
        expect(established(), (2, before + 2))
        expect(dump("closed-get", seq=seq), [])
    time.sleep(1)
    expect(established(), (0, before + 2))
    closed = dump("closed-get", seq=seq)
    expect({c["id"] for c in closed}, {client["id"], server["id"]})
    expect((closed[0]["ended-by"], closed[0]["how"]), ("local", "exit"))
    expect(dump("closed-get", seq=closed[0]["seq"]), closed[1:])


@case
def stats_add_up() -> None:
    def counts(nests: list[Message], enum: str) -> dict[str, int]:
        """The ynl of Linux 6.12 ignores the enum that a subset gives an attribute."""
        names = ynl.consts[enum].entries_by_val
        return {names[n["key"]].name if n["key"] in names else n["key"]: n["count"] for n in nests}

    def figures() -> list[int]:
        total = check_listed(ynl.do("stats-get", {}),
                             ynl.ops["stats-get"]["do"]["reply"]["attributes"])
        rows = [m["device-stats"] for m in dump("stats-get")]
        row: Message = next((r for r in rows if r["device"] == DEVICE), {})
        connect = total["histogram"][-1]
        return [counts(part.get(nest, []), enum).get(name, 0) for part in (total, row)
                for nest, enum, name in (("counter", "counter", "established"),
                                         ("reason-count", "reason", "peer-no-listener"))
                ] + [sum(connect["buckets"]), connect["sum"]]

    before, start = figures(), time.monotonic_ns()
    with connection():
        be_refused()
    *growth, ns = [new - old for new, old in zip(figures(), before)]
    expect(growth, [2, 1, 2, 1, 1])
    assert 0 < ns < time.monotonic_ns() - start


@case
def failures_are_announced_without_content() -> None:
    seq = last_seq("failure-get")
    with listening("history") as heard:
        be_refused()
    assert heard and not any(heard), heard
    new = dump("failure-get", seq=seq)
    assert "peer-no-listener" in [failure["reason"] for failure in new], new
    expect(dump("failure-get", seq=new[-1]["seq"]), [])
    with listening("history") as heard:
        pass
    expect(heard, [])


@case
def monitor_gives_only_reasons_of_the_network() -> None:
    with listening("monitor") as heard:
        be_refused()
        subprocess.run(["rping", "-s", "-a", "10.99.0.1"], capture_output=True)
    expect(dump("failure-get")[-1]["reason"], "addr-not-local")
    expect([(change["state"], change["reason"]) for change in heard if "reason" in change],
           [("failed", "peer-no-listener")])


@case
def kill_names_the_killer() -> None:
    seq = last_seq("closed-get")
    with connection() as (client, _):
        request = {"ids": client["id"].to_bytes(8, sys.byteorder)}
        with new_socket(USER):
            expect(error_of(lambda: ynl.do("kill", request)), errno.EPERM)
        expect(ynl.do("kill", request), {"ids": [client["id"]]})
        time.sleep(1)
        ending, = [c for c in dump("closed-get", seq=seq) if c["id"] == client["id"]]
    expect((ending["how"], ending["reason"], ending["killer"]["pid"]),
           ("kill", "killed", os.getpid()))
    failure, = [f for f in dump("failure-get") if f.get("id") == client["id"]]
    expect((failure["how"], failure["killer"]), ("kill", ending["killer"]))


@case
def rules_load_and_apply() -> None:
    rule = {"pref": 7, "dst": socket.inet_aton(ADDRESS), "dst-len": 32, "port-min": PORT,
            "port-max": PORT, "uid": 0, "connect-timeout": 3000, "keepalive": 5000, "tos": 106,
            "ack-timeout": 14, "min-rnr": 12, "device": DEVICE}
    other = {"pref": 8, "src": bytes(16), "src-len": 1, "module": "nvmet_rdma", "persist": 1}
    try:
        ynl.do("rule-edit", {"rule": [rule, other]})
        expect([m["rule"] for m in dump("rule-get")], [[rule | {"hits": 0}], [other | {"hits": 0}]])
        with connection() as (client, _):
            expect([client[name] for name in ("rules", "connect-timeout", "keepalive", "tos")],
                   [[7], 3000, 5000, 106])
    finally:
        ynl.do("rule-edit", {"rule": [{"op": "flush"}]})
    expect(dump("rule-get"), [])


@case
def stray_attributes_are_refused() -> None:
    for op in ("failure-get", "closed-get"):
        expect(error_of(lambda: ynl.dump(op, {"port": 1})), errno.EINVAL)


def main() -> int:
    chosen = [run for run in cases if os.environ.get("CASE", "") in run.__name__]
    status = 0
    for number, run in enumerate(chosen, 1):
        try:
            run()
            print(f"ok {number} {run.__name__}", flush=True)
        except Exception:
            print(re.sub(r"(?m)^", "# ", traceback.format_exc().rstrip()))
            print(f"not ok {number} {run.__name__}", flush=True)
            status = 1
    print(f"1..{len(chosen)}")
    return status


sys.exit(main())
