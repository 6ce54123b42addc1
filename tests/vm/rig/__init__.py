# SPDX-License-Identifier: GPL-2.0-or-later
"""Real dumps from QEMU guests. docs/testing.md describes scenarios and the cache."""
from .debian import SUITES
from .dumps import Dump, dump

__all__ = ["SUITES", "Dump", "dump"]
