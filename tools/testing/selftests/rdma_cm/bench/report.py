#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Turn guest.sh's "CM ROUND METRIC VALUE" lines into the benchmark's table."""

import re
import statistics
import sys
from collections import defaultdict
from typing import Callable, NamedTuple, Optional

Series = dict[int, float]  # by round
Figures = dict[tuple[str, str], Series]  # by CM and metric


class Result(NamedTuple):
    ours: list[float]
    ratios: list[float]  # ours over stock, round by round


class Target(NamedTuple):
    text: str
    met: Callable[[Result], Optional[bool]]


class Row(NamedTuple):
    title: str
    metric: str  # or "metric/metric"
    unit: float = 1
    target: Optional[Target] = None


def ratio_at_most(limit: float) -> Target:
    return Target(f"ratio <= {limit:.2f}",
                  lambda r: statistics.median(r.ratios) <= limit if r.ratios else None)


def at_most(limit: float) -> Target:
    return Target(f"<= {limit:g}", lambda r: statistics.median(r.ours) <= limit)


def always(value: float) -> Target:
    return Target(f"{value:g}", lambda r: set(r.ours) == {value})


def below(limit: float) -> Target:
    return Target(f"< {limit:g}", lambda r: statistics.median(r.ours) < limit)


NO_WORSE = Target("no worse, within 10%", ratio_at_most(1.1).met)
BELOW_STOCK = Target("ratio < 1",
                     lambda r: statistics.median(r.ratios) < 1 if r.ratios else None)
STEPS = ("connect", "accept", "disconnect")


def loss_rows(workload: str, target: Target) -> list[Row]:
    rows = []
    for step in STEPS:
        rows += [
            Row(f"{step.capitalize()}, 99th percentile", f"{workload}.{step}-p99", target=target),
            Row("- median", f"{workload}.{step}-median"),
            Row("- waited 4 s or more, of 500", f"{workload}.{step}-late"),
        ]
    return rows + outcome_rows(workload)


def burst_rows(workload: str) -> list[Row]:
    rows = []
    for step in ("connect", "disconnect"):
        rows += [
            Row(f"{step.capitalize()}, until all are done", f"{workload}.{step}-ms",
                target=NO_WORSE),
            Row("- waited 4 s or more", f"{workload}.{step}-late", target=always(0)),
        ]
    return rows + [Row("Messages repeated", f"{workload}.repeats")] + outcome_rows(workload)


def outcome_rows(workload: str) -> list[Row]:
    return [Row("Requests delivered again", f"{workload}.twice", target=always(0)),
            Row("Ends that failed", f"{workload}.failed", target=always(0))]


def message_rows(workload: str) -> list[Row]:
    return [
        Row("Address handles for 1,000 connections", f"{workload}.handles", target=below(50)),
        Row("Repeats on a clean link, % of messages", f"{workload}.repeats/{workload}.messages",
            0.01, below(2)),
    ]


SECTIONS = {
    "Thousands of instructions per id": [
        Row("One at a time: create, resolve, destroy", "resolve.total", 1e3, ratio_at_most(0.5)),
        Row("Lifecycle, 1,000 ids", "lifecycle.total", 1e3, ratio_at_most(0.8)),
        *(Row(f"- {step}", f"lifecycle.{step}", 1e3)
          for step in ("create", "addr", "route", "connect", "disconnect", "destroy")),
        Row("Lifecycle, 25,000 ids", "lifecycle-25k.total", 1e3),
        Row("Destroy with unread events, 1,000 ids", "unread.total", 1e3),
        Row("Destroy with unread events, 25,000 ids", "unread-25k.total", 1e3),
        Row("First contact, 100 neighbours", "neighbours-100.total", 1e3),
        Row("First contact, 1,000 neighbours", "neighbours.total", 1e3),
        Row("Create and resolve 100,000 live ids", "live.total", 1e3),
        Row("REUSEADDR bind to one port, 1,000 ids", "reuse.total", 1e3),
        Row("Leave a group, 1,000 memberships", "leave.total", 1e3),
        Row("Wildcard listen, for each of 100 devices", "wildcard-100.total", 1e3),
        Row("cmtime on rxe, 100 QPs", "cmtime-rxe.total", 1e3, BELOW_STOCK),
        Row("cmtime on siw, 32 QPs", "cmtime-siw.total", 1e3, NO_WORSE),
        Row("Yardstick: TCP connect, accept and close", "tcp.total", 1e3),
    ],
    "Growth of the cost per id": [
        Row("Lifecycle, 25,000 over 1,000", "lifecycle-25k.total/lifecycle.total",
            target=at_most(1.2)),
        Row("Unread events, 25,000 over 1,000", "unread-25k.total/unread.total",
            target=at_most(1.2)),
        Row("Neighbours, 1,000 over 100", "neighbours.total/neighbours-100.total",
            target=at_most(1.2)),
        Row("REUSEADDR binds, 10,000 over 1,000", "reuse-10k.total/reuse.total",
            target=at_most(1.2)),
        Row("Leaving groups, 10,000 over 1,000", "leave-10k.total/leave.total",
            target=at_most(1.2)),
        Row("Wildcard listen, 100 devices over 10", "wildcard-100.total/wildcard-10.total",
            target=at_most(1.2)),
    ],
    "Waits (ms of guest time) and counts": [
        Row("Storm on rxe: until all are answered", "storm-rxe.ms", target=ratio_at_most(0.1)),
        Row("Storm on rxe: connected, of 200", "storm-rxe.connected", target=always(200)),
        Row("Storm on siw: until all are answered", "storm-siw.ms"),
        Row("Storm on siw: connected, of 200", "storm-siw.connected", target=always(200)),
        Row("Late peer: resolved", "late-peer.resolved", target=always(1)),
        Row("Late peer: from up until the event", "late-peer.ms", target=at_most(2000)),
        *(Row(f"Handler sleeps 1 s in {event.upper()}: {other} id", f"sleeper.{event}-{other}",
              target=at_most(10))
          for event in ("addr", "route") for other in ("user", "kernel")),
        Row("SA queries for 64 ids on one path", "paths.queries", target=always(1)),
        Row("Kernel bytes per id, 100,000 resolved", "live.bytes", target=ratio_at_most(1)),
        Row("CPU %, 100,000 ids wait for one neighbour", "waiting.total", target=at_most(1)),
        Row("Slowest destroy, in any state", "destroy.ms", target=below(100)),
        *message_rows("messages"),
        Row("NVMe-oF connect on rxe", "nvme-rxe.total", 1e3, NO_WORSE),
        Row("NVMe-oF connect on siw", "nvme-siw.total", 1e3, NO_WORSE),
    ],
    "5,000 at once in one guest (guest ms)": burst_rows("burst-local"),
    "Two guests (ms) and counts": [
        *message_rows("clean"),
        Row("One connect", "behind.alone"),
        Row("- behind 10 from an unreachable sender", "behind.ms", target=below(100)),
    ],
    "2% loss each way, ours at both ends (ms)": loss_rows("loss", ratio_at_most(0.05)),
    "The same against a stock server": loss_rows("loss-stock-server", NO_WORSE),
    "The same against a stock client": loss_rows("loss-stock-client", NO_WORSE),
    "5,000 at once between two guests (ms)": burst_rows("burst"),
    "The same burst against a stock server": burst_rows("burst-stock-server"),
    "Wall clock, ms (N is the number of CPUs)": [
        Row("1,000 lifecycles, 1 process", "parallel-1.total", target=NO_WORSE),
        Row("1,000 lifecycles, N processes", "parallel-n.total", target=NO_WORSE),
    ],
}


def read_figures(path: str) -> Figures:
    figures: Figures = defaultdict(dict)
    with open(path, encoding="utf-8", errors="replace") as lines:
        for words in map(str.split, lines):
            if len(words) == 4 and words[0] in ("stock", "ours"):
                figures[words[0], words[2]][int(words[1])] = float(words[3])
    return figures


def divide(dividends: Series, divisors: Series) -> Series:
    return {n: dividends[n] / divisors[n] for n in dividends if divisors.get(n)}


def series(figures: Figures, cm: str, row: Row) -> Series:
    # A mixed pair is compared with stock at both ends.
    name = re.sub("-stock-(server|client)", "", row.metric) if cm == "stock" else row.metric
    metric, _, base = name.partition("/")
    values = divide(figures[cm, metric], figures[cm, base]) if base else figures[cm, metric]
    return {n: value / row.unit for n, value in values.items()}


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def middle(values: Series) -> str:
    return number(statistics.median(values.values())) if values else "-"


def cells(figures: Figures, row: Row) -> Optional[list[str]]:
    stock, ours = series(figures, "stock", row), series(figures, "ours", row)
    if not ours and (not stock or "-stock-" in row.metric):
        return None
    ratios = list(divide(ours, stock).values())
    ratio = f"{statistics.median(ratios):.2f}" if ratios else "-"
    spread = f"{min(ratios):.2f}-{max(ratios):.2f}" if len(ratios) > 1 else "-"
    verdict = ""
    if row.target and ours:
        met = row.target.met(Result(list(ours.values()), ratios))
        verdict = row.target.text + {True: ": met", False: ": MISSED", None: ""}[met]
    return [row.title, middle(stock), middle(ours), ratio, spread, verdict]


def main() -> None:
    figures = read_figures(sys.argv[1])
    layout = "{:<42} {:>7} {:>7} {:>6} {:>10}  {}"
    for title, rows in SECTIONS.items():
        lines = [line for row in rows if (line := cells(figures, row))]
        if lines:
            print("\n" + layout.format(title, "Stock", "Ours", "Ratio", "Spread", "Target"))
        for line in lines:
            print(layout.format(*line).rstrip())
    print("\nMedians over the rounds; the spread is that of ours/stock, round by round.")


if __name__ == "__main__":
    main()
