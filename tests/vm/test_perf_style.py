# SPDX-License-Identifier: GPL-2.0-or-later
"""style=perf is the installed script's whole output, on traffic that the script pairs rightly."""
from rig import dump
from support import crash, perf_script, trace_cmd

WORDS = ("", "rx", "tx", "tx rx debug", "dev=eth0", "rx debug")


def test_byte_for_byte(tmp_path):
    *outputs, _ = crash.run(dump("perf-plain"), [
        *(f"netdev_times {words} style=perf" for words in WORDS),
        f"netdev_times export out={tmp_path}/trace.dat"])
    events = trace_cmd.read(tmp_path / "trace.dat", "-R")
    for words, output in zip(WORDS, outputs):
        assert output == perf_script.run(events, *words.split()), words
    assert outputs[0].count("skb_copy_datagram_iovec") == 10
    assert outputs[2].count("msec\n") == 10
