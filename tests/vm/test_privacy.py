# SPDX-License-Identifier: GPL-2.0-or-later
"""Secrets that a guest put into packets, looked for in all that the extension prints and writes."""
import re
import signal
import struct
import subprocess
import time

import pytest

from recorder.guests import record, skb_offsets, trace_of
from support import crash, trace_cmd, tshark

SENT, RECEIVED, QUEUED = b"SentPassword_", b"GotPassphrase", b"QueuedPrivate"
# It crossed only loopback, and lies behind the end of eth0's one-byte datagrams.
STALE = b"WombatKey4711"
SECRETS = {SENT, RECEIVED, QUEUED, STALE}
FILES = ("x.html", "x.json", "x.dat", "x.pcapng")
VARIANTS = ("stuck all", "rings all", "state all", "stats all", "timeline all", "diagnose explain",
            "rx tx debug style=perf")


@pytest.fixture(scope="module")
def made():
    return record("secrets", offsets=skb_offsets("bookworm"))


def secrets_in(data):
    """Those of which six bytes in a row are there: as they are, in hex, or as 64-bit numbers."""
    words = [int(digits) for digits in re.findall(rb"\d{8,20}", data)]
    words += [int(digits, 16) for digits in re.findall(rb"0x([0-9a-f]{8,16})", data)]
    unpacked = b"".join(struct.pack("<Q", word) for word in words if word < 1 << 64)
    return {secret for secret in SECRETS
            for piece in (secret[at:at + 6] for at in range(len(secret) - 5))
            if piece in data or piece.hex().encode() in data or piece in unpacked}


def outputs(made, folder, commands):
    """The bytes that each command printed, and those of each file that appeared."""
    printed = crash.run(made, [f"netdev_times {command}" for command in commands])
    assert not [text for text in printed if text.startswith("netdev_times: ")]
    return {**{command: text.encode() for command, text in zip(commands, printed)},
            **{str(path.relative_to(folder)): path.read_bytes()
               for path in folder.rglob("*") if path.is_file()}}


def test_the_kernel_did_record_every_secret(made):
    assert secrets_in((made.results / "trace.netdev_times").read_bytes()) == SECRETS


def test_no_view_or_export_shows_a_secret(made, tmp_path):
    listing, = crash.run(made, ["netdev_times help"])
    views = set(re.findall(r"(?m)^    (\w+) ", listing[:listing.index("Options.")]))
    assert {"events", "stuck", "rings"} < views
    commands = [*(views - {"export", "case"}), *VARIANTS]
    found = outputs(made, tmp_path, [
        *commands, *(f"{command} json" for command in commands if "perf" not in command),
        f"case {tmp_path}/ticket", *(f"export out={tmp_path}/{name}" for name in FILES)])
    assert {*FILES, "ticket/trace.dat", "ticket/stuck.pcapng", "ticket/hang.pcapng"} < set(found)
    assert {name: secrets for name, data in found.items() if (secrets := secrets_in(data))} == {}


def test_payload_shows_the_packets_own_bytes_and_no_others(made, tmp_path):
    traced, page = {SENT, RECEIVED, QUEUED}, f"stuck payload export out={tmp_path}/x.html"
    expected = {"events payload": traced, "events payload json": traced, "x.dat": traced,
                "ticket/trace.dat": traced, "stuck payload": {QUEUED}, page: {QUEUED},
                "stuck payload json": {QUEUED}, "x.pcapng": {QUEUED},
                "ticket/stuck.pcapng": {QUEUED}, "ticket/hang.pcapng": {QUEUED},
                "ticket/stuck.txt": {QUEUED}, "ticket/vendor.txt": {QUEUED}}
    found = outputs(made, tmp_path, [
        *(name for name in expected if " " in name), f"case {tmp_path}/ticket payload",
        *(f"export out={tmp_path}/{name} payload" for name in ("x.dat", "x.pcapng"))])
    assert {name: secrets for name, data in found.items()
            if (secrets := secrets_in(data))} == expected
    assert len(tshark.read(tmp_path / "x.pcapng")) == int(made.facts["stuck"])


def test_a_capture_from_the_trace_has_a_secret_only_with_payload(tmp_path):
    found = outputs(record("after-hang", offsets=skb_offsets("bookworm")), tmp_path,
                    [f"case {tmp_path}/plain", f"case {tmp_path}/full payload"])
    assert {name for name, data in found.items() if secrets_in(data)} == {
        "full/hang.pcapng", "full/trace.dat"}


def saved_bytes(fields):
    return struct.pack("<11Q", *(int(fields[f"w{word}"], 0) for word in range(11)))


def test_trace_cmd_reads_the_headers_that_the_kernel_saved_and_then_zeros(made, tmp_path):
    outputs(made, tmp_path, [f"export out={tmp_path}/x.dat"])
    exported = trace_cmd.read(tmp_path / "x.dat")
    for event, headers in (("tx_header", 14 + 20 + 8), ("rx_header", 20 + 8)):
        saved = [saved_bytes(dict(re.findall(r"(\w+)=(\w+)", text)))
                 for _, name, text in trace_of(made) if name == event]
        assert saved and sorted(whole[:headers].ljust(88, b"\0") for whole in saved) == sorted(
            saved_bytes(line.fields) for line in exported if line.name == event)


def test_ctrl_c_stops_a_view_that_only_writes(made, tmp_path):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    cut.touch()
    with subprocess.Popen(crash.argv(made, ["-s"]), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as session:
        session.stdin.write(f"extend {crash.extension()}\nnetdev_times sockets json > {whole}\n"
                            f"netdev_times sockets json > {cut}\nquit\n")
        session.stdin.flush()
        while not cut.stat().st_size:
            assert session.poll() is None
            time.sleep(0.001)
        session.send_signal(signal.SIGINT)
        written = cut.stat().st_size
        said, _ = session.communicate(timeout=60)
    assert cut.stat().st_size - written <= 1 << 17 and written < whole.stat().st_size
    assert "interrupted; output is incomplete" in said
