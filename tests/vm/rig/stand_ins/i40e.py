# SPDX-License-Identifier: GPL-2.0-or-later
"""An X710. It writes a transmit queue's head to memory, and leaves the descriptors alone."""
import struct

from . import intel
from .nic import bits

GENS, SRCTL, SRDATA, ONE_SECTOR, SRCTL_DONE = 0xb6100, 0xb6110, 0xb6114, 2 << 5, 1 << 31
SDDATALOW, SDDATAHIGH, LANTXOBJSZ, LANQMAX, LANRXOBJSZ = 0xc0100, 0xc0200, 0xc2004, 0xc2008, 0xc200c
SDCMD, FCOEFMAX, LANTXBASE, LANRXBASE, QTX_ENA = 0xc0000, 0xc20d0, 0xc6200, 0xc6400, 0x100000
QINT_TQCTL, LOG_TX_CONTEXT, LOG_RX_CONTEXT = 0x3c000, 7, 5
ADD_MACVLAN, ELEMENT_VSI = 0x250, 19
# The control word, no OEM's version, and the checksum.
NVM = {0: 0x40, 0x1b: 0xffff, 0x3f: 0xbaba}


class I40e(intel.PhysicalFunction):
    ids, bars = (0x8086, 0x1572), {0: 4 << 20}
    tx_tails, rx_tails, controls, first_controlled = 0x108000, 0x128000, 0x34800, 1
    pfgen_ctrl, rx_enables, rx_causes = 0x92400, 0x120000, 0x3a000

    def __init__(self, number):
        super().__init__(number)
        # The memory that the driver lends for the queues' contexts.
        self.contexts = 0
        for register, value in ((SRCTL, SRCTL_DONE), (LANQMAX, 1536), (LANTXOBJSZ, LOG_TX_CONTEXT),
                                (LANRXOBJSZ, LOG_RX_CONTEXT), (FCOEFMAX, 0x2000),
                                (GENS, ONE_SECTOR)):
            self.put(register, value)

    def written(self, bar, offset, data):
        if offset == SRCTL:
            self.put(SRDATA, NVM.get(self.get(SRCTL) >> 14 & 0x7fff, 0) << 16)
            self.put(SRCTL, SRCTL_DONE)
        elif offset == SDCMD:
            self.contexts = self.get(SDDATAHIGH) << 32 | self.get(SDDATALOW) & ~0xfff
        elif (number := intel.index_at(offset, QTX_ENA)) is not None:
            self.tx.pop(number, None)
            if self.acknowledge(offset):
                context = self._context(LANTXBASE, LOG_TX_CONTEXT, number)
                self.start_tx(number, 128 * bits(context, 32, 57), bits(context, 161, 13),
                              write_back=bits(context, 192, 64))
        else:
            super().written(bar, offset, data)

    def vector_of(self, queue):
        """XDP's transmit queues have no receive queue of their number."""
        if queue is self.tx.get(queue.number):
            return self.get(QINT_TQCTL + 4 * queue.number) & 0xff
        return super().vector_of(queue)

    def _context(self, base, log_size, number):
        return self.read(self.contexts + 512 * self.get(base) + (number << log_size), 1 << log_size)

    def rx_context(self, number):
        return self._context(LANRXBASE, LOG_RX_CONTEXT, number)

    def answer(self, command):
        if command.opcode == intel.GET_VERSION:
            command.reply("<8x4H", 6, 0, 1, 7)
        elif command.opcode == intel.MAC_READ:
            command.reply("<H", 0x50)
            command.fill("6s6x6s", self.mac, self.mac)
        elif command.opcode == intel.GET_SWITCH_CONFIG:
            command.reply("<H", 0)
            command.fill("<HH12xBxHHH", 1, 1, ELEMENT_VSI, 0x200, 2, 0x10)
        elif command.opcode == intel.GET_LINK_STATUS:
            # 10GBASE-KR, after autonegotiation.
            command.reply("<HBBBB2xH", 1, 3, 8, intel.LINK_UP_WITH_MEDIA, 1, 9728)
        elif command.opcode == ADD_MACVLAN:
            for at in range(12, len(command.buffer), 16):
                command.fill("B", 1, at=at)
        else:
            super().answer(command)

    def _write_head(self, queue):
        queue.reported = queue.head
        self.write(queue.write_back, struct.pack("<I", queue.head))

    def report(self, queue, work):
        self._write_head(queue)
        self.raise_cause(self.vector_of(queue))

    def interrupt(self, vector):
        """That is how the driver's watchdog learns of packets that asked for no report."""
        for queue in self.tx.values():
            if self.vector_of(queue) == vector:
                self._write_head(queue)
        super().interrupt(vector)
