# SPDX-License-Identifier: GPL-2.0-or-later
"""A replay prints what the shipped extension prints in crash, or fails."""
import json

import pytest

from support import crash

from . import recordings


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The sample's recording, after its way through a store, and what crash printed."""
    folder, made = tmp_path_factory.mktemp("sample"), crash.sample("tx-hang")
    shown = recordings.record(
        made, made.facts, recordings.commands_for(made.facts), folder / "first",
        recordings.PACKED_GRAIN,
        [f"extend {crash.extension()}", *(f"netdev_times {c}" for c in recordings.COMMANDS)])
    recordings.pack(recordings.Recording(folder / "first"), folder / "store")
    (folder / "first").unlink()
    return recordings.unpack("first", folder, folder / "store"), shown[1:]


def test_a_replay_prints_what_crash_does(recorded):
    recording, shown = recorded
    assert [recording.run(command) for command in recordings.COMMANDS] == shown
    assert recording.guest_facts == crash.sample("tx-hang").facts


def test_what_was_not_recorded_is_an_error(recorded):
    done = recorded[0].try_run("counters json")
    assert done.returncode == recordings.EXIT_NOT_RECORDED and "record again" in done.stderr


def test_a_hidden_source_is_gone(recorded):
    def sources(hidden):
        document = json.loads(recorded[0].run(f"hide={hidden} diagnose json"))
        return {fact.split(":")[0] for fact in document["findings"][0]["evidence"]}

    for source in ("log", "trace"):
        assert source in sources("") and source not in sources(recordings.SOURCES[source])


def test_the_dumps_of_one_boot_share_what_they_have_in_common(recorded, tmp_path):
    first = recorded[0].path.read_bytes()
    originals = {"tour+at=first": first, "tour+at=later": first.replace(b"eth0", b"eth1")}
    sizes = []
    for name, data in originals.items():
        recording = recordings.Recording(tmp_path / name)
        recording.path.write_bytes(data)
        recording.facts_file.write_text("{}")
        sizes.append(recordings.pack(recording, tmp_path / "store").stat().st_size)
        recording.path.unlink()
    boot, = (tmp_path / "store/boots").iterdir()
    assert sum(sizes) < boot.stat().st_size / 2

    recordings.prune({"tour+at=later"}, tmp_path / "store")
    later = recordings.unpack("tour+at=later", tmp_path, tmp_path / "store")
    assert later.path.read_bytes() == originals["tour+at=later"] != first
    recordings.prune(set(), tmp_path / "store")
    assert not boot.exists()
