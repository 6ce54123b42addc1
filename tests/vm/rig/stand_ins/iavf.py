# SPDX-License-Identifier: GPL-2.0-or-later
"""An X710's virtual function, and the PF that answers its virtchnl requests."""
import struct

from . import intel
from .nic import QUEUES

ARQ = intel.AdminRegisters(0x6c00, 0x6000, 0x8000, 0x7400, 0x7000)
DYN_CTL0, RSTAT, VFACTIVE = 0x5c00, 0x8800, 2
SEND_MSG_TO_PF, SEND_MSG_TO_VF = 0x801, 0x802
VERSION, RESET_VF, GET_VF_RESOURCES, CONFIG_VSI_QUEUES, CONFIG_IRQ_MAP = 1, 2, 3, 6, 7
ENABLE_QUEUES, DISABLE_QUEUES, GET_STATS, EVENT = 8, 9, 15, 17
L2_VLAN_AND_RSS_PF, VSI_SRIOV, LINK_CHANGE = 1 | 1 << 16 | 1 << 19, 6, 1


class Iavf(intel.Intel):
    ids, bars = (0x8086, 0x154c), {0: 0x10000}
    atq = intel.AdminRegisters(0x7c00, 0x7800, 0x6800, 0x6400, 0x8400)
    tx_tails, rx_tails, controls, first_controlled = 0, 0x2000, 0x3800, 1

    def reset(self):
        super().reset()
        self.pairs, self.vectors = [], {}
        # The driver knows a reset by this.
        self.put(ARQ.length, 0)
        self.put(RSTAT, VFACTIVE)

    def vector_of(self, queue):
        return self.vectors.get(queue.number)

    def written(self, bar, offset, data):
        if offset == DYN_CTL0:
            self.control(0, self.get(offset))
        else:
            super().written(bar, offset, data)

    def answer(self, command):
        if command.opcode != SEND_MSG_TO_PF:
            return
        if command.cookie == RESET_VF:
            self.reset()
            return
        self._send(command.cookie, self._result(command.cookie, command.buffer))
        if command.cookie == ENABLE_QUEUES:
            self._send(EVENT, struct.pack("<IIII", LINK_CHANGE, 8, 1, 0))

    def _result(self, operation, request):
        if operation == VERSION:
            return struct.pack("<II", 1, 1)
        if operation == GET_VF_RESOURCES:
            return struct.pack("<4H3IHHIH6s", 1, QUEUES, QUEUES + 1, 9000, L2_VLAN_AND_RSS_PF,
                               52, 64, 1, QUEUES, VSI_SRIOV, 0, self.mac)
        if operation == CONFIG_VSI_QUEUES:
            self.pairs = [struct.unpack_from("<2xHH2xQ12xI16xQ", request, 8 + 64 * index)
                          for index in range(request[2])]
        elif operation == CONFIG_IRQ_MAP:
            for index in range(request[0]):
                vector, queues = struct.unpack_from("<2xHH", request, 2 + 12 * index)
                self.vectors |= {number: vector for number in range(QUEUES) if queues >> number & 1}
        elif operation == ENABLE_QUEUES:
            for number, tx_size, tx_base, rx_size, rx_base in self.pairs:
                self.start_tx(number, tx_base, tx_size)
                self.start_rx(number, rx_base, rx_size)
        elif operation == DISABLE_QUEUES:
            self.tx, self.rx = {}, {}
        elif operation == GET_STATS:
            return struct.pack("<32xQ56x", self.missed)
        return b""

    def _send(self, operation, message):
        if found := self.next_admin_entry(ARQ):
            entry, head = found
            self.write(self.buffer_of(entry), message)
            self.write(entry, struct.pack("<HHHHII", intel.DONE_AND_COMPLETE | intel.HAS_BUFFER,
                                          SEND_MSG_TO_VF, len(message), 0, operation, 0))
            self.put(ARQ.head, head)
            self.raise_cause(0)
