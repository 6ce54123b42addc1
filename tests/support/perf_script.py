# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the netdev-times script that linux-perf installs, on events from `trace-cmd report -R`.

perf cannot read a trace.dat, so its part is played here: it calls one handler for each event.
"""
import contextlib
import inspect
import io
import os
import runpy
import sys
import types
from pathlib import Path
from unittest import mock

from .trace_cmd import nanoseconds

FOLDERS = ("/usr/lib/perf-core", "/usr/libexec/perf-core")
SCRIPT = "scripts/python/netdev-times.py"
COMMON_ARGUMENTS = 8
NET_RX = 3
SYSTEMS = ("irq", "napi", "net", "skb")

# The script's names for fields, where they are not the kernel's.
FIELD_NAMES = {"irq_name": "name", "dev_name": "name", "skblen": "len"}
HEX_FIELDS = ("skbaddr", "location", "napi")


def load():
    folder = next(folder for folder in FOLDERS if Path(folder, SCRIPT).exists())
    sys.modules.setdefault("perf_trace_context", types.ModuleType("perf_trace_context"))
    with mock.patch.dict(os.environ, PERF_EXEC_PATH=folder), \
            mock.patch.object(sys, "dont_write_bytecode", True), \
            contextlib.redirect_stdout(io.StringIO()):
        script = runpy.run_path(str(Path(folder, SCRIPT)))
    script["define_symbolic_value"]("irq__softirq_entry", "vec", NET_RX, "NET_RX")
    return script


def _value(found, argument):
    text = found.get(argument, found.get(FIELD_NAMES.get(argument)))
    if argument.endswith("name") or text is None:
        return text
    return int(text, 16) if argument in HEX_FIELDS else int(text, 0)


def calls(script, events):
    """A handler and its arguments for each event that the script knows."""
    handlers = {key.split("__")[1]: (key, value, inspect.getfullargspec(value).args)
                for key, value in script.items() if key.split("__")[0] in SYSTEMS}
    for event in events:
        if event.name in handlers:
            key, handler, arguments = handlers[event.name]
            own = (_value(event.fields, name) for name in arguments[COMMON_ARGUMENTS:])
            yield handler, (key, None, event.cpu, *divmod(nanoseconds(event.time), 10**9),
                            event.pid, event.comm, None, *own)


def play(script, prepared, words, output):
    with mock.patch.object(sys, "argv", ["netdev-times.py", *words]), \
            contextlib.redirect_stdout(output):
        script["trace_begin"]()
        for handler, arguments in prepared:
            handler(*arguments)
        script["trace_end"]()


def run(events, *words):
    script, output = load(), io.StringIO()
    play(script, calls(script, events), words, output)
    return output.getvalue()
