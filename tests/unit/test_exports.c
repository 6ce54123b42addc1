// SPDX-License-Identifier: GPL-2.0-or-later
/* What only a made-up kernel can ask of stats and the exports: every cancel, and any size. */
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/privacy.h"
#include "check.h"
#include "util/histogram.h"

#define OLD_CONTENTS "old"

static const char *const endings[] = { "dat", "json", "html" };

static const char *new_folder(void)
{
	char name[] = "/tmp/netdev_times-test.XXXXXX";

	assert_non_null(mkdtemp(name));
	return text_of("%s", name);
}

static size_t count_files(const char *folder)
{
	DIR *listing = opendir(folder);
	size_t count = 0;

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		count += !same_text(entry->d_name, ".") && !same_text(entry->d_name, "..");
	if (listing)
		closedir(listing);
	return count;
}

static uint64_t size_of(const char *path)
{
	struct stat status = { 0 };

	assert_int_equal(stat(path, &status), 0);
	return (uint64_t)status.st_size;
}

TEST(exports_leave_the_old_file_alone_whenever_they_are_cancelled)
{
	BOOT(.ring_pages = 8);
	emit_irq(100, 0, "eth0");
	emit_numbered(0, 1, 500);
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		const char *folder = new_folder();
		const char *path = text_of("%s/x.%s", folder, endings[i]);
		const char *command = text_of("export out=%s", path);

		kernel->cancel_at = 0;
		assert_has(run(command), "wrote ");
		assert_int_equal(truncate(path, strlen(OLD_CONTENTS)), 0);
		for (uint64_t poll = kernel->polls; poll; poll--) {
			kernel->cancel_at = poll;
			assert_lacks(run(command), "wrote ");
			assert_int_equal(kernel->status, STATUS_ERROR);
			assert_int_equal(size_of(path), strlen(OLD_CONTENTS));
			assert_int_equal(count_files(folder), 1);
		}
		assert_int_equal(unlink(path) | rmdir(folder), 0);
	}
}

static bool discard(void *context, const char *bytes, size_t size)
{
	(void)context, (void)bytes, (void)size;
	return true;
}

static mode_t mode_of_export(const char *dump, const char *path)
{
	struct scope scope = { 0 };
	struct target target = fake_target(kernel);
	struct invocation invocation = { &scope, &target, out_open(&scope, discard, NULL), "fake",
					 .dump_path = dump };
	struct stat status = { 0 };

	command_run(&invocation, 2, (const char *[]){ "export", path });
	scope_release(&scope);
	assert_int_equal(stat(path, &status) | unlink(path), 0);
	return status.st_mode & ACCESSPERMS;
}

TEST(exports_are_as_readable_as_the_dump_and_its_folder)
{
	static const struct {
		mode_t folder, dump, export;
	} cases[] = { { 0755, 0644, 0644 }, { 0755, 0640, 0640 }, { 0755, 0400, 0600 },
		      { 0700, 0644, 0600 }, { 0750, 0644, 0640 }, { 0755, 0604, 0600 } };

	BOOT();

	const char *folder = new_folder(), *dump = text_of("%s/vmcore", folder);
	mode_t mask = umask(022);

	assert_int_equal(mknod(dump, S_IFREG, 0), 0);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(chmod(folder, cases[i].folder) | chmod(dump, cases[i].dump), 0);
		assert_int_equal(mode_of_export(dump, text_of("%s/x.html", folder)),
				 cases[i].export);
	}
	assert_int_equal(mode_of_export(NULL, text_of("%s/x.html", folder)), 0600);
	umask(mask);
	assert_int_equal(unlink(dump) | rmdir(folder), 0);
}

TEST(exports_leave_out_what_an_earlier_lap_left_in_a_records_padding)
{
	struct fake_record record;
	static char file[1 << 16];

	BOOT();
	fake_event(kernel, "test", "holes", "u8 small:1, u64 large:8, u8 last:1", "");
	fake_enable(kernel, "holes", true);
	fake_record_begin(kernel, &record, "holes");
	memset(fake_record_field(&record, "small"), 0xee, 24);
	fake_record_set(&record, "small", 'S');
	fake_record_set(&record, "large", 0);
	fake_record_set(&record, "last", 'L');
	fake_record_write(&record, 0, 100);

	const char *folder = new_folder(), *path = text_of("%s/x.dat", folder);

	assert_has(run(text_of("export %s", path)), "1 event ");

	FILE *stream = fopen(path, "re");
	size_t size = fread(file, 1, sizeof(file), stream);

	assert_int_equal(fclose(stream) | unlink(path) | rmdir(folder), 0);
	assert_non_null(memchr(file + size - 4096, 'L', 4096));
	assert_null(memchr(file + size - 4096, 0xee, 4096));
}

TEST(rings_show_no_packet_that_a_driver_copied_into_a_descriptor)
{
	const struct ring busy = { .tx = true, .outstanding = known(3) }, idle = { .tx = true };

	assert_int_equal(privacy_descriptor_limit(&busy, 16, false), 16);
	assert_int_equal(privacy_descriptor_limit(&busy, 64, true), 16);
	assert_int_equal(privacy_descriptor_limit(&busy, 64, false), 0);
	assert_int_equal(privacy_descriptor_limit(&idle, 64, true), 0);
	assert_int_equal(privacy_descriptor_limit(&(struct ring){ 0 }, 32, false), 32);
}

TEST(exports_keep_the_report_small_for_many_devices_and_long_runs)
{
	BOOT(.ring_pages = 600);
	for (unsigned i = 0; i < 1000; i++)
		emit_send(1000 + 100 * i, 1, 1 + i, text_of("<<<<<<<<<<<%u", i), 60);
	for (unsigned bit = 0; bit < 50; bit++)
		emit("%" PRIu64 " 1 consume_skb %u", 200000 + (UINT64_C(1) << bit), 1 + bit);
	emit_irq(100, 0, "eth0");
	emit_numbered(0, 1, 40000);

	const char *folder = new_folder();
	const char *path = text_of("%s/x.html", folder);

	assert_has(run(text_of("export out=%s", path)), "wrote ");
	assert_in_range(size_of(path), 100000, 2000000);
	assert_int_equal(unlink(path) | rmdir(folder), 0);
}

TEST(exports_and_stats_never_pass_ticks_off_as_time)
{
	BOOT();
	fake_clock(kernel, "counter");
	emit_send(1000, 0, 1, "eth0", 60);
	emit("1500 0 consume_skb 1");
	assert_string_equal(row(run_json("stats"), "stats.0.stages.driver", "max_ns max_ticks"),
			    "- 480");
	assert_has(run("stats"), "480ticks  since=1000 ");
	assert_has(run("style=perf"), "no form for a trace clock that counts ticks");

	const char *folder = new_folder();

	assert_has(run(text_of("export out=%s/x.json", folder)), "would show this trace's ticks");
	assert_int_equal(rmdir(folder), 0);
}

TEST(stats_count_full_polls_and_a_softirq_that_never_ran)
{
	BOOT();
	emit_irq(100, 0, "virtio0-input.0");
	emit("200 0 napi_poll eth0 64 64\n300 0 napi_poll eth0 63 64\n400 0 softirq_exit 3");
	emit("1000 0 irq_handler_entry 30 virtio0-input.0\n1010 0 softirq_raise 3\n"
	     "1020 0 irq_handler_exit 30 1\n9000 1 softirq_raise 1");

	const cJSON *json = run_json("stats");

	assert_string_equal(row(json, "stats.0", "dev polls full_budget_polls"), "eth0 2 1");
	assert_string_equal(row(json, "stats.0.stages.irq_to_softirq",
				"count max_ns unfinished oldest_unfinished_ns"),
			    "1 30 1 8000");
}

static int ascending(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(stats_percentiles_are_within_a_sixty_fourth_at_every_scale)
{
	uint64_t seed = 1, values[500];

	BOOT();
	for (unsigned shift = 0; shift <= 33; shift++) {
		struct histogram histogram = { 0 };

		for (size_t i = 0; i < COUNT_OF(values); i++) {
			values[i] = (uint64_t)random_below(&seed, 2U << random_below(&seed, 30))
				    << shift;
			histogram_add(&kernel->scope, &histogram, values[i]);
		}
		qsort(values, COUNT_OF(values), sizeof(*values), ascending);
		for (unsigned rank = 1; rank <= COUNT_OF(values); rank++) {
			uint64_t exact = values[rank - 1];

			assert_in_range(histogram_percentile(&histogram, 2 * rank),
					exact - exact / 64, exact + exact / 64);
		}
	}
}
