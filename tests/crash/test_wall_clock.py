# SPDX-License-Identifier: GPL-2.0-or-later
"""since= and until= as wall-clock times, against the date that crash itself reads."""
import datetime
import re

from support import crash


def test_each_form_picks_the_same_second(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    sample = crash.sample("tx-hang")
    said, = crash.run(sample, ["sys"], extend=False)
    end = datetime.datetime.strptime(re.search(r"DATE: (.*)", said)[1], "%a %b %d %H:%M:%S UTC %Y")
    second = end - datetime.timedelta(seconds=4)
    east = second + datetime.timedelta(hours=13, minutes=30)
    forms = [f"{second:%H:%M:%S}", f"{second:%H:%M:%S} UTC", f"{second:%FT%TZ}",
             f"{second:%FT%T}+00:00", f"{second:%F %T}", f"{east:%FT%T}+13:30", f"{east:%T}+1330"]
    first, *others, earlier = crash.documents(
        sample, *(f"events since={form} until={form}" for form in forms),
        f"events until={second - datetime.timedelta(days=1):%FT%TZ}")
    assert all(other == first for other in others) and not earlier["events"]
    times = [float(event["time"]) for event in first["events"]]
    assert 0.8 < times[-1] - times[0] < 1
    assert 4 <= float(sample.facts["panic_time"]) - times[0] + 0.1 < 5.2
