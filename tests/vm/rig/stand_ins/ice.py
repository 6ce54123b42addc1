# SPDX-License-Identifier: GPL-2.0-or-later
"""An E810. Without a DDP package its driver runs in safe mode, with one pair of queues."""
import itertools
import struct

from . import intel
from .nic import bits

QRX_CONTEXT = 0x280000
ADD_VSI, GET_DFLT_TOPO, ADD_SCHED_ELEMS, GET_SCHED_ELEMS = 0x210, 0x400, 0x401, 0x404
DELETE_SCHED_ELEMS, QUERY_SCHED_RES, NVM_READ = 0x40f, 0x412, 0x701
ADD_TXQS, DIS_TXQS = 0xc30, 0xc31
ROOT_PORT, TC, ENTRY_POINT, LEAF = 1, 2, 4, 5
ELEMENT, LAYERS, FLASH_ONLY = struct.Struct("<IIB15x"), 9, 0x80
# The control word, and the place and size of each of three banks.
SHADOW_RAM = struct.pack("<H130x6H", 0x40, 0x8001, 1, 0x8003, 1, 0x8005, 1)


class Ice(intel.PhysicalFunction):
    ids, bars = (0x8086, 0x159b), {0: 128 << 20}
    tx_tails, rx_tails, controls, first_controlled = 0x2c0000, 0x290000, 0x160000, 0
    pfgen_ctrl, rx_enables, rx_causes = 0x91000, 0x120000, 0x150000

    def reset(self):
        super().reset()
        self.elements = {1: ELEMENT.pack(0xffffffff, 1, ROOT_PORT), 2: ELEMENT.pack(1, 2, TC),
                         3: ELEMENT.pack(2, 3, ENTRY_POINT)}
        self.teids = itertools.count(4)

    def rx_context(self, number):
        return struct.pack("<8I", *(self.get(QRX_CONTEXT + 8192 * word + 4 * number)
                                    for word in range(8)))

    def written_back(self, frame):
        return struct.pack("<4xH2xQ", len(frame), intel.DD_AND_EOF)

    def answer(self, command):
        if command.opcode == intel.GET_VERSION:
            command.reply("<8x8B", 0, 5, 0, 0, 0, 1, 5, 0)
        elif command.opcode == NVM_READ:
            start = bits(command.params, 0, 24)
            data = b"" if command.params[3] & FLASH_ONLY else SHADOW_RAM[start:]
            command.fill(f"{len(command.buffer)}s", data)
        elif command.opcode == intel.MAC_READ:
            command.reply("<H2xB", 0x10, 1)
            command.fill("2x6s", self.mac)
        elif command.opcode == intel.GET_SWITCH_CONFIG:
            command.reply("<HHH", 0, 0, 1)
            command.fill("6x")
        elif command.opcode == intel.GET_LINK_STATUS:
            # 25GBASE-CR, after autonegotiation.
            command.fill("<2xBB2xH2xH4xQ", intel.LINK_UP_WITH_MEDIA, 1, 9728, 1 << 7, 1 << 20)
        elif command.opcode == ADD_VSI:
            command.reply("<4H", 1, 0, 1, 63)
        elif command.opcode == ADD_TXQS:
            parent, number, context = struct.unpack_from("<I4xH6x22s", command.buffer)
            teid = next(self.teids)
            self.elements[teid] = ELEMENT.pack(parent, teid, LEAF)
            command.fill("<I", teid, at=12)
            self.start_tx(number, 128 * bits(context, 0, 57), bits(context, 135, 13))
        elif command.opcode == DIS_TXQS and command.buffer:
            self.tx.pop(bits(command.buffer, 48, 15), None)
        elif GET_DFLT_TOPO <= command.opcode <= QUERY_SCHED_RES:
            self._schedule(command)
        else:
            super().answer(command)

    def _schedule(self, command):
        """The transmit scheduler's tree, whose nodes the driver adds and then asks for."""
        if command.opcode == QUERY_SCHED_RES:
            command.fill("<HH", LAYERS, LAYERS)
            for layer in range(LAYERS):
                command.fill("<BxHH4xH", layer, 64, 64, 8, at=32 + 32 * layer)
        elif command.opcode == GET_DFLT_TOPO:
            command.reply("B", 1, at=1)
            command.fill("<4xH2x72s", 3, b"".join(self.elements[teid] for teid in (1, 2, 3)))
        elif command.opcode <= DELETE_SCHED_ELEMS:
            command.params[2:4] = command.params[0:2]
        if command.opcode == ADD_SCHED_ELEMS:
            for at in range(8, len(command.buffer), ELEMENT.size):
                teid = next(self.teids)
                command.fill("<I", teid, at=at + 4)
                self.elements[teid] = bytes(command.buffer[at:at + ELEMENT.size])
        elif command.opcode == GET_SCHED_ELEMS:
            command.fill("24s", self.elements[bits(command.buffer, 32, 32)])
