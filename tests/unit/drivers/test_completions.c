// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Devices that report in a completion queue. Each queue has 4 entries and is read from the last,
 * so the second report lies behind the wrap and has the other phase. Each test runs on two laps.
 * A transmit ring has 8 slots and holds skb 8 in slots 6, 7 and 0, and skb 16 in slots 1 and 2.
 */
#include "nic.h"

struct queue {
	uint64_t base;
	size_t stride, phase_at;
	unsigned phase_bit;
	bool phase; /* of a new entry before the wrap */
};

static uint64_t entry(struct queue queue, size_t nth)
{
	return queue.base + (3 + nth) % 4 * queue.stride;
}

static void mark(struct queue queue, size_t nth, bool is_new)
{
	put_le(entry(queue, nth) + queue.phase_at, 1,
	       (uint64_t)((queue.phase ^ (nth > 0)) == is_new) << queue.phase_bit);
}

static void write_entries(struct queue queue, size_t count)
{
	for (size_t nth = 0; nth < 4; nth++)
		mark(queue, nth, nth < count);
}

/* `done` is what the ring's count should be after no, one and two reports. */
static void check_progress(struct queue tx, struct queue rx, const char *pattern,
			   const unsigned done[3])
{
	for (unsigned count = 0; count < 3; count++) {
		size_t before = strcspn(pattern, "#");

		write_entries(tx, count);
		write_entries(rx, count);
		assert_string_equal(nic_rings(), text_of("%.*s%u%s %u\n", (int)before, pattern,
							 done[count], pattern + before + 1, count));
	}
}

static const unsigned in_slots[] = { 0, 3, 5 };

TEST(drivers_vmxnet3)
{
	for (int phase = 0; phase < 2; phase++) {
		BOOT();
		DECLARE("cmd_ring", "base:*1 size:4 next2fill:4 next2comp:4");
		DECLARE("comp_ring", "base:*1 size:4 next2proc:4 gen:1 intr_idx:1");
		DECLARE("buf_info", "map_type:4 skb:w");
		DECLARE("tx_queue", "tx_ring:cmd_ring buf_info:*buf_info comp_ring:comp_ring");
		DECLARE("rx_queue",
			"napi:napi_struct rx_ring:cmd_ring[2] comp_ring:comp_ring qid2:4");
		DECLARE("intr", "type:4");
		DECLARE("vmxnet3_adapter", "tx_queue:tx_queue[2] rx_queue:rx_queue[2] intr:intr "
					   "netdev:w num_rx_queues:4");
		nic_open("vmxnet3", "vmxnet3_adapter", "netdev");
		nic_set("", "num_rx_queues=1");
		nic_set("tx_queue[0].",
			"tx_ring.size=8 tx_ring.next2comp=6 tx_ring.next2fill=3 "
			"buf_info[0].skb=8 buf_info[2].skb=16 comp_ring.size=4 "
			"comp_ring.next2proc=3 comp_ring.gen=%d",
			phase);
		nic_set("rx_queue[0].",
			"rx_ring[0].size=8 rx_ring[0].next2comp=7 rx_ring[0].next2fill=6 "
			"qid2=1 comp_ring.size=4 comp_ring.next2proc=3 comp_ring.gen=%d",
			phase);
		nic_at("tx_queue[0].tx_ring.base");
		nic_at("rx_queue[0].rx_ring[0].base");

		struct queue tx = { nic_at("tx_queue[0].comp_ring.base"), 16, 15, 7, phase };
		struct queue rx = { nic_at("rx_queue[0].comp_ring.base"), 16, 15, 7, phase };

		put_le(entry(tx, 1), 2, 2);
		check_progress(tx, rx, "tx-0 5 # 8 16\nrx-0 7", in_slots);
	}
}

/* The entries are put in two pages, and the fake has those side by side. */
static struct queue mlx5_queue(const char *owner, int lap, size_t stride)
{
	const char *wq = text_of("%scq.wq.", owner);
	uint64_t base = nic_at(text_of("%sfbc.frags[0].buf", wq));

	nic_set(wq, "cc=%d fbc.log_sz=2 fbc.log_frag_strides=1 fbc.log_stride=%d", 4 * lap + 3,
		stride == 64 ? 6 : 7);
	nic_point(text_of("%sfbc.frags[1].buf", wq), base + 2 * stride);
	return (struct queue){ base + stride - 64, stride, 63, 0, lap % 2 };
}

TEST(drivers_mlx5)
{
	for (int lap = 6; lap < 8; lap++) {
		BOOT(.big_endian = lap % 2);
		DECLARE("frag", "buf:*1 map:8");
		DECLARE("fbc", "frags:*frag sz_m1:4 strides_offset:2 log_sz:1 log_stride:1 "
			       "log_frag_strides:1");
		DECLARE("a_wq", "fbc:fbc cc:4 cur_sz:2");
		DECLARE("has_wq", "wq:a_wq");
		DECLARE("tx_wqe_info", "skb:w num_wqebbs:1 num_fifo_pkts:1");
		DECLARE("skb_fifo", "fifo:*w mask:2");
		DECLARE("db", "skb_fifo:skb_fifo wqe_info:*tx_wqe_info");
		DECLARE("txqsq", "cc:2 skb_fifo_cc:2 pc:2 cq:has_wq wq:a_wq db:db");
		DECLARE("a_rq", "wqe:has_wq mpwqe:has_wq cq:has_wq state:w wq_type:1");
		DECLARE("channel", "rq:a_rq");
		DECLARE("channels", "c:**channel num:4");
		DECLARE("mlx5e_priv", "txq2sq:**txqsq channels:channels netdev:w");
		nic_open("mlx5_core", "mlx5e_priv", "netdev");
		/* The second WQE has its two packets in the FIFO. */
		nic_set("txq2sq[0].",
			"wq.fbc.sz_m1=7 cc=65534 pc=3 db.wqe_info[6].skb=8 "
			"db.wqe_info[6].num_wqebbs=3 db.wqe_info[7].skb=99 "
			"db.wqe_info[1].num_wqebbs=2 "
			"db.wqe_info[1].num_fifo_pkts=2 skb_fifo_cc=15 db.skb_fifo.mask=7 "
			"db.skb_fifo.fifo[7]=16 db.skb_fifo.fifo[0]=24");
		nic_set("channels.", "num=1 c[0].rq.wqe.wq.fbc.sz_m1=7 c[0].rq.wqe.wq.cur_sz=7");

		struct queue tx = mlx5_queue("txq2sq[0].", lap, lap % 2 ? 64 : 128);

		put_be16(entry(tx, 0) + 60, 65534);
		put_be16(entry(tx, 1) + 60, 1);
		check_progress(tx, mlx5_queue("channels.c[0].rq.", lap, 64),
			       "tx-0 5 # 8 16 24\nrx-0 7", in_slots);
	}
}

TEST(drivers_mlx4)
{
	for (size_t lap = 0; lap < 2; lap++) {
		BOOT();
		DECLARE("tx_info", "skb:w nr_txbb:4");
		DECLARE("a_ring", "last_nr_txbb:4 cons:4 prod:4 size:4 buf:*1 tx_info:*tx_info");
		DECLARE("mcq", "cons_index:4");
		DECLARE("a_cq", "mcq:mcq size:4 buf:*1");
		DECLARE("mlx4_en_priv",
			"dev:w rx_ring_num:4 cqe_factor:4 cqe_size:4 tx_ring:**a_ring[2] "
			"rx_ring:*a_ring[4] tx_cq:**a_cq[2] rx_cq:*a_cq[4]");
		nic_open("mlx4_en", "mlx4_en_priv", "dev");
		nic_set("", "rx_ring_num=1 cqe_factor=%zu cqe_size=%zu", lap, 32 + 32 * lap);
		nic_set("tx_ring[0][0].",
			"size=8 cons=0xfffffffc last_nr_txbb=2 prod=3 tx_info[6].skb=8 "
			"tx_info[6].nr_txbb=3 tx_info[7].skb=99 tx_info[1].skb=16 "
			"tx_info[1].nr_txbb=2");
		nic_at("tx_ring[0][0].buf");
		nic_set("rx_ring[0].", "size=8 cons=0xffffffff prod=6");
		nic_set("tx_cq[0][0].", "size=4 mcq.cons_index=%zu", 4 * lap + 3);
		nic_set("rx_cq[0].", "size=4 mcq.cons_index=%zu", 4 * lap + 3);

		struct queue tx = { nic_at("tx_cq[0][0].buf") + 32 * lap, 32 + 32 * lap, 31, 7,
				    lap };
		struct queue rx = { nic_at("rx_cq[0].buf") + 32 * lap, 32 + 32 * lap, 31, 7, lap };

		put_be16(entry(tx, 0) + 24, 6);
		put_be16(entry(tx, 1) + 24, 1);
		check_progress(tx, rx, "tx-0 5 # 8 16\nrx-0 7", in_slots);
	}
}

TEST(drivers_bnxt)
{
	for (int lap = 0; lap < 2; lap++) {
		BOOT();
		DECLARE("cp_ring", "cp_raw_cons:4 cp_desc_ring:**1");
		DECLARE("tx_bd", "skb:w nr_frags:2");
		DECLARE("tx_info", "tx_cpr:*cp_ring tx_prod:2 tx_cons:2 tx_desc_ring:*1[8] "
				   "tx_buf_ring:*tx_bd");
		DECLARE("rx_info", "rx_cpr:*cp_ring rx_prod:2 rx_next_cons:2 rx_desc_ring:*1[8]");
		DECLARE("bnxt",
			"dev:w rx_ring:*rx_info tx_ring:*tx_info tx_ring_map:*2 rx_ring_mask:4 "
			"rx_nr_pages:4 rx_nr_rings:4 tx_ring_mask:4 tx_nr_pages:4 cp_ring_mask:4 "
			"cp_nr_pages:4");
		nic_open("bnxt_en", "bnxt", "dev");
		nic_set("", "tx_ring_map[0]=1 rx_ring_mask=7 rx_nr_pages=1 rx_nr_rings=1 "
			    "tx_ring_mask=7 "
			    "tx_nr_pages=1 cp_ring_mask=3 cp_nr_pages=1");
		/* Older drivers mask their indexes. */
		nic_set("tx_ring[1].",
			"tx_cons=%d tx_prod=3 tx_buf_ring[6].skb=8 tx_buf_ring[6].nr_frags=1 "
			"tx_buf_ring[1].skb=16 tx_cpr.cp_raw_cons=%d",
			lap ? 65534 : 6, 4 * lap + 3);
		nic_set("rx_ring[0].", "rx_next_cons=7 rx_prod=6 rx_cpr.cp_raw_cons=%d",
			4 * lap + 3);

		struct queue tx = { nic_at("tx_ring[1].tx_cpr.cp_desc_ring[0]"), 16, 8, 0, !lap };
		struct queue rx = { nic_at("rx_ring[0].rx_cpr.cp_desc_ring[0]"), 16, 8, 0, !lap };

		put_le(entry(tx, 0) + 4, 4, 6);
		put_le(entry(tx, 1) + 4, 4, 1);
		/* A received frame takes two entries. */
		put_le(entry(rx, 0), 1, 17);
		put_le(entry(rx, 2), 1, 17);
		for (size_t count = 0; count < 3; count++) {
			write_entries(tx, count);
			write_entries(rx, 2 * count);
			assert_string_equal(nic_rings(), text_of("tx-0 5 %u 8 16\nrx-0 7 %zu\n",
								 in_slots[count], count));
		}
	}
}

TEST(drivers_ena_counts_packets_and_keeps_them_by_id)
{
	for (int phase = 0; phase < 2; phase++) {
		BOOT();
		DECLARE("desc_addr", "virt_addr:*1");
		DECLARE("io_cq", "cdesc_addr:desc_addr q_depth:2 head:2 phase:1 "
				 "cdesc_entry_size_in_bytes:1");
		DECLARE("io_sq", "tail:2 next_to_comp:2");
		DECLARE("tx_buffer", "skb:w last_jiffies:w");
		DECLARE("ena_ring",
			"tx_buffer_info:*tx_buffer ena_com_io_cq:*io_cq ena_com_io_sq:*io_sq "
			"free_ids:*2 next_to_use:2 next_to_clean:2 ring_size:4");
		DECLARE("ena_adapter",
			"netdev:w num_io_queues:4 tx_ring:ena_ring[2] rx_ring:ena_ring[2]");
		nic_open("ena", "ena_adapter", "netdev");
		nic_set("", "num_io_queues=1");
		nic_set("tx_ring[0].",
			"ring_size=4 next_to_clean=3 next_to_use=1 tx_buffer_info[2].skb=8 "
			"tx_buffer_info[2].last_jiffies=99300 tx_buffer_info[0].skb=16 "
			"tx_buffer_info[0].last_jiffies=99800 free_ids[3]=2 free_ids[0]=0");
		nic_set("rx_ring[0].",
			"ring_size=4 ena_com_io_sq.next_to_comp=65535 ena_com_io_sq.tail=2");
		nic_set("tx_ring[0].ena_com_io_cq.",
			"q_depth=4 head=65535 phase=%d cdesc_entry_size_in_bytes=8", phase);
		nic_set("rx_ring[0].ena_com_io_cq.",
			"q_depth=4 head=7 phase=%d cdesc_entry_size_in_bytes=16", phase);
		check_progress(
			(struct queue){ nic_at("tx_ring[0].ena_com_io_cq.cdesc_addr.virt_addr"), 8,
					3, 0, phase },
			(struct queue){ nic_at("rx_ring[0].ena_com_io_cq.cdesc_addr.virt_addr"), 16,
					3, 0, phase },
			"tx-0 2 # 8@7 16@2\nrx-0 3", (const unsigned[]){ 0, 1, 2 });
	}
}
