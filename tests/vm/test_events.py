# SPDX-License-Identifier: GPL-2.0-or-later
"""`events` and the charts against the kernel's own trace text, on stock kernels."""
import pytest

from rig import SUITES, dump
from support import crash, trace_text


@pytest.mark.parametrize("params", [
    pytest.param({"nic": "virtio", "format": "elf", "wrap": 1}, marks=pytest.mark.quick),
    {"nic": "virtio"}, {"format": "elf"}, {"wrap": 1}], ids=str)
def test_events_agree(params):
    made = dump("healthy", **params)
    events, = crash.documents(made, "events")
    trace_text.assert_events_agree(events, made.trace)
    assert any("wrapped" in warning for warning in events["warnings"]) == ("wrap" in params)


@pytest.mark.matrix
@pytest.mark.parametrize("scenario", ["healthy", "tx-hang", "pairing"])
def test_events_and_charts_agree(suite, scenario):
    made = dump(scenario, suite)
    events, rx, tx = crash.documents(made, "events", "rx", "tx")
    trace_text.assert_events_agree(events, made.trace)
    trace_text.assert_charts_agree(rx, tx, made.trace)
    assert events["warnings"] == rx["warnings"] == []
    deferred = sum(packet["free_deferred"] for packet in tx["packets"] + tx["unqueued"])
    assert deferred <= trace_text.deferred_frees(made.trace)
    assert ["deferred" in warning for warning in tx["warnings"]] == [True] * bool(deferred)
    assert bool(tx["unfinished"]) == (scenario == "tx-hang")


@pytest.mark.matrix
def test_packets_that_never_finished(suite):
    made = dump("tx-hang", suite)
    tx, = crash.documents(made, "tx")
    stuck, = tx["unfinished"]
    assert (stuck["dev"], stuck["in_driver"]["count"], stuck["in_qdisc"]["count"]) == \
        ("eth0", int(made.facts["in_driver"]), int(made.facts["backlog"]))


@pytest.mark.matrix
def test_wrapped_instance_with_large_subbuffers(suite):
    has_the_setting = SUITES.index(suite) >= SUITES.index("trixie")
    made = dump("instances", suite, buffer_kb=64, subbuf_kb=16 if has_the_setting else "")
    events, info = crash.documents(made, "events instance=packets", "info")
    trace_text.assert_events_agree(events, made.results / "trace.packets")
    buffer, = (buffer for buffer in info["buffers"] if buffer["chosen"])
    assert buffer["subbuffer_bytes"] == (16384 if has_the_setting else 4096)
    assert any(cpu["overrun"] for cpu in buffer["cpus"])


@pytest.mark.matrix
def test_one_binary_in_every_crash(suite):
    """Debian 12's build works in the suite's crash, or is refused with a reason."""
    made = dump("healthy", suite)
    loading, output = crash.run(made, [f"extend {crash.extension()}", "netdev_times events json"],
                                extend=False, folders=[crash.extension().parent])
    if "shared object loaded" in loading or not loading.strip():
        if output.startswith("{"):
            trace_text.assert_events_agree(crash.parse(output), made.trace)
        else:
            assert "rebuild it" in output
    else:
        assert "GLIBC" in loading or "undefined symbol" in loading
