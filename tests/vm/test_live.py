# SPDX-License-Identifier: GPL-2.0-or-later
"""crash with no dump, inside a guest whose kernel keeps changing what it reads."""
import pytest

from rig import dump, kernels
from support import crash
from support.verdict import assert_diagnosis

ROUNDS = 3


@pytest.fixture(scope="module")
def live():
    return dump("live", rounds=ROUNDS, files={"/live/vmlinux": kernels.find("bookworm").vmlinux,
                                              "/live/netdev_times.so": crash.extension()})


def answers(made, view):
    found = [crash.parse(path.read_text()) for path in sorted(made.results.glob(f"{view}.[0-9]*"))]
    assert len(found) == ROUNDS
    return found


@pytest.mark.parametrize("view", ["summary", "state", "sockets", "diagnose"])
def test_change_is_not_damage(live, view):
    assert [document["warnings"] for document in answers(live, view)] == [[]] * ROUNDS


def test_change_is_not_a_fault(live):
    assert [(document["verdict"], document["findings"], document["doubts"])
            for document in answers(live, "diagnose")] == [("clear", [], [])] * ROUNDS


def test_a_hang_is_found(live):
    assert_diagnosis(live, crash.parse((live.results / "hung.json").read_text()),
                     (live.results / "hung").read_text())
