# SPDX-License-Identifier: GPL-2.0-or-later
"""Lets every test import `support` and `rig`, and names the marks that the Makefile selects."""
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent
sys.path[:0] = [str(TESTS), str(TESTS / "vm")]


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: one of the few guest tests that CI runs")
    config.addinivalue_line("markers", "matrix: runs on every Debian suite's kernel and crash")


def pytest_generate_tests(metafunc):
    """A test that takes `suite` runs on bookworm, or on all suites with --all-suites."""
    from rig import SUITES
    from rig.kernels import FLAVOURS

    if "suite" in metafunc.fixturenames:
        suites = SUITES if metafunc.config.getoption("all_suites") else ["bookworm"]
        metafunc.parametrize("suite", suites, scope="session")
    if "other_kernel" in metafunc.fixturenames:
        flavours = [*FLAVOURS] if metafunc.config.getoption("all_suites") else []
        metafunc.parametrize("other_kernel", metafunc.config.getoption("kernel") or flavours,
                             scope="session")


def pytest_addoption(parser):
    parser.addoption("--all-suites", action="store_true", help="use four kernels, not one")
    parser.addoption("--kernel", action="append", help="a flavour or folder for test_kernels.py")
