# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from recorder.mock import Machine

COMMANDS = {"dash": ["dash"], "busybox": ["busybox", "sh"], "bash": ["bash", "--posix"]}


def pytest_generate_tests(metafunc):
    """A module's tests run under each shell that it lists in SHELLS."""
    if "shell" in metafunc.fixturenames:
        metafunc.parametrize("shell", metafunc.module.SHELLS)


@pytest.fixture
def build(shell, tmp_path):
    machines = []

    def add(*arguments, **traits):
        machines.append(Machine(tmp_path, COMMANDS[shell], *arguments, **traits))
        return machines[-1]

    yield add
    for machine in machines:
        machine.close()


@pytest.fixture
def machine(build):
    return build()
