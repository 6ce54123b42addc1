// SPDX-License-Identifier: GPL-2.0-or-later
/* What Intel's drivers have in common. */
#pragma once

#include "drivers/ring.h"

#define INTEL_INDEXES                                                                              \
	[ROW_SIZE] = "count", [ROW_PRODUCER] = "next_to_use", [ROW_CONSUMER] = "next_to_clean",    \
	[ROW_DESCRIPTORS] = "desc"

#define INTEL_Q_VECTOR [ROW_NAPI] = "q_vector.napi", [ROW_IRQ_DEV_ID] = "q_vector"

/* igb, igc, ixgbe and ixgbevf share these. */
#define INTEL_TX_ROWS                                                                              \
	INTEL_INDEXES, INTEL_Q_VECTOR,                                                             \
		[ROW_RING] = "^tx_ring[@]", [ROW_LAST] = "tx_buffer_info[#].next_to_watch",        \
		[ROW_SKB] = "tx_buffer_info[#].skb", [ROW_STAMP] = "tx_buffer_info[#].time_stamp"
extern const struct ring_layout igb_rx, ixgbe_xdp;

/* The transmit descriptor of the 1 and 10 gigabit devices. */
#define INTEL_TX_DD BIT("DD", 12, 0)
#define INTEL_TX_FIELDS                                                                            \
	LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 2, 0, 0), HEX("cmd", 11, 1, 0, 0),    \
	     BIT("EOP", 11, 0), INTEL_TX_DD)

/* Their newer receive descriptor, as the device writes it back. A refill clears only `len`. */
#define INTEL_RX_LENGTH NUMBER("len", 12, 2, 0, 0)
#define INTEL_RX_FIELDS LIST(bits, HEX("status", 8, 4, 0, 0), BIT("DD", 8, 0), INTEL_RX_LENGTH)

/* For a driver whose tail is the last buffer that it filled in, which the device leaves alone. */
static inline void done_but_for_last(struct reading *reading)
{
	done_short_of_tail(reading, 1);
}

/* The transmit descriptor of the 700 and 800 series. */
#define INTEL_TX_DTYPE HEX("dtype", 8, 1, 0, 4)
#define INTEL_DTYPE_DONE                                                                           \
	{                                                                                          \
		0xf, true                                                                          \
	}
#define INTEL_TX_DTYPE_FIELDS                                                                      \
	LIST(bits, HEX("addr", 0, 8, 0, 0), NUMBER("len", 8, 8, 34, 14), HEX("cmd", 8, 2, 4, 12),  \
	     INTEL_TX_DTYPE)
