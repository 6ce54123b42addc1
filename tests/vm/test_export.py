# SPDX-License-Identifier: GPL-2.0-or-later
"""The exports of stock kernels' dumps, read back by trace-cmd, a JSON parser and Chromium."""
import pytest

from rig import dump
from support import browser, crash, perfetto, trace_cmd

# The kernel's default, which the guests keep.
UNNAMED_HOST = "(none)"


def export(made, folder, *endings):
    paths = [folder / f"case.{ending}" for ending in endings]
    for said in crash.run(made, [f"netdev_times export out={path}" for path in paths],
                          folders=[folder]):
        assert "wrote " in said
    return paths


@pytest.mark.matrix
def test_trace_cmd_shows_the_kernels_events(suite, tmp_path):
    made = dump("healthy", kernel=suite)
    trace_cmd.assert_same_events(*export(made, tmp_path, "dat"), made.trace,
                                 "--no_modules" not in crash.SUITE_OPTIONS.get(suite, []))


@pytest.mark.parametrize("scenario, params", [("healthy", {"wrap": 1}), ("clock", {})])
def test_a_wrapped_buffer_and_a_tick_clock(scenario, params, tmp_path):
    made = dump(scenario, **params)
    dat, html = export(made, tmp_path, "dat", "html")
    trace_cmd.assert_same_events(dat, made.trace)
    assert ("EVENTS DROPPED" in trace_cmd.report(dat)) == ("wrap" in params)
    assert ("a second" in html.read_text()) == ("wrap" in params)


def test_a_hang_that_the_watchdog_cleared(tmp_path):
    made = dump("fault-cleared")
    dat, json = export(made, tmp_path, "dat", "json")
    trace_cmd.assert_same_events(dat, made.trace)
    events = perfetto.load(json)
    perfetto.assert_well_formed(events)
    perfetto.assert_agrees(events, made.trace)
    assert any(event.get("cat") == "timeout" for event in events)


def test_hostile_names_stay_text(tmp_path):
    made = dump("hostile-names")
    html, json = export(made, tmp_path, "html", "json")
    page = browser.elements(html)
    assert [bold.text for bold in page.find("b")][:2] == [UNNAMED_HOST, "clear"]
    assert made.facts["dev"] in [bold.text for bold in page.find("b")]
    assert not page.find("i")
    assert {made.facts["dev"], r"e\x1b[31m\x07\xff"} <= {title.text for title in page.find("h3")}
    assert made.facts["dev"] in {event["args"]["name"] for event in perfetto.load(json)
                                 if event["ph"] == "M"}


def test_a_dump_with_no_trace_still_has_a_report(tmp_path):
    page = browser.elements(*export(dump("tx-hang", tracing=0), tmp_path, "html"))
    assert [bold.text for bold in page.find("b")[:2]] == [UNNAMED_HOST, "fault"]
    pictures = [svg.attributes["aria-label"] for svg in page.find("svg")]
    assert pictures and all(" outstanding, " in label for label in pictures), "only rings are drawn"


@pytest.mark.parametrize("scenario, params, hop", [
    ("tx-hang", {"tracing": 0}, "queue"),
    ("fault-client-blocked", {"form": "one-server"}, "netfilter"), ("twin-serving", {}, None)])
def test_the_report_draws_the_hop_that_the_guest_broke(scenario, params, hop, tmp_path):
    page = browser.elements(*export(dump(scenario, **params), tmp_path, "html"))
    stopped = [page.all[at + 1].text for at, item in enumerate(page.all)
               if item.attributes.get("class") == "hop stopped"]
    assert stopped == ([hop] if hop else [])
