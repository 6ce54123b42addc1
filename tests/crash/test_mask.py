# SPDX-License-Identifier: GPL-2.0-or-later
"""`mask` on the sample hang, whose names and addresses are those that its scenario gave it."""
import json

import pytest

from support import crash, masking, trace_cmd, tshark

KNOWN = {"10.0.0.1", "10.0.0.2", "52:54:00:00:00:01", "52:54:00:00:00:02", "peer-sink"}
# Four such bytes are also the start of many a number in a binary file.
TEXT_ONLY = {"10.0.0.1", "10.0.0.2"}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    plain, masked, keys = (tmp_path_factory.mktemp(name) for name in ("plain", "masked", "keys"))
    sample = crash.sample("tx-hang")
    return (masking.everything(sample, plain, "", "why 10.0.0.2:9"),
            masking.everything(sample, masked, f"mask key={keys}/key", "why 10.0.0.2:9"),
            masked, keys / "key")


def test_without_mask_the_search_finds_them_all(written):
    found = masking.leaks(written[0], KNOWN)
    assert set().union(*found.values()) == KNOWN and found["ticket/stuck.pcapng"] >= TEXT_ONLY


def test_with_mask_it_finds_none(written):
    traces = {name: data for name, data in written[1].items() if name.endswith(".dat")}
    others = {name: data for name, data in written[1].items() if name not in traces}
    assert masking.leaks(others, KNOWN) == {} and masking.leaks(traces, KNOWN - TEXT_ONLY) == {}


def test_json_keeps_its_keys_arrays_and_numbers(written):
    masking.assert_same_shape(*written[:2])


def test_the_diagnosis_differs_only_by_the_stand_ins(written):
    plain, masked, _, key = written
    text = masked["diagnose json"].decode()
    for value, stand_in in masking.stand_ins(key).items():
        text = text.replace(stand_in, value)
    assert json.loads(text) == json.loads(plain["diagnose json"])


def test_other_tools_read_the_same_stand_ins(written):
    _, _, folder, key = written
    stand_ins = masking.stand_ins(key)
    packets = tshark.read(folder / "ticket/hang.pcapng")
    assert len(packets) == int(crash.sample("tx-hang").facts["stuck"])
    assert {(*packet["ip.src"], *packet["ip.dst"], *packet["_ws.malformed"])
            for packet in packets} == {(stand_ins["10.0.0.1"], stand_ins["10.0.0.2"])}
    assert stand_ins["sender"] in {line.comm for line in trace_cmd.read(folder / "x.dat")}


def test_the_key_lies_beside_the_folder_and_masks_a_second_dump_alike(tmp_path):
    def addresses(folder):
        devices = json.loads((tmp_path / folder / "case.json").read_text())["summary"]["devices"]
        return {device["name"]: (device["mac"], device["addresses"]) for device in devices}

    crash.run(crash.sample("tx-hang"), [f"netdev_times case {tmp_path}/first/ mask"])
    crash.run(crash.sample("healthy"),
              [f"netdev_times case {tmp_path}/second key={tmp_path}/first.key",
               f"netdev_times case {tmp_path}/third mask"])
    assert {path.name for path in tmp_path.rglob("*.key")} == {"first.key", "third.key"}
    assert (tmp_path / "first.key").stat().st_mode & 0o777 == 0o600
    assert addresses("first")["eth0"] == addresses("second")["eth0"] != addresses("third")["eth0"]


def test_mistakes_write_no_ticket(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "link").symlink_to("ticket")
    mistakes = {f"mask key={tmp_path}/ticket/key": "keep it outside",
                f"mask key={tmp_path}/link/key": "keep it outside",
                f"mask key={tmp_path}/notes": "not a key",
                f"mask key={tmp_path}/no/key": "No such file", "mask payload": "cannot be masked"}
    printed = crash.run(crash.sample("healthy"),
                        [f"netdev_times case {tmp_path}/ticket {words}" for words in mistakes])
    assert [part for part, text in zip(mistakes.values(), printed) if part not in text] == []
    assert not list((tmp_path / "ticket").iterdir()) and (tmp_path / "notes").read_text() == "mine"
