# SPDX-License-Identifier: GPL-2.0-or-later
"""`stats` on a stock kernel, with enough packets for p99.9 to lie below the maximum."""
import json

from rig import dump
from support import crash, stages, trace_text


def test_percentiles_agree_with_the_kernels_text():
    made = dump("flood", events=100_000)
    document = json.loads(crash.run(made, ["netdev_times stats json"])[0])
    lines = trace_text.read(made.trace)
    stages.assert_percentiles_agree(document, lines, rounding_ns=1000)
    assert min(group["stages"]["driver"]["count"] for group in document["stats"]) > 2000
    assert sum(group["full_budget_polls"] for group in document["stats"]) == sum(
        line.name == "napi_poll" and line.fields["work"] == line.fields["budget"] for line in lines)
