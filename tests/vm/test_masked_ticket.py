# SPDX-License-Identifier: GPL-2.0-or-later
"""Names and addresses that a guest was given, looked for in every byte that `mask` lets out."""
import ipaddress
import json
import re

import pytest

from recorder.guests import record, skb_offsets
from rig import dump
from rig.cache import call
from support import crash, masking, trace_cmd, tshark

NAMES = {"quokkahost", "wallaby", "platypusd", "echidnapay", "kookaburra", "cassowary",
         "numbattable", "dingochain", "bilbyset"}
ADDRESSES = {"172.29.183.41", "172.29.183.42", "172.29.183.77", "172.29.184.1", "172.29.184.2",
             "203.0.113.7", "203.0.113.98", "203.0.113.99", "198.18.77.5",
             "2001:db8:77aa:5c3e::9d41", "2001:db8:77aa:5c3e::9d42", "06:5e:c7:e7:a1:9b",
             "06:5e:c7:e7:a1:9c", "52:54:00:00:00:01", "52:54:00:00:00:02"}
FLOWS = ("why 203.0.113.99:5432", "why 203.0.113.98:80", "why comm=cassowary", "routes all")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    plain, masked, keys = (tmp_path_factory.mktemp(name) for name in ("plain", "masked", "keys"))
    made = record("names", offsets=skb_offsets("bookworm"))
    return (masking.everything(made, plain, "", *FLOWS),
            masking.everything(made, masked, f"mask key={keys}/key", *FLOWS),
            masked / "ticket", masking.stand_ins(keys / "key"))


def test_without_mask_the_search_finds_them_all(written):
    found = masking.leaks(written[0], NAMES | ADDRESSES)
    assert set().union(*found.values()) == NAMES | ADDRESSES
    for name in ("ticket/trace.dat", "ticket/hang.pcapng", "events json"):
        assert found[name] >= {"172.29.183.42", "2001:db8:77aa:5c3e::9d42", "cassowary"}


def test_with_mask_it_finds_none(written):
    assert masking.leaks(written[1], NAMES | ADDRESSES | {"172.29.18", "77aa:5c3e"}) == {}


def test_json_keeps_its_keys_arrays_and_numbers(written):
    masking.assert_same_shape(*written[:2])


def test_subnets_stay_subnets(written):
    def shared_bits(*pair):
        first, second = map(ipaddress.ip_address, pair)
        return (int(first) ^ int(second)).bit_length() if first.version == second.version else None

    stand_ins = written[3]
    addresses = [address for address in ADDRESSES if not masking.MAC.fullmatch(address)]
    for first in addresses:
        for second in addresses:
            assert shared_bits(stand_ins[first], stand_ins[second]) == shared_bits(first, second)


def test_the_rule_that_stops_a_flow_still_reads_true(written):
    _, masked, _, stand_ins = written
    assert f"daddr {stand_ins['203.0.113.98']} drop" in masked["why 203.0.113.98:80 json"].decode()
    assert f"ip daddr @{stand_ins['bilbyset']} tcp" in masked["why 203.0.113.99:5432 json"].decode()


def test_tshark_and_trace_cmd_read_the_ticket(written):
    _, _, ticket, stand_ins = written
    packets = tshark.read(ticket / "hang.pcapng")
    assert not any(packet["_ws.malformed"] for packet in packets)
    assert {address for packet in packets for address in packet["ip.dst"] + packet["ipv6.dst"]} >= {
        stand_ins[address] for address in ("203.0.113.7", "2001:db8:77aa:5c3e::9d42")}
    assert set(call("tshark", "-n", "-r", ticket / "hang.pcapng", "-o", "ip.check_checksum:TRUE",
                    "-Y", "ip", "-T", "fields", "-e", "ip.checksum.status").split()) == {"1"}
    lines = trace_cmd.read(ticket / "trace.dat")
    assert stand_ins["echidnapay"] in {line.comm for line in lines if line.name == "tx_header"}


def test_a_mount_and_its_server_are_masked(tmp_path):
    made = dump("fault-nfs-silent")
    plain, masked = crash.documents(made, "diagnose", f"diagnose key={tmp_path}/key")
    mount, server = re.search(r"(/\S+) \(([\d.]+):", json.dumps(plain)).groups()
    assert masked["findings"][0]["class"] == "storage-silent"
    assert not masking.found_in(json.dumps(masked).encode(), {mount, server})
