// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_views.h"

#include "export/template.h"
#include "netdev/host.h"
#include "netdev/machine.h"
#include "report/diagnosis.h"
#include "report/link.h"
#include "report/socket_row.h"
#include "report/stuck.h"
#include "report/summary.h"
#include "report/tables.h"
#include "report/timeline.h"
#include "util/advice.h"

#define MAX_FIELDS 200
#define MAX_ROUTES 5
#define MAX_UNTROUBLED_SOCKETS 20

static const char *number(const struct page *page, struct maybe value)
{
	return scope_printf(page->out->scope, "%s", format_number(value).text);
}

static void put_field(const struct page *page, const char *tone, const char *label,
		      const char *text)
{
	if (text)
		put_part(page->out, "field", { "tone", tone }, { "label", label },
			 { "text", text });
}

void html_evidence(const struct page *page)
{
	struct fields fields = diagnosis_fields(page->request, page->out);

	page_section(page, "evidence", "Evidence");
	put_plain_part(page->out, "fields");
	for (size_t i = fields.verdict_count; i < min_u64(fields.count, MAX_FIELDS); i++) {
		const char *label = fields.items[i].label;

		if (label)
			put_field(page,
				  same_text(label, "FINDING")	     ? "bad"
				  : same_text(label, "inconclusive") ? "doubt"
								     : "",
				  label + strspn(label, " "), fields.items[i].text);
	}
	put_plain_part(page->out, "table-end");
	if (fields.count > MAX_FIELDS)
		page_note(page, "The rest is in a ticket's diagnosis.txt.");
}

void html_waiting(const struct page *page)
{
	struct request *request = page->request;
	const struct waiting *waiting = request_waiting(request);
	struct html_table table = { page, "place|flow|process|#packets|#bytes|#oldest", 0 };
	struct lines notes = stuck_after_hang(request);
	struct scope *scope = request->scope;

	if (!waiting->packets.count)
		return;
	page_section(page, "stuck", "Waiting packets");
	page_note(page, stuck_total(scope, waiting));
	vec_each(note, &notes)
		page_note(page, *note);

	struct places places = stuck_places(scope, waiting);

	vec_each(place, &places) {
		struct stream_sums sums = stuck_sums(scope, waiting, *place);

		vec_each(sum, &sums) {
			const struct stream_key *stream =
				intern_bytes(&waiting->streams, sum->stream);

			table_row(&table,
				  at_least(sum->oldest, request->settings.thresholds.stall) ? "bad"
											    : "",
				  format_place(scope, *place), format_stream(stream).text,
				  stream->owner ? format_owner(stream->owner).text : "",
				  format_number(known(sum->count)).text,
				  format_number(known(sum->bytes)).text,
				  format_duration(sum->oldest).text);
		}
	}
	table_end(&table, "stuck.txt");

	struct out *text = out_open_memory(scope);

	stuck_first_packets(request, text);
	if (*out_memory_text(text))
		put_part(page->out, "packets", { "text", out_memory_text(text) + strlen("\n") });
}

void html_sockets(const struct page *page)
{
	struct request *request = page->request;
	struct socket_list sockets = request_sockets(request);
	const struct table *read = &request->snapshot->inet.table;
	struct html_table table = { page, "socket|local|peer|#Recv-Q|#Send-Q|process|trouble", 0 };
	struct scope *scope = request->scope;
	size_t untroubled = 0;

	page_section(page, "sockets", "Sockets");
	if (!read->known)
		return page_note(page, scope_printf(scope, "Unknown: %s", read->problem));
	page_note(page, scope_printf(scope, "%s%s", read->damaged ? "At least " : "",
				     socket_totals(request, &sockets).states));
	sockets_sort(&sockets);
	vec_each(entry, &sockets) {
		const struct inet_socket *socket = *entry;
		const struct process *process =
			socket->holders.count ? socket->holders.items->process : NULL;
		const char *trouble = socket_trouble_text(scope, socket);

		if (!trouble && untroubled++ >= MAX_UNTROUBLED_SOCKETS)
			continue;
		table_row(&table, trouble ? "bad" : "",
			  scope_printf(scope, "%s %s%s", socket->is_tcp ? "tcp" : "udp",
				       socket_state_name(socket),
				       format_foreign_netns(request, socket->net, socket->netns)),
			  format_endpoint(&socket->src, socket->sport).text,
			  format_endpoint(&socket->dst, socket->dport).text,
			  format_number(known(socket->recv_q)).text,
			  format_number(known(socket->send_q)).text,
			  process ? scope_printf(scope, "%d:%s", process->pid, process->comm) : "",
			  trouble ? trouble : "");
	}
	table_end(&table, "sockets.txt");
	if (untroubled > MAX_UNTROUBLED_SOCKETS)
		page_note(page,
			  scope_printf(scope,
				       "%zu more with no trouble are in a ticket's sockets.txt.",
				       untroubled - MAX_UNTROUBLED_SOCKETS));
}

void html_log(const struct page *page)
{
	struct request *request = page->request;
	struct timeline_rows rows = timeline_rows(request, true);
	struct html_table table = { page, "#UTC|#uptime, s|kind|text", 0 };
	size_t skipped = elapsed(MAX_TABLE_ROWS, rows.count);

	page_section(page, "log", "Log");
	if (skipped)
		page_note(page,
			  scope_printf(request->scope,
				       "%zu earlier rows are in a ticket's log.txt.", skipped));
	for (const struct timeline_row *row = rows.items + skipped;
	     rows.count && row < rows.items + rows.count; row++)
		table_row(&table,
			  text_in_list(row->kind, "episode hang error lockup limit") ? "bad"
			  : text_in_list(row->kind, "reset failover memory") ||
					  same_text(row->kind, "link down")
				  ? "doubt"
				  : "",
			  format_utc(request->scope, request->snapshot, row->time),
			  format_time(row->time).text, row->kind,
			  timeline_row_text(request->scope, row));
	table_end(&table, "log.txt");
	if (!rows.count)
		page_note(page,
			  "Neither the log nor the diagnosis has anything about the network.");
}

static void put_fields(const struct page *page, const char *label, struct lines lines)
{
	for (size_t i = 0; i < lines.count; i++)
		put_field(page, "", i ? "" : label, advice_for(page->out, lines.items[i]));
}

void html_host(const struct page *page)
{
	struct request *request = page->request;
	struct target *target = request->target;

	page_section(page, "summary", "Host");
	put_plain_part(page->out, "fields");
	mask_keep_version(target->mask, machine_model(target));
	put_field(page, "", "machine", machine_model(target));
	put_field(page, "", "kernel", summary_kernel(request));
	put_field(page, "", "taint", machine_taint(target));
	put_field(page, "", "uptime", format_duration(host_uptime(request->snapshot)).text);
	put_field(page, "", "panic", host_panic_message(request->snapshot));
	put_fields(page, "routes", summarize_routes(request, MAX_ROUTES));
	put_fields(page, "neighbours", summarize_neighbours(request));
	put_fields(page, "limits", summarize_limits(request));
	put_fields(page, "NFQUEUE", summarize_nfqueues(request));
	put_plain_part(page->out, "table-end");
}

static void put_device_counters(struct html_table *table, struct net_device *device)
{
	const struct page *page = table->page;
	const struct maybe *counts = device->link.counters;

	/* The rows that are only counted need no sums over all CPUs. */
	if (table->rows < MAX_TABLE_ROWS)
		link_read_counters(page->request->snapshot, device);
	table_row(table,
		  counts[LINK_RX_ERRORS].value || counts[LINK_TX_ERRORS].value ||
				  counts[LINK_RX_MISSED_ERRORS].value
			  ? "doubt"
			  : "",
		  scope_printf(page->out->scope, "%s%s", device->name,
			       format_foreign_netns(page->request, device->net, device->namespace)),
		  number(page, counts[LINK_RX_PACKETS]), number(page, counts[LINK_RX_ERRORS]),
		  number(page, counts[LINK_RX_DROPPED]),
		  number(page, counts[LINK_RX_MISSED_ERRORS]),
		  number(page, counts[LINK_TX_PACKETS]), number(page, counts[LINK_TX_ERRORS]),
		  number(page, counts[LINK_TX_DROPPED]));
}

void html_counters(const struct page *page)
{
	struct request *request = page->request;
	struct html_table table = {
		page, "device|#rx packets|#errors|#dropped|#missed|#tx packets|#errors|#dropped", 0
	};
	struct counters counters = snmp_counters(request->snapshot, request->devices->host_net);

	page_section(page, "counters", "Counters");
	for (int is_hardware = 1; is_hardware >= 0; is_hardware--)
		vec_each(device, &request->devices->all)
			if ((device->bus_address != NULL) == is_hardware &&
			    filter_wants(&request->settings.filter, device))
				put_device_counters(&table, device);
	table_end(&table, "counters.txt");
	page_note(page,
		  counters.count
			  ? "Those of nstat that are known and not 0, in the host's namespace:"
			  : "Those of nstat are unknown.");
	put_plain_part(page->out, "counters");
	vec_each(counter, &counters)
		if (counter->count.value)
			put_part(page->out, "counter", { "name", counter->name },
				 { "count", format_number(counter->count).text });
	put_plain_part(page->out, "counters-end");
}
