# SPDX-License-Identifier: GPL-2.0-or-later
"""A ConnectX-5 with striding receive queues. It ignores flow steering.

Everything is big-endian, and a field is (first bit, width) as mlx5_ifc.h lays it out.
"""
import collections
import itertools
import struct

from . import offloads
from .nic import PAGE, Completions, Nic, Pages, Queue, Work

CMDIF_REV, CMDQ_ADDR, CMDQ_SIZES, CMD_DBELL, HEALTH_COUNTER = 0x4, 0x10, 0x17, 0x18, 0x1010
# Within a UAR's page. UARs are numbered as all objects are.
CQ_DOORBELL, EQ_ARM, BLUE_FLAME, FIRST_NUMBER = 0x20, 0x40, 0x800, 16
LOG_SLOTS_AND_STRIDE = 5 << 4 | 6
MAILBOX, MAILBOX_NEXT = 512, 560

QUERY_HCA_CAP, QUERY_ISSI, CREATE_MKEY, CREATE_EQ, CREATE_CQ = 0x100, 0x10a, 0x200, 0x301, 0x400
QUERY_VPORT_STATE, QUERY_NIC_VPORT_CONTEXT, ACCESS_REG = 0x750, 0x754, 0x805
CREATE_SQ, DESTROY_SQ, CREATE_RQ, DESTROY_RQ = 0x904, 0x906, 0x908, 0x90a
# These also make a counter set, PD, UAR, transport domain, TIR, TIS, RQT, flow table and group.
CREATING = (CREATE_MKEY, CREATE_EQ, CREATE_CQ, CREATE_SQ, CREATE_RQ,
            0x771, 0x800, 0x802, 0x816, 0x900, 0x912, 0x916, 0x930, 0x933)
PMTU, PTYS = 0x5003, 0x5004
EVENT_CMD = 0xa
SEND, LSO, UMR, ENHANCED_MPSW = 0x0a, 0x0e, 0x25, 0x29
CQ_UPDATE, RESP_SEND, STRIDING_RQ, FILLER = 8, 2, 2, 1 << 31

NUMBER, PAYLOAD = (0x48, 24), 0x80
# An EQ's and a CQ's contexts agree in these.
LOG_SIZE, LOG_PAGE_SIZE, PAS = (0xe3, 5), (0x143, 5), 0x880
EQ_INTR, EQ_EVENTS, CQ_EQN = (0x134, 12), (0x2c0, 64), (0x120, 32)
# So do an SQ's and an RQ's.
CQN, TIS_LST_SZ, WQ_TYPE, DBR_ADDR = (0x148, 24), (0x200, 16), (0x280, 4), (0x300, 64)
LOG_WQ_STRIDE, LOG_WQ_PG_SZ, LOG_WQ_SZ = (0x38c, 4), (0x393, 5), (0x39b, 5)
LOG_WQE_NUM_OF_STRIDES, LOG_WQE_STRIDE_SIZE = (0x3b4, 4), (0x3bd, 3)

GENERAL = {
    "log_max_qp": (0x9b, 5, 18), "log_max_cq_sz": (0xc8, 8, 22), "log_max_cq": (0xdb, 5, 16),
    "log_max_eq_sz": (0xe0, 8, 22), "log_max_mkey": (0xea, 6, 24), "log_max_eq": (0xfc, 4, 4),
    "log_max_klm_list_size": (0x11a, 6, 16), "nic_flow_table": (0x1a6, 1, 1),
    "port_type": (0x1b6, 2, 1), "num_ports": (0x1b8, 8, 1), "cqe_version": (0x1fc, 4, 1),
    "striding_rq": (0x201, 1, 1), "eth_net_offloads": (0x21c, 1, 1), "cq_moderation": (0x222, 1, 1),
    "umr_ptr_rlky": (0x230, 1, 1), "log_pg_sz": (0x258, 8, 12), "bf": (0x260, 1, 1),
    "log_bf_reg_size": (0x26b, 5, 9), "max_wqe_sz_sq": (0x290, 16, 1024),
    "max_wqe_sz_rq": (0x2b0, 16, 512), "log_max_rqt_size": (0x393, 5, 11),
    "ext_stride_num_range": (0x3a0, 1, 1), "log_max_wq_sz": (0x3db, 5, 15),
    "log_max_current_mc_list": (0x3f3, 5, 7), "log_max_current_uc_list": (0x3fb, 5, 7),
    "device_frequency_khz": (0x4e0, 32, 156250)}
ETHERNET_OFFLOADS = {
    "csum_cap": (0, 1, 1), "vlan_cap": (1, 1, 1), "max_lso_cap": (0xb, 5, 18),
    "wqe_inline_mode": (0x12, 2, 2), "rss_ind_tbl_cap": (0x14, 4, 11), "reg_umr_sq": (0x18, 1, 1),
    "enhanced_multi_pkt_send_wqe": (0x1a, 1, 1)}
FLOW_TABLE = {
    "ft_support": (0x200, 1, 1), "flow_modify_en": (0x203, 1, 1), "modify_root": (0x204, 1, 1),
    "identified_miss_table_mode": (0x205, 1, 1), "flow_table_modify": (0x206, 1, 1),
    "log_max_ft_size": (0x222, 6, 16), "max_ft_level": (0x238, 8, 255)}
CAPABILITIES = {0: GENERAL, 1: ETHERNET_OFFLOADS, 7: FLOW_TABLE}


def field(data, where):
    first, width = where
    end = -(-(first + width) // 8)
    return int.from_bytes(data[first // 8:end], "big") >> 8 * end - first - width & (1 << width) - 1


def laid_out(fields, start=0):
    """From (first bit, width, value)."""
    size = 0x1000
    return sum(value << size - start - first - width
               for first, width, value in fields).to_bytes(size // 8, "big")


def pages_of(command, log_size, stride, log_page_size):
    count = (len(command) - PAS // 8) // 8
    return Pages(struct.unpack_from(f">{count}Q", command, PAS // 8), 1 << field(command, log_size),
                 stride, PAGE << field(command, log_page_size))


class Mlx5(Nic):
    ids, bars = (0x15b3, 0x1017), {0: 1 << 20}

    def reset(self):
        super().reset()
        self.numbers = collections.defaultdict(lambda: itertools.count(FIRST_NUMBER))
        self.eqs, self.cqs, self.sqs, self.rqs = {}, {}, {}, {}
        self.translations = collections.defaultdict(dict)
        self.command_eq, self.channel_eqs, self.after_control_sq, self.mtu = None, [], False, 1522
        self.put(CMDIF_REV, 5, ">H")
        self.put(CMDQ_SIZES, LOG_SLOTS_AND_STRIDE, "B")

    def tick(self):
        self.put(HEALTH_COUNTER, self.get(HEALTH_COUNTER, ">I") + 1, ">I")

    def written(self, bar, offset, data):
        if offset == CMD_DBELL:
            for slot in range(32):
                if self.get(offset, ">I") >> slot & 1:
                    self._run_command(slot)
        elif offset < FIRST_NUMBER * PAGE:
            self.put(CMDQ_SIZES, LOG_SLOTS_AND_STRIDE, "B")
        elif offset % PAGE == CQ_DOORBELL:
            consumer, number = struct.unpack(">II", data)
            self.cqs[number].arm(consumer)
        elif offset % PAGE == EQ_ARM:
            self.eqs[data[0]].arm(int.from_bytes(data[1:], "big"))
        elif offset % PAGE >= BLUE_FLAME:
            if queue := self.sqs.get(int.from_bytes(data[4:7], "big")):
                self.transmit(queue, self.unpack(">6xH", queue.record)[0])

    def _mailboxes(self, address, size):
        for start in range(16, size, MAILBOX):
            yield address, start
            address, = self.unpack(">Q", address + MAILBOX_NEXT)

    def _run_command(self, slot):
        entry = (self.get(CMDQ_ADDR, ">Q") & -PAGE) + 64 * slot
        in_size, in_boxes, command, out_boxes, out_size = self.unpack(">4xIQ16s16xQI", entry)
        for box, _ in self._mailboxes(in_boxes, in_size):
            command += self.read(box, MAILBOX)
        # The command that makes this EQ is still polled for.
        eq = self.command_eq
        answer = self._answer(command[:in_size]).ljust(out_size + MAILBOX, b"\0")
        for box, start in self._mailboxes(out_boxes, out_size):
            self.write(box, answer[start:start + MAILBOX])
        self.write(entry + 32, answer[:16])
        self.write(entry + 63, b"\0")
        if eq:
            eq.post(struct.pack(">xB30xI", EVENT_CMD, 1 << slot))

    def _answer(self, command):
        opcode, modifier = struct.unpack_from(">H4xH", command)
        if opcode in CREATING:
            number = next(self.numbers[opcode])
            makers = {CREATE_EQ: self._create_eq, CREATE_CQ: self._create_cq,
                      CREATE_SQ: self._create_sq, CREATE_RQ: self._create_rq}
            if opcode in makers:
                makers[opcode](command, number)
            return laid_out([(*NUMBER, number)])
        if opcode in (DESTROY_SQ, DESTROY_RQ):
            made, in_use = (self.sqs, self.tx) if opcode == DESTROY_SQ else (self.rqs, self.rx)
            queue = made.pop(field(command, NUMBER), None)
            # New channels are opened before the old ones are closed.
            if queue and in_use.get(queue.number) is queue:
                del in_use[queue.number]
        elif opcode == QUERY_HCA_CAP:
            return laid_out(CAPABILITIES.get(modifier >> 1, {}).values(), PAYLOAD)
        elif opcode == QUERY_ISSI:
            return laid_out([(0x360, 32, 1 << 1)])
        elif opcode == QUERY_VPORT_STATE:
            return laid_out([(0x78, 4, 1), (0x7c, 4, 1)])
        elif opcode == QUERY_NIC_VPORT_CONTEXT:
            return laid_out([(0x7b0, 48, int.from_bytes(self.mac, "big"))], PAYLOAD)
        elif opcode == ACCESS_REG:
            return laid_out(self._register(command, is_write=not modifier), PAYLOAD)
        return b""

    def _register(self, command, is_write):
        register = field(command, (0x50, 16))
        if register == PMTU:
            self.mtu = field(command, (PAYLOAD + 0x40, 16)) if is_write else self.mtu
            return [(0x20, 16, 10000), (0x40, 16, self.mtu), (0x60, 16, self.mtu)]
        # It can do 25GBASE-CR, is set to, and does.
        return [(first, 32, 1 << 27) for first in (0x60, 0xc0, 0x120)] if register == PTYS else []

    def _create_eq(self, command, number):
        vector = field(command, EQ_INTR)
        eq = self.eqs[number] = Completions(self, pages_of(command, LOG_SIZE, 64, LOG_PAGE_SIZE),
                                            63, 0, lambda: self.interrupt(vector))
        eq.vector = vector
        if field(command, EQ_EVENTS) >> EVENT_CMD & 1:
            self.command_eq = eq
        elif not field(command, EQ_EVENTS):
            self.channel_eqs.append(eq)

    def _create_cq(self, command, number):
        eq = self.eqs[field(command, CQ_EQN)]
        self.cqs[number] = Completions(self, pages_of(command, LOG_SIZE, 64, LOG_PAGE_SIZE), 63, 0,
                                       lambda: eq.post(struct.pack(">56xI", number)))
        self.cqs[number].eq = eq

    def _queue(self, command):
        cq = self.cqs[field(command, CQN)]
        ring = pages_of(command, LOG_WQ_SZ, 1 << field(command, LOG_WQ_STRIDE), LOG_WQ_PG_SZ)
        return Queue(self.channel_eqs.index(cq.eq), ring.size, ring=ring, cq=cq,
                     vector=cq.eq.vector, record=field(command, DBR_ADDR))

    def _create_sq(self, command, number):
        """The stack's is the first that has a TIS after a channel's control SQs."""
        queue = self.sqs[number] = self._queue(command)
        has_tis = field(command, TIS_LST_SZ)
        if has_tis and self.after_control_sq:
            self.tx[queue.number] = queue
        else:
            queue.number = None
        self.after_control_sq = not has_tis

    def _create_rq(self, command, number):
        if field(command, WQ_TYPE) == STRIDING_RQ:
            queue = self.rqs[number] = self._queue(command)
            # This logarithm is signed.
            queue.strides = 1 << 9 + (field(command, LOG_WQE_NUM_OF_STRIDES) ^ 8) - 8
            queue.stride_size = 64 << field(command, LOG_WQE_STRIDE_SIZE)
            queue.size *= queue.strides
            queue.wqe = queue.stride = 0
            self.rx[queue.number] = queue

    def fetch(self, queue, at):
        opcode, segments, flags = self.unpack(">3xB3xB3xB", queue.ring[at])
        size = 16 * (segments & 0x3f)
        blocks = -(-size // 64)
        wqe = b"".join(self.read(queue.ring[at + block], 64) for block in range(blocks))[:size]
        work = Work([], (at + blocks) % 2**16, wants_report=flags & CQ_UPDATE, cookie=at)
        if opcode == UMR:
            key, octowords, first = struct.unpack_from(">I4xHH", wqe, 12)
            self.translations[key].update(
                enumerate(struct.unpack_from(f">{2 * octowords}Q", wqe, 128), 2 * first))
        elif opcode in (SEND, LSO, ENHANCED_MPSW):
            work.mss, inline = struct.unpack_from(">H4xH", wqe, 22)
            buffers = [self.read(address, length) for length, address
                       in struct.iter_unpack(">I4xQ", wqe[(30 + inline + 15) & -16:])]
            work.packets = buffers if opcode == ENHANCED_MPSW else \
                [wqe[30:30 + inline] + b"".join(buffers)]
        return work

    def report(self, queue, work):
        queue.cq.post(struct.pack(">60xH", work.cookie))

    def deliver(self, queue, frame):
        if queue.head == self.unpack(">2xH", queue.record)[0]:
            return False
        strides = -(-len(frame) // queue.stride_size)
        if queue.stride + strides > queue.strides:
            self._consume(queue, queue.strides - queue.stride, FILLER, 0)
            return self.deliver(queue, frame)
        key, address = self.unpack(">20xIQ", queue.ring[queue.wqe])
        address += queue.stride * queue.stride_size
        rest = frame
        while rest:
            page, offset = divmod(address, PAGE)
            self.write((self.translations[key][page] & -PAGE) + offset, rest[:PAGE - offset])
            address, rest = (page + 1) * PAGE, rest[PAGE - offset:]
        self._consume(queue, strides, len(frame),
                      offloads.ones_sum(frame[offloads.ip_offset(frame):]))
        return True

    def _consume(self, queue, strides, count, checksum):
        entry = struct.pack(">2xH16xH22xI12xHxB", queue.wqe, checksum, strides << 16 | count,
                            queue.stride, RESP_SEND << 4)
        queue.stride += strides
        if queue.stride == queue.strides:
            queue.wqe, = self.unpack(">2xH", queue.ring[queue.wqe])
            queue.head, queue.stride = (queue.head + 1) % 2**16, 0
        queue.cq.post(entry)
