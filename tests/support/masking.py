# SPDX-License-Identifier: GPL-2.0-or-later
"""Look for known names and addresses in any form, and read the key that `mask` leaves."""
import ipaddress
import json
import re
import struct

from . import crash

MAC = re.compile(r"(?:[0-9a-f]{2}:){5}[0-9a-f]{2}")
FILES = ("x.html", "x.json", "x.dat", "x.pcapng")


def forms(value):
    """A value as text, and an address also as bytes and in hex."""
    if MAC.fullmatch(value):
        packed, texts = bytes.fromhex(value.replace(":", "")), {value}
    else:
        try:
            address = ipaddress.ip_address(value)
        except ValueError:
            return {value.encode()}
        packed, texts = address.packed, {str(address), address.exploded}
    return {packed, packed.hex().encode(), *(text.encode() for text in texts)}


def found_in(data, values):
    """A probe's words are printed as numbers, so those are turned back into bytes."""
    words = [int(digits) for digits in re.findall(rb"\d{8,20}", data)]
    unpacked = b"".join(struct.pack("<Q", word) for word in words if word < 1 << 64)
    return {value for value in values for form in forms(value) if form in data or form in unpacked}


def everything(dump, folder, words, *commands):
    """What `case`, every view and every export give with these words added, by name."""
    listing, = crash.run(dump, ["netdev_times help"])
    views = set(re.findall(r"(?m)^    (\w+) ", listing[:listing.index("Options.")]))
    commands = [*sorted(views - {"export", "case", "arm", "why"}), "stuck all", "sockets all",
                "timeline all", "diagnose explain", *commands]
    commands += [f"{command} json" for command in commands]
    commands += [f"case {folder}/ticket", *(f"export out={folder}/{name}" for name in FILES)]
    printed = crash.run(dump, [f"netdev_times {command} {words}" for command in commands])
    assert not [text for text in printed if text.startswith("netdev_times: ")]
    return {**{command: text.encode() for command, text in zip(commands, printed)},
            **{str(path.relative_to(folder)): path.read_bytes()
               for path in folder.rglob("*") if path.is_file()}}


def leaks(outputs, values):
    return {name: found for name, data in outputs.items() if (found := found_in(data, values))}


def stand_ins(key):
    """From each real value to its stand-in."""
    pairs = (line.split(" ", 1) for line in key.read_text().splitlines()[1:])
    return {value: stand_in for stand_in, value in pairs}


def shape(value):
    """A JSON value with its strings left out."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items() if key != "warnings"}
    if isinstance(value, list):
        return [shape(item) for item in value]
    return "" if isinstance(value, str) else value


def assert_same_shape(plain, masked):
    """Only a probe's words, and the events that are left out, may differ."""
    for name in plain:
        if name.endswith(" json") and name != "events json":
            assert shape(json.loads(masked[name])) == shape(json.loads(plain[name])), name
