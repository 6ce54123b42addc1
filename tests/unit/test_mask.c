// SPDX-License-Identifier: GPL-2.0-or-later
/* What `mask` finds in free text, and what it leaves alone. */
#include "check.h"

#include "netdev/log_names.h"

static struct mask *new_mask(void)
{
	BOOT();

	struct mask *mask = scope_new(&kernel->scope, struct mask);

	mask->scope = &kernel->scope;
	return mask;
}

static const char *masked(struct mask *mask, const char *text)
{
	struct out *out = out_open_memory(&kernel->scope);

	mask_text_into(mask, log_mask_names(mask, text), out);
	return out_memory_text(out);
}

/* The example in the appendix of SipHash's paper. */
TEST(mask_hashes_with_siphash)
{
	uint8_t bytes[SIPHASH_KEY_SIZE];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)i;
	assert_true(siphash(bytes, bytes, 15) == UINT64_C(0xa129ca6149be45e5));
}

TEST(mask_finds_names_and_addresses_wherever_the_kernel_puts_them)
{
	static const char *const cases[][2] = {
		{ "martian source %s from", "192.0.2.77" },
		{ "port [::ffff:%s]:80. Sending cookies", "192.0.2.77" },
		{ "range 10.1.1.1-%s.", "192.0.2.77" },
		{ "from\\x09%s", "192.0.2.77" },
		{ "uaddr %s.8.1", "192.0.2.77" },
		{ "peer:%s: timed out", "2001:db8::77" },
		{ "(addr:%s, vlan:0)", "06:5e:c7:e7:a1:9b" },
		{ "IN=eth0 OUT= MAC=02:00:00:00:00:01:%s:08:00 SRC", "06:5e:c7:e7:a1:9b" },
		{ "watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [%s:412]", "pay roll" },
		{ "%s: page allocation failure: order:0", "payroll" },
		{ "INFO: task %s:77 blocked for more than 120 seconds.", "payroll" },
		{ "nfs: server %s not responding, still trying", "filer.example" },
	};
	struct mask *mask = new_mask();

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *value = cases[i][1], *place = strstr(cases[i][0], "%s");
		const char *line = text_of("%.*s%s%s", (int)(place - cases[i][0]), cases[i][0],
					   value, place + 2);
		const char *stand_in = starts_with(value, "pay")     ? mask_program(mask, value)
				       : starts_with(value, "filer") ? mask_host(mask, value)
								     : masked(mask, value);

		assert_lacks(masked(mask, line), value);
		assert_has(masked(mask, line), text_of("%s%s", stand_in, place + 2));
	}
	assert_string_equal(masked(mask, "from 192.0.2..."), "from ...");
	assert_lacks(masked(mask, "SRC=2001:0db8:0000:0000:0000:0000:0000:0077 "), "0db8");
	assert_lacks(masked(mask, "payroll drop: IN=eth0 OUT= "), "payroll");
	assert_lacks(log_mask_host(mask, "db1.example", "eth0: db1 is db1.example"), "db1");
	assert_lacks(mask_path(mask, "filer:/export/payroll"), "payroll");
	assert_has(mask_path(mask, "//filer/share"), text_of("//%s/", mask_host(mask, "filer")));
	assert_has(mask_path(mask, "[fd00::5]:/share"), "[fd00::5]:/dir-");
}

TEST(mask_leaves_what_names_nobody)
{
	static const char *const texts[] = {
		"0000:00:03.0 at 04:50:50, 2026-01-01T04:50:50+00:00, 11.689154",
		"0.0.0.0/0 127.0.0.1 169.254.0.1 224.0.0.1 255.255.255.0",
		"[::]:9 ::1 ff02::2 fe80::/64",
		"ff:ff:ff:ff:ff:ff 00:00:00:00:00:00 01:80:c2:00:00:02 fq_codel 8001: ...",
		"firmware 214.0.253.1 on 5.15.0-101.103.2.1.el9uek",
		"watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [ksoftirqd/1:21]",
	};
	struct mask *mask = new_mask();

	mask_keep_version(mask, "214.0.253.1");
	mask_keep_version(mask, "5.15.0-101.103.2.1.el9uek");
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_string_equal(masked(mask, texts[i]), texts[i]);
	assert_has(masked(mask, "10.0.0.0/8"), ".0.0.0/8");
}

TEST(mask_finds_an_address_that_lies_across_two_buffers)
{
	struct mask *mask = new_mask();
	struct out *out = out_open_memory(&kernel->scope), *masking = mask_text_open(mask, out);

	out_text(masking, "to 192.0.");
	out_flush(masking);
	out_text(masking, "2.77");
	mask_text_close(masking, out);
	assert_string_equal(out_memory_text(out), masked(mask, "to 192.0.2.77"));
}
