// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes give headers that lie within them, and that do not depend on what follows. */
#include "harness.h"

#include "analysis/frame.h"
#include "events/header_text.h"

#define MACS "525400000002525400000001"
#define IPV4(protocol)                                                                             \
	"4500004000010000"                                                                         \
	"40" protocol "00000a0000010a000002"
#define IPV6(next)                                                                                 \
	"600000000020" next "40fd000000000000000000000000000001fd000000000000000000000000000002"
#define TCP "13881389000000010000000260180200000000000101010170617921"

static const uint16_t first_types[] = { ETHERTYPE_ETHERNET, ETHERTYPE_IPV4, ETHERTYPE_IPV6,
					0x8100 };

/* The first byte of an input picks the type that the rest starts with. */
void set_up(void)
{
	static const char *const seeds[] = {
		"00" MACS "88a80005810000070800" IPV4("06") TCP,
		"00" MACS "08060001080006040001525400000001"
		"0a0000010000000000000a000002",
		"01" IPV4("01") "0800000000010001",
		"01" IPV4("11") "c00012b500400000"
				"0800000000002a00" MACS "0800" IPV4("06") TCP,
		"02" IPV6("11") "c00017c100400000"
				"0100655800002b00"
				"01020300" MACS "86dd" IPV6("3a") "8000000000010001",
		"02" IPV6("00") "2c00000000000000"
				"0600000100000001" TCP,
	};

	for (size_t i = 0; i < COUNT_OF(seeds); i++) {
		unsigned char bytes[MAX_HEADER_BYTES];
		size_t size = 0;

		for (const char *hex = seeds[i]; *hex; hex += 2)
			bytes[size++] =
				(unsigned char)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
		add_seed(bytes, size);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct scope scope = { 0 };
	struct headers headers, again;

	if (!size--)
		return 0;

	uint16_t type = first_types[*data++ % COUNT_OF(first_types)];

	headers_parse(type, data, size, &headers);
	require(headers.size <= size && headers.layer_count <= MAX_LAYERS);

	/* In memory of their own, so that describing a byte of the payload is seen. */
	unsigned char *alone = memcpy(scope_alloc(&scope, headers.size, 1), data, headers.size);
	struct lines lines = headers_text(&scope, &headers, alone);

	vec_each(line, &lines)
		check_output(*line);
	check_output(format_flows(&headers.flow, &headers.inner, headers.ethertype).text);
	/* A tunnel counts once its inner addresses are seen, even if their header is cut short. */
	headers_parse(type, alone, headers.size, &again);
	require(again.size == headers.size || headers_are_tunnel(&headers));
	scope_release(&scope);
	return 0;
}
