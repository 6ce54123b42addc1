// SPDX-License-Identifier: GPL-2.0-or-later
/* Event formats and task names, as each generation keeps them. */
#include "check.h"

TEST(format_of_any_event_is_rebuilt)
{
	unsigned machine = 0;

	for (const struct fake_generation *era = fake_generations; era->name; era++, machine++) {
		BOOT(.generation = era->name, .big_endian = machine / 2 % 2,
		     .word_size = machine % 3 ? 8 : 4);
		fake_event(kernel, "xhci-hcd", "9p_sample",
			   "char[16] comm:16, short small:-2, u16 port:2, s64 large:-8, "
			   "unsigned char[3] mac:3, struct page * page:w",
			   "comm small port large");
		fake_enable(kernel, "9p_sample", true);
		emit("100 1 9p_sample sixteen_letters_ -2 65535 -5000000000 page=0x80001000 pid=7");
		assert_has(run("events"), "\n0.000000100sec cpu=1 7:<...> 9p_sample: "
					  "comm=sixteen_letters_ small=-2 port=65535 "
					  "large=-5000000000 mac=000000 page=0x80001000\n");
	}
}

static void assert_no_hole_from(const char *event)
{
	fake_enable(kernel, event, true);
	emit_send(100, 0, 1, "eth0", 60);
	emit("200 1 %s 42", event);

	const cJSON *json = run_json("tx");

	assert_lacks(warnings_of(json), "damaged");
	assert_string_equal(table(json, "packets", "outcome"), "in_driver\n");
	assert_has(run("events"), text_of("%s: value=", event));
}

TEST(format_with_a_type_that_the_parser_cannot_take)
{
	BOOT(0);
	fake_event(kernel, "driver", "odd", "typeof(((struct ring *)0)->head) value:4", "value");
	assert_no_hole_from("odd");
}

TEST(format_of_a_custom_event)
{
	BOOT(0);

	uint64_t call = fake_event(kernel, "custom", "mine", "int value:-4", "value")->call;

	fake_set(kernel, call, "trace_event_call.name", fake_string(kernel, "mine"));
	fake_set(kernel, call, "trace_event_call.flags",
		 fake_lookup(kernel, "TRACE_EVENT_FL_TRACEPOINT") |
			 fake_lookup(kernel, "TRACE_EVENT_FL_CUSTOM"));
	assert_no_hole_from("mine");
}

TEST(format_of_a_system_call_is_found_through_its_data)
{
	static const char *const generations[] = { "rhel7", "6.1" };

	for (size_t i = 0; i < COUNT_OF(generations); i++) {
		BOOT(.generation = generations[i]);
		fake_members(kernel, "syscall_metadata", "name:w enter_fields:list");

		uint64_t call =
			fake_event(kernel, "syscalls", "sys_enter_x", "int value:-4", "value")
				->call;
		uint64_t class = fake_value(kernel, call, "trace_event_call.class");
		uint64_t own = fake_at(kernel, class, "trace_event_class.fields");
		uint64_t data = fake_new(kernel, "syscall_metadata");
		uint64_t head = fake_at(kernel, data, "syscall_metadata.enter_fields");

		fake_list_add(kernel, fake_list_init(kernel, head), fake_get(kernel, own, 8));
		fake_list_init(kernel, own);
		fake_set(kernel, class, "trace_event_class.get_fields", 1);
		if (kernel->features & HAS_WRAPPED_CALL_DATA) {
			uint64_t wrapper = fake_new(kernel, "ftrace_event_data");

			fake_set(kernel, wrapper, "ftrace_event_data.data", data);
			data = wrapper;
		}
		fake_set(kernel, call, "trace_event_call.data", data);
		assert_no_hole_from("sys_enter_x");
	}
}

TEST(format_that_lacks_a_needed_field)
{
	BOOT(0);
	fake_never_enable(kernel, "consume_skb");
	fake_format(kernel, "consume_skb")->name = "replaced";
	fake_event(kernel, "skb", "consume_skb", "void * skb:w", "skb");
	fake_enable(kernel, "consume_skb", true);
	emit_send(100, 0, 1, "eth0", 60);
	emit("200 0 consume_skb 1");

	const cJSON *json = run_json("tx");

	assert_has(warnings_of(json), "consume_skb has no field skbaddr");
	assert_string_equal(table(json, "packets", "outcome"), "end_not_seen\n");
}

TEST(format_of_a_probe_with_a_tracepoints_name_is_not_taken_for_it)
{
	BOOT(0);
	emit_send(100, 0, 1, "eth0", 60);
	fake_format(kernel, "consume_skb")->name = "replaced";
	fake_event(kernel, "kprobes", "consume_skb", "void * skbaddr:w", "skbaddr");
	fake_enable(kernel, "consume_skb", true);
	emit("200 0 consume_skb 1");
	assert_string_equal(table(run_json("tx"), "packets", "outcome"), "in_driver\n");
}

TEST(format_of_task_names)
{
	for (const struct fake_generation *era = fake_generations; era->name; era++) {
		BOOT(.generation = era->name);
		fake_task(kernel, 7, "then", true);
		fake_task(kernel, 7, "now", false);
		fake_task(kernel, 8, "unsaved", false);
		fake_task(kernel, 9, "sixteen_letters_", true);
		fake_task(kernel, 32768 + 10, "large_pid", true);
		for (unsigned pid = 7; pid <= 10; pid++)
			emit("100 0 consume_skb 1 pid=%u", pid);
		emit("100 0 consume_skb 1 pid=32778\n"
		     "100 0 consume_skb 1");
		assert_string_equal(table(run_json("events"), "events", "comm"),
				    "then\nunsaved\nsixteen_letters_\n-\nlarge_pid\n<idle>\n");
	}
}

static void emit_with_names(const char *name)
{
	static const char *const events[] = { "irq_handler_entry", "netif_receive_skb",
					      "net_dev_queue", "net_dev_start_xmit" };
	struct fake_record record;

	fake_device(kernel, name, 1);
	fake_task(kernel, 7, name, true);
	fake_instance(kernel, name, 0);
	fake_enable_network(kernel);
	fake_filter(kernel, "netif_rx", name);
	for (size_t i = 0; i < COUNT_OF(events); i++) {
		fake_record_begin(kernel, &record, events[i]);
		fake_record_set(&record, "common_pid", 7);
		fake_record_set(&record, "skbaddr", i);
		fake_record_text(&record, "name", name);
		fake_record_write(&record, 0, 100 * i + 1);
		emit("%zu 0 softirq_raise 3", 100 * i + 2);
	}
	emit("900 1 kfree_skb 1 NO_SOCKET @udp_rcv pid=7");
}

TEST(format_names_of_any_bytes_are_safe_in_text_and_json)
{
	static const char *const views[] = { "rx",    "tx",    "events", "info",
					     "state", "drops", "stats",	 "diagnose" };

	for (unsigned first = 1; first < 256; first += 15) {
		char name[16] = "";

		for (unsigned i = 0; i < 15; i++)
			name[i] = (char)(first + i);
		BOOT(0);
		emit_with_names(name);
		for (size_t i = 0; i < COUNT_OF(views); i++) {
			assert_string_equal(row(run_json(views[i]), "", "schema view"),
					    text_of("1 %s", views[i]));
			assert_true(*run(views[i]));
		}
	}
	BOOT(0);
	emit_with_names("\033[2J\"\\%s\xff");
	assert_string_equal(row(run_json("events"), "events.0", "comm fields.name"),
			    "\\x1b[2J\"\\%s\\xff \\x1b[2J\"\\%s\\xff");
}

TEST(format_names_can_be_typed_as_shown_or_as_they_are)
{
	BOOT(0);
	emit_with_names("r\xc3\xa9seau");
	assert_has(run("tx dev=r\\xc3\\xa9seau instance=r\\xc3\\xa9seau"), "1 queued");
	assert_has(run("tx dev=r\xc3\xa9seau instance=r\xc3\xa9seau"), "1 queued");
}

TEST(format_of_all_views_in_one_document)
{
	BOOT(0);
	emit_with_names("eth1");
	assert_string_equal(row(run_json("rx tx events info state drops stats diagnose version"),
				"", "packets events buffers"),
			    "1 9 2");
}
