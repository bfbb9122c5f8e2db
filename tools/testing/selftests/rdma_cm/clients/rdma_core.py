#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run rdma-core's own RDMA CM tests, and print one line for each.

Usage: rdma_core.py DEVICE ADDRESS [TEST-TO-LEAVE-OUT...]
"""
import gzip
import sys
import tempfile
import unittest
from pathlib import Path

PACKAGED = Path("/usr/share/doc/rdma-core/tests")


def unpack(folder: Path) -> None:
    """Debian compresses the larger files, as it does all documentation."""
    package = folder / "tests"
    package.mkdir()
    # Without __init__.py, which would import every other test too.
    for file in PACKAGED.glob("[a-z]*.py*"):
        text = file.read_bytes()
        if file.suffix == ".gz":
            text = gzip.decompress(text)
        (package / file.name.removesuffix(".gz")).write_bytes(text)
    sys.path[:0] = [str(folder), str(package)]


def run(device: str, address: str, leave_out: list[str]) -> None:
    from args_parser import parser  # type: ignore[import]
    sys.argv[1:] = ["--dev", device, "--gid", "0"]
    parser.parse_args()
    from tests.test_rdmacm import CMTestCase  # type: ignore[import]

    class OnSoftwareDevice(CMTestCase):  # type: ignore[misc]
        """The suite looks for the address under a bus device; rxe has none."""

        def _get_ip_mac(self, dev: str, port: int, index: int) -> None:
            self.args.append([dev, port, index, address, None])

    for name in unittest.TestLoader().getTestCaseNames(OnSoftwareDevice):
        if name in leave_out:
            continue
        result = OnSoftwareDevice(name).run()
        problems = result.errors + result.failures
        for _, trace in problems:
            print(trace, file=sys.stderr)
        if result.skipped:
            print("result skip", name, result.skipped[0][1], flush=True)
        else:
            print("result", "fail" if problems else "pass", name, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        unpack(Path(scratch))
        run(sys.argv[1], sys.argv[2], sys.argv[3:])
