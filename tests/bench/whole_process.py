# SPDX-License-Identifier: GPL-2.0-or-later
"""Time netdev-times from the shell prompt to its answer, beside crash and trace-cmd."""
import argparse
import dataclasses
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(TESTS), str(TESTS / "vm")]

from bench.measure import Run, Table, as_shipped  # noqa: E402
from bench.speed import MB, PROOF_OF_WORK  # noqa: E402
from rig import dump  # noqa: E402
from rig.cache import cached  # noqa: E402
from support import crash, patch  # noqa: E402
from support.program import PROGRAM  # noqa: E402

TIMES_TRACE_CMD = {"ELF": {"rx tx": 15, "stats": 25, "diagnose": 25},
                   "kdump": {"rx tx": 10, "stats": 15, "diagnose": 15}}


def compressed(made):
    """The same dump as kdump would have saved it."""
    folder = cached(f"dumps/{made.vmcore.parent.name}-lzo",
                    lambda folder: patch.write_kdump(made, folder / "vmcore", "-l"))
    return dataclasses.replace(made, vmcore=folder / "vmcore")


def measure(argv, output, proof=""):
    """The CPU time of the process and its children, and the memory of the largest of them."""
    output.unlink(missing_ok=True)
    with open(output, "w") as file:
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=file)
        usage = os.wait4(process.pid, 0)[2]
    if proof and subprocess.run(["grep", "-qF", proof, output]).returncode:
        sys.exit(f"{argv} did not do its work")
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10, output)


def ours(made, view, output):
    return measure([PROGRAM, made.vmcore, *view.split()], output, PROOF_OF_WORK[view])


def beside_crash(table, title, made, least, output, rounds):
    pairs = [(measure(crash.argv(as_shipped(made), ["-s"]), output), ours(made, "diagnose", output))
             for _ in range(rounds)]
    table.row(f"{title}, diagnose: times as fast as crash starts",
              [theirs.seconds / run.seconds for theirs, run in pairs], least=least)
    table.row(f"{title}, diagnose: MB", [run.memory / MB for _, run in pairs], most=64)
    return f"{title}: " + seconds_of({"crash": [pair[0] for pair in pairs],
                                      "diagnose": [pair[1] for pair in pairs]})


def beside_trace_cmd(table, form, made, output, rounds):
    dat = output.with_name("trace.dat")
    measure([PROGRAM, made.vmcore, "export", dat], output, "wrote")
    runs = {name: [] for name in (*PROOF_OF_WORK, "trace-cmd")}
    for _ in range(rounds):
        for view in PROOF_OF_WORK:
            runs[view].append(ours(made, view, output))
        runs["trace-cmd"].append(measure(["trace-cmd", "report", dat], output, "net_dev_queue"))
    for view, least in TIMES_TRACE_CMD[form].items():
        table.row(f"2M events, {form}, {view}: times as fast as trace-cmd",
                  [theirs.seconds / run.seconds
                   for theirs, run in zip(runs["trace-cmd"], runs[view])],
                  least=least)
    return f"{form}, {int(made.facts['events']):,} events: {seconds_of(runs)}"


def seconds_of(runs):
    return ", ".join(f"{name} {statistics.median(run.seconds for run in each):.3f} s"
                     for name, each in runs.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_known_args()[0].rounds
    flood, table = dump("flood", text=0, format="elf"), Table()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        notes = [beside_crash(table, "small host", dump("tx-hang", tracing=0), 25, output, rounds),
                 beside_crash(table, "large host", dump("large-host"), 20, output, rounds),
                 beside_trace_cmd(table, "ELF", flood, output, rounds),
                 beside_trace_cmd(table, "kdump", compressed(flood), output, rounds)]
    print(*notes, sep="\n")
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
