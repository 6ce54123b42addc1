// SPDX-License-Identifier: GPL-2.0-or-later
#include "nic.h"

TEST(drivers_enic_walks_its_buffers_and_goes_by_the_color)
{
	for (unsigned seen = 0; seen < 2; seen++) {
		BOOT();
		DECLARE("dev_ring", "descs:*1 desc_size:4 desc_count:4");
		DECLARE("vnic_buf", "next:w os_buf:w index:4");
		DECLARE("vnic_queue",
			"ring:dev_ring bufs:*vnic_buf to_use:*vnic_buf to_clean:*vnic_buf");
		DECLARE("vnic_cq", "ring:dev_ring to_clean:4 last_color:4");
		DECLARE("enic", "netdev:w wq:vnic_queue[2] wq_count:4 rq:vnic_queue[2] rq_count:4 "
				"cq:vnic_cq[4]");
		nic_open("enic", "enic", "netdev");
		nic_set("", "wq_count=1 rq_count=1 wq[0].ring.desc_count=8 wq[0].ring.descs[0]=0");
		for (int i = 0; i < 8; i++) {
			nic_set("wq[0].bufs", "[%d].index=%d", i, i);
			nic_point(text_of("wq[0].bufs[%d].next", i),
				  nic_at(text_of("wq[0].bufs[%d]", (i + 1) % 8)));
		}
		/* A cleaned buffer keeps its pointer. */
		nic_set("wq[0].bufs", "[5].os_buf=99 [0].os_buf=8 [2].os_buf=16");
		nic_point("wq[0].to_clean", nic_at("wq[0].bufs[6]"));
		nic_point("wq[0].to_use", nic_at("wq[0].bufs[3]"));
		nic_set("rq[0].",
			"ring.desc_count=8 ring.descs[0]=0 to_clean.index=7 to_use.index=6");
		for (unsigned written = 0; written < 3; written++) {
			for (int i = 0; i < 2; i++) {
				const char *cq = text_of("cq[%d].", i);
				uint64_t base = nic_at(text_of("%sring.descs", cq));

				nic_set(cq,
					"ring.desc_size=16 ring.desc_count=4 to_clean=3 "
					"last_color=%u",
					seen);
				for (uint64_t at = 3; at < 7; at++)
					put_le(base + at % 4 * 16 + 15, 1,
					       (seen ^ (at > 3) ^ (at < 3 + written)) << 7);
				put_le(base, 2, 2);
			}
			assert_string_equal(nic_rings(), text_of("tx-0 5 %c 8 16\nrx-0 7 %u\n",
								 "035"[written], written));
		}
	}
	nic_damage_each_member();
}

TEST(drivers_enic_log)
{
	BOOT();
	assert_logged("enic", "enic 0000:06:00.0 eth0: WQ[1] error_status 10", LOG_ERROR, 1);
	assert_logged("enic", "enic 0000:06:00.0 eth0: RQ[0] error_status 2", LOG_RX_FAULT,
		      NO_INDEX);
	assert_logged("enic", "enic 0000:06:00.0 eth0: vNIC hang reset failed, err -110",
		      LOG_RESET_FAILED, NO_INDEX);
	assert_logged("enic", "enic 0000:06:00.0 eth0: devcmd 4 timed out", LOG_DEVICE_ERROR,
		      NO_INDEX);
	assert_logged("enic", "enic 0000:06:00.0 eth0: Link DOWN", LOG_LINK_DOWN, NO_INDEX);
}
