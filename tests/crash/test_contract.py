# SPDX-License-Identifier: GPL-2.0-or-later
"""What scripts and people rely on stays as it was released.

The files in golden/ hold both ends of each output and a digest of the whole. After a deliberate
change, run this file with NETDEV_TIMES_WRITE_GOLDEN=1 and read the difference. That adds key paths
to golden/keys.txt and never removes one.
"""
import functools
import hashlib
import json
import os
from pathlib import Path

import pytest

from support import crash

GOLDEN = Path(__file__).with_name("golden")
SAMPLES = ("healthy", "tx-hang")
TEXTS = ("rx", "tx", "rx tx style=perf", "stats", "drops", "events")
DOCUMENTS = ("rx", "tx", "stats", "drops", "events")
# Their wording is free to change.
KEYS_ONLY = ("diagnose", "state", "info", "arm", "version")
WRITING = os.environ.get("NETDEV_TIMES_WRITE_GOLDEN") == "1"


@functools.cache
def shown(name):
    commands = [*TEXTS, *(f"{view} json" for view in DOCUMENTS + KEYS_ONLY)]
    outputs = crash.run(crash.sample(name), [f"netdev_times {words}" for words in commands])
    return dict(zip(commands, outputs))


def key_paths(value, path):
    if isinstance(value, list):
        return set().union(*(key_paths(item, path + "[]") for item in value))
    if isinstance(value, dict):
        return set().union(*({f"{path}.{key}"} | key_paths(item, f"{path}.{key}")
                             for key, item in value.items()))
    return set()


def only(paths, value, path):
    """The value without the keys that were added since."""
    if isinstance(value, list):
        return [only(paths, item, path + "[]") for item in value]
    if isinstance(value, dict):
        return {key: only(paths, item, f"{path}.{key}") for key, item in value.items()
                if f"{path}.{key}" in paths}
    return value


def abridged(title, text):
    lines = text.splitlines()
    if len(lines) > 40:
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        lines[25:-15] = [f"[{len(lines)} lines in all, SHA-256 {digest}]"]
    return "\n".join([f"==== {title}", *lines, ""])


def released_keys():
    return set((GOLDEN / "keys.txt").read_text().split())


def test_no_key_is_lost():
    found = set().union(*(key_paths(crash.parse(shown(name)[f"{view} json"]), view)
                          for name in SAMPLES for view in DOCUMENTS + KEYS_ONLY))
    if WRITING:
        (GOLDEN / "keys.txt").write_text("\n".join(sorted(found | released_keys())) + "\n")
    assert released_keys() - found == set()


@pytest.mark.parametrize("name", SAMPLES)
def test_output_is_as_released(name):
    parts = [abridged(words, shown(name)[words]) for words in TEXTS]
    for view in DOCUMENTS:
        document = only(released_keys(), crash.parse(shown(name)[f"{view} json"]), view)
        parts.append(abridged(f"{view} json", json.dumps(document, indent=1, sort_keys=True)))
    if WRITING:
        (GOLDEN / f"{name}.txt").write_text("".join(parts))
    assert "".join(parts) == (GOLDEN / f"{name}.txt").read_text()
