// SPDX-License-Identifier: GPL-2.0-or-later
/* The other drivers, each with indexes that have wrapped. */
#include "nic.h"

TEST(drivers_r8169_is_done_when_the_device_gives_a_descriptor_up)
{
	BOOT();
	DECLARE("ring_info", "skb:w len:4");
	DECLARE("rtl8169_private",
		"dev:w cur_rx:4 cur_tx:4 dirty_tx:4 TxDescArray:*1 RxDescArray:*1 "
		"Rx_databuff:w[8] tx_skb:ring_info[8]");
	nic_open("r8169", "rtl8169_private", "dev");
	nic_set("",
		"dirty_tx=0xfffffffe cur_tx=3 cur_rx=0xffffffff tx_skb[0].skb=8 tx_skb[2].skb=16");
	for (size_t slot = 0; slot < 8; slot++) {
		put_le(nic_at("TxDescArray") + 16 * slot, 4,
		       (uint64_t)(slot == 1 || slot == 2) << 31);
		put_le(nic_at("RxDescArray") + 16 * slot, 4,
		       (uint64_t)(slot != 7 && slot != 0) << 31);
	}
	assert_string_equal(nic_rings(), "tx-0 5 3 8 16\nrx-0 8 2\n");
}

TEST(drivers_tg3_skips_the_links_vector_if_it_has_several)
{
	for (int several = 0; several < 2; several++) {
		BOOT();
		DECLARE("net_device", "real_num_rx_queues:4");
		DECLARE("idx", "rx_producer:2 tx_consumer:2");
		DECLARE("hw_status", "idx:idx[16]");
		DECLARE("ring_info", "skb:w");
		DECLARE("tg3_napi",
			"hw_status:*hw_status rx_rcb_ptr:4 rx_rcb_prod_idx:*2 rx_rcb:*1 "
			"tx_prod:4 tx_cons:4 tx_ring:*1 tx_buffers:*ring_info");
		DECLARE("tg3",
			"dev:*net_device napi:tg3_napi[5] rx_ret_ring_mask:4 tg3_flags:w[2]");
		fake_enumerator(kernel, "TG3_FLAG_ENABLE_RSS", 64);
		fake_enumerator(kernel, "TG3_FLAG_ENABLE_TSS", 65);
		nic_open("tg3", "tg3", "dev");
		nic_set("", "dev.real_num_rx_queues=1 rx_ret_ring_mask=7 tg3_flags[1]=%d",
			3 * several);
		nic_set(text_of("napi[%d].", several),
			"tx_cons=510 tx_prod=3 hw_status.idx[0].tx_consumer=1 "
			"tx_buffers[510].skb=8 "
			"tx_buffers[1].skb=16 rx_rcb_ptr=7 rx_rcb_prod_idx[0]=1 tx_ring[0]=0 "
			"rx_rcb[0]=0");
		assert_string_equal(nic_rings(), "tx-0 5 3 8 16\nrx-0 unknown 2\n");
	}
}

static void open_netvsc(void)
{
	DECLARE("hv_ring", "write_index:4 read_index:4 buffer:1[256]");
	DECLARE("ring_info", "ring_buffer:*hv_ring ring_datasize:4 priv_read_index:4");
	DECLARE("requestor", "req_arr:*8 req_bitmap:*w size:4");
	DECLARE("vmbus_channel", "outbound:ring_info inbound:ring_info requestor:requestor");
	DECLARE("netvsc_channel", "channel:*vmbus_channel queue_sends:4");
	DECLARE("netvsc_device", "num_chn:4 chan_table:netvsc_channel[2]");
	DECLARE("a_device", "driver_data:w");
	DECLARE("hv_device", "device:a_device");
	DECLARE("net_device_context", "device_ctx:*hv_device nvdev:*netvsc_device");
	nic_open("hv_netvsc", "net_device_context", "device_ctx.device.driver_data");
}

TEST(drivers_netvsc_counts_the_messages_of_the_inbound_ring)
{
	static const uint16_t types[] = { 11, 7, 7 };
	const char *channel = "nvdev.chan_table[0].channel.";

	BOOT();
	open_netvsc();
	nic_set("nvdev.", "num_chn=1 chan_table[0].queue_sends=2");
	nic_set(channel,
		"outbound.ring_datasize=256 outbound.ring_buffer.read_index=240 "
		"outbound.ring_buffer.write_index=32 inbound.ring_datasize=256 "
		"inbound.priv_read_index=208 "
		"inbound.ring_buffer.write_index=48 requestor.size=4 requestor.req_bitmap[0]=5 "
		"requestor.req_arr[0]=8 requestor.req_arr[1]=96 requestor.req_arr[2]=16");
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		uint64_t message = nic_at(text_of("%sinbound.ring_buffer.buffer", channel)) +
				   (208 + 32 * i) % 256;

		put_le(message, 2, types[i]);
		put_le(message + 4, 2, 3);
	}
	assert_string_equal(nic_rings(), "tx-0 2 1 8 16\nrx-0 unknown 2\n");
}

TEST(drivers_netvsc_gives_the_oldest_skb_first)
{
	static const uint64_t stamps[] = { 0, 9000, 4000 };
	const char *channel = "nvdev.chan_table[0].channel.";
	uint64_t skbs[3];

	BOOT();
	DECLARE("sk_buff", "next:w tstamp:8");
	open_netvsc();
	nic_set("nvdev.", "num_chn=1 chan_table[0].queue_sends=3");
	nic_set(channel, "outbound.ring_datasize=256 outbound.ring_buffer.read_index=0 "
			 "inbound.ring_datasize=256 inbound.ring_buffer.write_index=0 "
			 "requestor.size=4 requestor.req_bitmap[0]=7");
	for (size_t id = 0; id < 3; id++) {
		skbs[id] = fake_new(kernel, "sk_buff");
		fake_set(kernel, skbs[id], "sk_buff.tstamp", stamps[id]);
		nic_point(text_of("%srequestor.req_arr[%zu]", channel, id), skbs[id]);
	}
	assert_has(nic_rings(), text_of("tx-0 3 0 %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", skbs[2],
					skbs[1], skbs[0]));
	nic_damage_each_member();
}

TEST(drivers_tun_and_veth_skip_consumed_slots_and_xdp_frames)
{
	for (int is_veth = 0; is_veth < 2; is_veth++) {
		const char *ring = is_veth ? "rq[0].xdp_ring." : "tfiles[0].tx_ring.";

		BOOT();
		DECLARE("net_device", "real_num_rx_queues:4");
		DECLARE("ptr_ring", "producer:4 consumer_head:4 size:4 queue:*w");
		DECLARE("tun_file", "tx_ring:ptr_ring");
		DECLARE("tun_struct", "tfiles:*tun_file[4] numqueues:4 dev:w");
		DECLARE("veth_rq", "dev:*net_device xdp_ring:ptr_ring");
		DECLARE("veth_priv", "rq:*veth_rq");

		struct net_device *device = is_veth ? nic_open("veth", "veth_priv", "rq[0].dev")
						    : nic_open("tun", "tun_struct", "dev");

		vec_push(&kernel->scope, &device->napis)->irq = NO_INDEX;
		nic_set("", is_veth ? "rq[0].dev.real_num_rx_queues=1" : "numqueues=1");
		nic_set(ring, "size=4 consumer_head=3 producer=2 queue[2]=96 queue[3]=8 "
			      "queue[0]=41 queue[1]=16");
		assert_string_equal(nic_rings(), is_veth ? "rx-0 3 3 8 16\n" : "tx-0 3 0 8 16\n");
		nic_set(ring, "producer=3");
		assert_string_equal(nic_rings(),
				    is_veth ? "rx-0 4 4 8 16 96\n" : "tx-0 4 0 8 16 96\n");
	}
}

/* The private area stands in for the one virtqueue, and for the device that lists it. */
static void open_virtqueue(void)
{
	DECLARE("device", "parent:w");
	DECLARE("net_device", "dev:device");
	DECLARE("virtio_device", "index:4 dev:device vqs:list features:8");
	DECLARE("virtqueue", "list:list name:w vdev:*virtio_device num_free:4");
	DECLARE("vring", "num:4 desc:*1 avail:*1 used:*1");
	DECLARE("desc_state", "data:w num:2");
	DECLARE("a_form", "vring:vring next_avail_idx:2 desc_state:*desc_state");
	DECLARE("vring_virtqueue",
		"vq:virtqueue packed_ring:1 last_used_idx:2 split:a_form packed:a_form");

	uint64_t device = nic_open("virtio_net", "vring_virtqueue", NULL)->address;

	fake_set(kernel, fake_at(kernel, device, "net_device.dev"), "device.parent",
		 nic_at("vq.vdev.dev"));
	fake_list_append(kernel, fake_list_init(kernel, nic_at("vq.vdev.vqs")), nic_at("vq.list"));
	nic_point("vq.name", fake_string(kernel, "output.0"));
	nic_set("vq.", "num_free=3 vdev.features=0x100000000");
}

TEST(drivers_virtio_split)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		BOOT(.big_endian = big_endian);
		open_virtqueue();
		nic_set("", "last_used_idx=65535 split.vring.num=8 split.vring.desc[0]=0 "
			    "split.desc_state[5].data=8 split.desc_state[2].data=16");
		put_le(nic_at("split.vring.avail[2]"), 2, 1);
		put_le(nic_at("split.vring.avail[18]"), 2, 5);
		put_le(nic_at("split.vring.avail[4]"), 2, 2);
		for (unsigned done = 0; done < 3; done++) {
			put_le(nic_at("split.vring.used[2]"), 2, 65535 + done);
			assert_string_equal(nic_rings(), text_of("output.0 2 %u 8 16\n", done));
		}
		put_le(nic_at("split.vring.used[2]"), 2, 2);
		assert_has(nic_rings(), "impossible values");
	}
}

TEST(drivers_virtio_packed)
{
	for (unsigned wrap = 0; wrap < 2; wrap++) {
		BOOT();
		open_virtqueue();
		nic_set("", "packed_ring=1 last_used_idx=%u", wrap << 15 | 6);
		nic_set("packed.",
			"vring.num=8 next_avail_idx=3 desc_state[4].data=8 desc_state[4].num=3 "
			"desc_state[0].data=16 desc_state[0].num=2");

		uint64_t descriptors = nic_at("packed.vring.desc");

		/* An available descriptor has AVAIL like the wrap counter, and USED unlike it. */
		for (size_t at = 6; at < 11; at++) {
			put_le(descriptors + at % 8 * 16 + 12, 2, at < 9 ? 4 : 0);
			put_le(descriptors + at % 8 * 16 + 14, 2, wrap ^ (at >= 8) ? 0x80 : 0x8000);
		}
		assert_string_equal(nic_rings(), "output.0 5 0 8 16\n");
		put_le(descriptors + 110, 2, wrap ? 0x8080 : 0);
		assert_string_equal(nic_rings(), "output.0 5 3 8 16\n");
		put_le(descriptors + 30, 2, wrap ? 0 : 0x8080);
		assert_string_equal(nic_rings(), "output.0 5 5 8 16\n");
	}
}
