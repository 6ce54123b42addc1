# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the netdev-times program."""
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from rig.cache import CHECKOUT, call

from . import crash

_BUILD = Path(os.environ.get("NETDEV_TIMES_BUILD", CHECKOUT / "build"))
PROGRAM = (CHECKOUT / "packaging" if _BUILD == CHECKOUT / "build" else _BUILD) / "netdev-times"

VIEWS = ("diagnose", "summary", "state", "sockets", "counters", "routes", "rings", "stuck",
         "timeline", "info", "rx", "tx", "stats", "drops", "events")
JSON_COMMANDS = [f"netdev_times {view} json" for view in VIEWS]
# A crash that cannot read the modules has only an address where the program has their function.
FUNCTION = re.compile(r'(?<=")(?:e1000_[\w+]+|0xffffffffc[0-9a-f]{7})(?=")')


def run(*arguments, cwd=None, under=(), **variables):
    """It must leave no temporary file, however it ends."""
    with tempfile.TemporaryDirectory(prefix="temporary files") as temporary:
        done = subprocess.run([*under, PROGRAM, *arguments], cwd=cwd, capture_output=True,
                              text=True, env={**os.environ, "TMPDIR": temporary, **variables},
                              timeout=600)
        assert not os.listdir(temporary)
    return done


def alone(*arguments, **options):
    """With no crash to fall back on."""
    return run(*arguments, PATH="/nowhere", **options)


def symbols_for(made):
    """Before Linux 6.0 the vmcoreinfo does not say where kallsyms lies, and that of Debian's
    kernels for other machines has only functions."""
    return [*made.vmlinux.parent.glob("usr/lib/debug/boot/System.map-*"), made.vmlinux][:1] \
        if made.kernel not in ("bookworm", "trixie", "forky") else []


def assert_same_json(made, in_crash):
    """in_crash is what JSON_COMMANDS printed there."""
    for view, text in zip(VIEWS, in_crash, strict=True):
        shown = alone(*symbols_for(made), made.vmcore, view, "json").stdout
        if "--no_modules" in crash.SUITE_OPTIONS.get(made.kernel, ()):
            shown, text = (FUNCTION.sub("", each) for each in (shown, text))
        assert json.loads(shown) == json.loads(text), view


def document(done):
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


def assert_error(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def for_guest():
    """The program and its libraries, as the rig's `files`."""
    libraries = re.findall(r"(/\S+) \(0x", call("ldd", PROGRAM))
    return {"/bin/netdev-times": PROGRAM, **{name: Path(name).resolve() for name in libraries}}
