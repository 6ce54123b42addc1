# SPDX-License-Identifier: GPL-2.0-or-later
"""The HTML report of a hang as Chromium sees it, with markup for the device's name."""
import html
import re

import pytest

from support import browser, crash, patch, trace_text

# As long as "eth0", which it replaces throughout the dump.
MARKUP = '<i>"'
LANES = 7


def renamed(path):
    sample = patch.Patched(crash.sample("tx-hang"))
    for frame in sample.frames():
        page = sample.read(frame * patch.PAGE, patch.PAGE)
        if b"eth0" in page:
            sample.write(frame * patch.PAGE, page.replace(b"eth0", MARKUP.encode()))
    return sample.save(path)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("html")
    path = folder / "case.html"
    said, diagnosis = crash.run(renamed(folder / "vmcore"), [f"netdev_times export out={path}",
                                                             "netdev_times diagnose json"])
    assert "verdict fault" in said
    return path, browser.elements(path), crash.parse(diagnosis)


def test_text_from_the_dump_stays_text(report):
    _, page, diagnosis = report
    assert not page.find("i")
    assert [heading.text for heading in page.find("h3")][:2] == [MARKUP, "peer0"]
    assert page.find("title")[0].text.startswith(f"fault: {MARKUP} (e1000) txq 0")
    cells = [cell.text for cell in page.find("td")]
    assert all(fact.split(": ", 1)[1] in cells for fact in diagnosis["findings"][0]["evidence"])


def test_it_leads_with_one_sentence_and_its_menu_has_every_section(report):
    path, page, diagnosis = report
    shown = html.unescape(re.sub(r"<[^>]*>", "", path.read_text().split("<body>")[1]))
    assert re.match(r"\s*\(none\) [\d-]{10} [\d:]{8} UTC\s+fault .*, since [\d:]{8} UTC; this "
                    rf"affects {diagnosis['findings'][0]['hurt']}\.\n", shown)
    sections = [heading.attributes["id"] for heading in page.find("h2")]
    assert [link.attributes["href"] for link in page.find("a")] == [f"#{id}" for id in sections]
    assert sections[:4] == ["devices", "rings", "timeline", "evidence"]
    assert "UdpOutDatagrams" in [name.text for name in page.find("dt")]


def test_the_sick_device_and_its_packets_stand_out(report):
    _, page, _ = report
    assert [page.all[page.all.index(box) + 1].text for box in page.find("div", "device bad")] == [
        MARKUP]
    rows = [page.all[at + 1:at + 7] for at, row in enumerate(page.all)
            if row.tag == "tr" and row.attributes.get("class") == "bad"]
    assert sum(int(cells[3].text) for cells in rows if cells[1].text.startswith("udp ")) == int(
        crash.sample("tx-hang").facts["stuck"])


def test_the_axis_has_units_and_a_mark_for_each_line_of_the_log(report):
    path, page, _ = report
    log, = crash.run(crash.sample("tx-hang"), ["log"], extend=False)
    hangs = re.findall(r"\[ *([\d.]+)\] .*Unit Hang", log)
    assert hangs and hangs == [re.match(r"\[([\d.]+)\]", title.text)[1]
                               for title in page.find("title") if "Unit Hang" in title.text]
    assert re.search(r">14 s<br>\d\d:\d\d:\d\d<", path.read_text()) and page.find("svg", "frozen")


def test_it_needs_no_script_and_no_other_file(report):
    path, page, _ = report
    assert not page.find("script")
    for element in page.all:
        assert not any(name.startswith("on") or name == "src" for name in element.attributes)
        assert element.attributes.get("href", "#").startswith("#")
    assert not re.search(r"url\(|@import|https?:|\{\{|<!--", path.read_text())


def test_the_stall_is_marked_where_the_kernel_shows_it(report):
    _, page, _ = report
    sample = crash.sample("tx-hang")
    lines = trace_text.read(sample.trace)
    stuck = next(line.seconds for line in lines if line.name == "net_dev_xmit" and
                 line.seconds > float(sample.facts["fault_time"]))
    share = (stuck - lines[0].seconds) / (lines[-1].seconds - lines[0].seconds)
    width = int(page.find("svg", "frozen")[0].attributes["viewbox"].split()[2])
    marks = page.find("rect", "stall")
    assert len(marks) == LANES
    assert len(page.find("div", "lane")) == 2 * LANES + len(page.find("section", "ring"))
    for mark in marks:
        assert float(mark.attributes["x"]) == pytest.approx(share * width, abs=0.1)
        assert float(mark.attributes["width"]) == pytest.approx((1 - share) * width, abs=0.1)
    assert [scale.text for scale in page.find("small") if "average" in scale.text][:2] == \
        [f"up to {sample.facts[fact]}.0 on average" for fact in ("backlog", "in_driver")]


def test_histograms_and_charts(report):
    _, page, _ = report
    facts = crash.sample("tx-hang").facts
    assert len(page.find("figure")) == 10 and len(page.find("tr", "stuck")) == 2
    transmit, receive = (chart.text for chart in page.find("pre", "chart"))
    assert f"{facts['in_driver']} held by the driver" in transmit
    before, after = receive.split("the stall begins")
    assert "napi_poll_exit" in before and "napi_poll_exit" in after
    assert "peer0" not in transmit


def test_the_stall_is_painted(report, tmp_path):
    """A picture with the stall's shading differs from one without it, and neither is blank."""
    path, _, _ = report
    unmarked = tmp_path / "unmarked.html"
    unmarked.write_text(re.sub(r'<rect class="stall".*', "", path.read_text()))
    pictures = []
    for page in (path, unmarked):
        browser.chromium(page, f"--screenshot={tmp_path}/page.png", "--window-size=1100,1200")
        pictures.append((tmp_path / "page.png").read_bytes())
    assert pictures[0] != pictures[1] and min(map(len, pictures)) > 20_000
