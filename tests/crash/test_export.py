# SPDX-License-Identifier: GPL-2.0-or-later
"""The .dat and Perfetto exports of the samples, and what a failed export leaves behind."""
import collections
import json
import os

import pytest

from support import crash, perfetto, trace_cmd, trace_text
from support.ring import Sample

OLD = "the old contents"
WINDOW = (11.4, 11.5)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for name in ("full.dat", "full.json", "full.html", "private.dat", "empty.dat"):
        (folder / name).write_text(OLD)
    (folder / "private.dat").chmod(0o600)
    (folder / "link.dat").symlink_to("private.dat")
    (folder / "folder.dat").mkdir()
    os.mkfifo(folder / "pipe.dat")
    words = ["all.dat", "all.json", "link.dat json", "eth0.json dev=eth0",
             "window.dat cpu=1 since={} until={}".format(*WINDOW), "packets.dat dev=eth0",
             "empty.dat since=99", "folder.dat", "pipe.dat", "missing/x.dat", "x.txt"]
    limited = ["full.dat", "full.json", "full.html json"]

    def export(group):
        return [f"netdev_times export out={folder}/{word}" for word in group]

    # To the writer, a limit on the size of files is a disk that fills up.
    *outputs, bare = crash.run(crash.sample("tx-hang"), [
        *export(words), "!prlimit --pid $PPID --fsize=8000:", *export(limited),
        "netdev_times export"])
    names = [word.split()[0] for word in (*words, "prlimit", *limited)]
    return folder, {**dict(zip(names, outputs, strict=True)), "": bare}


def test_trace_cmd_shows_the_kernels_events(session):
    folder, said = session
    kernel_text = crash.sample("tx-hang").trace
    trace_cmd.assert_same_events(folder / "all.dat", kernel_text)
    assert said["all.dat"] == (
        f"wrote {folder}/all.dat: {len(trace_text.read(kernel_text))} events of the global buffer, "
        f"{(folder / 'all.dat').stat().st_size} bytes\n")
    assert " icmp_rcv\n" in trace_cmd.report(folder / "all.dat", "-f")


def test_a_window_of_one_cpu(session):
    folder, _ = session
    wanted = [line for line in trace_cmd.read(folder / "all.dat")
              if line.cpu == 1 and WINDOW[0] <= line.seconds <= WINDOW[1]]
    assert trace_cmd.read(folder / "window.dat") == wanted != []


def test_damage_does_not_reach_trace_cmd(tmp_path):
    sample = Sample("healthy")
    torn, zeroed = sample.pages[3], sample.pages[6]
    # A padding record of length -4, on which libtraceevent loops forever.
    sample.put(sample.records(torn)[10], 29 | 1 << 5 | -4 << 32)
    sample.write(sample.physical(zeroed.data), bytes(4096))
    said, = crash.run(sample.save(tmp_path / "vmcore"),
                      [f"netdev_times export out={tmp_path}/x.dat"])
    lost = {*range(torn.first + 10, torn.first + torn.events),
            *range(zeroed.first, zeroed.first + zeroed.events)}
    logged = [line for line in trace_text.read(crash.sample("healthy").trace) if line.cpu == 1]
    assert [(line.name, trace_text.as_printed({"time": line.time}))
            for line in trace_cmd.read(tmp_path / "x.dat") if line.cpu == 1] == \
        [(line.name, line.time) for number, line in enumerate(logged) if number not in lost]
    assert trace_cmd.report(tmp_path / "x.dat").count("CPU:1 [EVENTS DROPPED]") == 2
    assert "bad record length" in said and "reads as zeros" in said


def test_perfetto(session):
    folder, _ = session
    sample = crash.sample("tx-hang")
    events = perfetto.load(folder / "all.json")
    perfetto.assert_well_formed(events)
    perfetto.assert_agrees(events, sample.trace)
    stays = collections.Counter((event["name"], event["args"]["outcome"])
                                for event in events if event["ph"] == "b")
    assert stays["qdisc", "in_qdisc"] == int(sample.facts["backlog"])
    assert stays["driver", "in_driver"] == int(sample.facts["in_driver"])
    assert sorted(event["args"]["reason"] for event in events if event.get("cat") == "drop") == \
        sorted(line.fields["reason"] for line in trace_text.read(sample.trace)
               if line.name == "kfree_skb")


def test_perfetto_of_one_device(session):
    events = perfetto.load(session[0] / "eth0.json")
    perfetto.assert_well_formed(events)
    assert {event["args"]["name"] for event in events if event["name"] == "process_name"} == \
        {"CPUs", "eth0"}
    assert {event["name"] for event in events if event.get("cat") == "poll"} == {"eth0"}


def test_a_link_stays_a_link_and_a_private_file_private(session):
    folder, said = session
    assert (folder / "link.dat").is_symlink()
    assert (folder / "private.dat").read_bytes() == (folder / "all.dat").read_bytes()
    assert (folder / "private.dat").stat().st_mode & 0o777 == 0o600
    assert json.loads(said["link.dat"])["export"] == {
        "path": f"{folder}/link.dat", "format": "trace.dat",
        "bytes": (folder / "all.dat").stat().st_size}


@pytest.mark.parametrize("name, reason", [
    ("full.dat", "File too large"), ("full.json", "File too large"), ("full.html", '"export":null'),
    ("empty.dat", "no event matches"), ("folder.dat", "not a regular file"),
    ("pipe.dat", "not a regular file"), ("missing/x.dat", "No such file"),
    ("packets.dat", "only cpu=, since="), ("x.txt", "ends in .html"), ("", "needs out=FILE")])
def test_a_failure_says_why(session, name, reason):
    assert reason in session[1][name] and "wrote" not in session[1][name]


def test_a_failure_changes_nothing(session):
    folder, _ = session
    kept = {"full.dat", "full.json", "full.html", "empty.dat"}
    assert {(folder / name).read_text() for name in kept} == {OLD}
    assert {path.name for path in folder.iterdir()} == kept | {
        "all.dat", "all.json", "eth0.json", "window.dat", "link.dat", "private.dat", "folder.dat",
        "pipe.dat"}
