# SPDX-License-Identifier: GPL-2.0-or-later
"""netdev-times inside a guest, and on the buffers that the recorder saved there."""
import json
import os

import pytest

from recorder.guests import kept, output, record, skb_offsets
from support import program

LOOKS = int(os.environ.get("NETDEV_TIMES_LOOKS", 20))


@pytest.fixture(scope="module")
def made():
    return record("live", looks=LOOKS, offsets=skb_offsets("bookworm"),
                  files=program.for_guest())


def test_a_loaded_guest_is_clear_every_time(made):
    for look in range(1, LOOKS + 1):
        status, text = output(made, f"loaded{look}")
        assert (status, text.split()[:2]) == (0, ["VERDICT", "clear:"]), text


def test_the_dead_queue_is_named_as_it_is_now(made):
    status, text = output(made, "dead")
    flowing = " ".join(text.split())
    assert status == 1 and "FINDING tx-not-completing on eth0 (e1000) txq 0" in flowing
    assert "still going on now" in flowing and "at the dump" not in flowing


def test_two_looks_tell_a_moving_queue_from_a_still_one(made):
    def queues(name, motion):
        document = json.loads(kept(made, name))
        assert document["same_boot"] is True
        return {each["dev"] for each in document[motion] if each["kind"] == "queue"}

    assert queues("moving", "moving") >= {"eth0"} and not queues("moving", "still")
    assert queues("still", "still") == {"eth0"}
    assert "upload" in {each.get("comm") for each in json.loads(kept(made, "moving"))["moving"]}


def sent(path):
    document = program.document(program.alone(path, "tx", "dev=eth0", "json"))
    return [(packet["time"][:-4], packet["outcome"]) for packet in document["packets"]
            if packet["len"] == 242]


def test_saving_takes_nothing_out_of_the_buffer(made):
    assert output(made, "save")[0] == output(made, "status")[0] == 0
    first, later = sent(made.results / "recording"), sent(made.results / "frozen")
    assert len(first) == 20 and later[:20] == first
    assert [outcome for _, outcome in later] == [outcome for _, outcome in sent(made.vmcore)]


def test_a_saved_buffer_has_the_events_of_the_dump_but_no_packets_bytes(made):
    def events(path):
        return sorted(
            str((event["cpu"], event["pid"], event["name"], event["meanings"].get("reason"),
                 *map(event["fields"].get, ("name", "len", "ret", "vec", "work", "rc"))))
            for event in program.document(program.alone(path, "events", "json"))["events"]
            if not event["name"].endswith("_header"))

    saved = events(made.results / "frozen")
    assert len(saved) > 500 and saved == events(made.vmcore)
    assert "_header" not in kept(made, "frozen")


def test_a_saved_buffer_shows_the_stall(made):
    done = program.alone(made.results / "frozen", "diagnose", "json")
    first = program.document(done)["findings"][0]
    assert (done.returncode, first["class"], first["dev"]) == (1, "tx-not-completing", "eth0")


def test_save_overwrites_nothing(made):
    status, text = output(made, "save-again")
    assert status == 2 and "exists already" in text
