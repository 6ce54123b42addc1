# SPDX-License-Identifier: GPL-2.0-or-later
"""The unit's settings file, as people type and save it."""
import re

import pytest

from recorder.guests import RECORDER

SHELLS = ["dash", "busybox"]
SHIPPED = RECORDER.with_suffix(".conf").read_text()
OPTIONS = "--dev eth0 --size 256M"


def unit_words(machine, text):
    """What the unit runs, with its settings in the mock."""
    if text is not None:
        machine.write("etc/netdev-times-record.conf", text)
    command, = re.findall(r"(?m)^ExecStart=(.*)", RECORDER.with_suffix(".service").read_text())
    return command.replace("/etc/", f"{machine.root}/etc/").split()[1:]


@pytest.mark.parametrize("text", [
    f'OPTIONS="{OPTIONS} --watch"\n', f"OPTIONS='{OPTIONS}'", f"OPTIONS={OPTIONS}\r\n",
    f'export OPTIONS="{OPTIONS}"\n', f'options="{OPTIONS}"\n', f'  Options = "{OPTIONS}"\n',
    f"{OPTIONS}\n", "--dev eth0\n\n--size=256M\n", "DEV=eth0\nSIZE=256M\n",
    f'\ufeffOPTIONS="{OPTIONS}"\r\n', f'\ufeff{SHIPPED}OPTIONS="{OPTIONS}"',
    f'OPTIONS="{OPTIONS}"\n{SHIPPED}', f'; it\'s mine\nOPTIONS="{OPTIONS}" # Bob\'s\n',
    'OPTIONS="--dev eth0 \\\n\t--size 256M"\n',
    'OPTIONS="\n--dev eth0\n# --panic\n--size 256M\n"\n',
    'OPTIONS="--dev eth0"\nOPTIONS+=" --size 256M"\n',
    "OPTIONS=\"--dev 'e*0' --dev=eth0 --size 256M\"",
    re.sub(r"(?m)^#(?=OPTIONS=)", "", SHIPPED)], ids=lambda text: repr(text[:40]))
def test_options_are_found(machine, text):
    machine.remove_device("eth10")
    done = machine.run(*unit_words(machine, text))
    assert (done.returncode, done.stderr) == (0, "")
    assert "devices    eth0\n  memory     256M" in done.stdout


@pytest.mark.parametrize("text, noted", [
    (f'OPTIONS="--dev eth1 --panic"\nOPTIONS="{OPTIONS}"\n', "line 1: a later OPTIONS line"),
    (f'OPTIONS="{OPTIONS}"\nLANG=C\n', "line 2: LANG is ignored")])
def test_line_that_does_not_count_is_named(machine, text, noted):
    done = machine.run(*unit_words(machine, text))
    assert done.returncode == 0 and noted in done.stderr and "devices    eth0\n" in done.stdout


@pytest.mark.parametrize("text", [None, "", SHIPPED], ids=["missing", "empty", "shipped"])
def test_no_options(machine, text):
    assert "devices    all\n" in machine.run(*unit_words(machine, text)).stdout


@pytest.mark.parametrize("line, cause", [
    ('OPTIONS="--dev eth0 --sise 2M"', "'--sise' is not understood"),
    ('OPTION="--dev eth0"', "'OPTION=--dev' is not understood"),
    ('ARGS="--dev eth0"', "ARGS is not understood"),
    ('OPTIONS="--dev eth0', "a quote is not closed"),
    ("OPTIONS=\u201c--dev eth0\u201d", "is not understood"),
    ('OPTIONS="--size 256"', "--size wants a size with its unit"),
    ('OPTIONS="--dev eth7"', "no device is named 'eth7'"),
    ('OPTIONS="--rx-silence 10"', "--rx-silence needs --dev"),
    ('OPTIONS="--dev $(reboot)"', "no device is named '$(reboot)'"),
    ("PANIC=no", "'PANIC=no' is not understood"),
    ("--help", "'--help' is not understood"),
    ("stop", "choose one of start and stop")])
def test_bad_line_is_named(machine, line, cause):
    message = machine.refusal(*unit_words(machine, f'# mine\n{line}\n\n'))
    assert "netdev-times-record.conf, line 2: " in message and cause in message
