# SPDX-License-Identifier: GPL-2.0
"""Sphinx settings for "make htmldocs". KERNEL_SOURCE supplies kernel-doc."""

import os
import sys

kernel_source: str = os.environ["KERNEL_SOURCE"]
sys.path.insert(0, os.path.join(kernel_source, "Documentation", "sphinx"))

project: str = "rdma-cm-ng"
extensions: list[str] = ["kerneldoc"]
primary_domain: str = "c"
highlight_language: str = "none"
html_show_copyright: bool = False
c_id_attributes: list[str] = ["__user", "__rcu", "__must_check", "__packed"]

kerneldoc_bin: str = os.path.join(kernel_source, "scripts", "kernel-doc")
kerneldoc_srctree: str = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
