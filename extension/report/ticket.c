// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ticket.h"

#include "diagnose/describe.h"
#include "netdev/host.h"
#include "netdev/machine.h"
#include "report/diagnosis.h"
#include "report/stuck.h"
#include "report/summary.h"
#include "report/views.h"

#define TEXT_COLUMN 11

const char *ticket_dump_name(const struct request *request)
{
	if (!request->dump_path)
		return NULL;
	/* kdump names its folder after the host. */
	return mask_name(
		request->target->mask, "dump",
		text_escape(request->scope, request->dump_path, strlen(request->dump_path)));
}

const char *ticket_origin(struct request *request)
{
	const char *host = host_name(request->target), *date = summary_date(request);
	const char *dump = ticket_dump_name(request);

	return scope_printf(request->scope, "host %s, dump %s, taken %s%s", host ? host : "unknown",
			    dump ? dump : "unknown", date ? date : "at an unknown time",
			    request->target->mask ? "; names and addresses are masked" : "");
}

static void put_log_line(struct request *request, uint64_t time, const char *text)
{
	const char *date = format_utc(request->scope, request->snapshot, time);

	out_printf(request->out, "%s%s[%13s] %s\n", date ? date : "", date ? " " : "",
		   format_time(time).text, text);
}

void ticket_log(struct request *request)
{
	const struct snapshot *snapshot = request_snapshot(request);

	if (!request->target->mask) {
		vec_each(line, &snapshot->log)
			put_log_line(request, line->time, line->text);
		return;
	}

	const char *panic = host_panic_message(snapshot);

	out_text(request->out,
		 "Only the lines about the network are here, as the others may name anything.\n");
	vec_each(line, &request_host(request)->log)
		put_log_line(request, line->time, line->text);
	if (panic)
		put_log_line(request, snapshot->panic_began, panic);
}

static void put_field(struct request *request, const char *label, const char *text)
{
	out_wrapped(request->out, label, TEXT_COLUMN, text ? text : "unknown");
}

static const char *format_driver(struct request *request, const struct net_device *device,
				 const struct nic_identity *identity)
{
	struct lines parts = { 0 };

	*vec_push(request->scope, &parts) = device->driver ? device->driver : "unknown";
	mask_keep_version(request->target->mask, identity->version);
	if (identity->version)
		lines_add(request->scope, &parts, "version %s", identity->version);
	else
		lines_add(request->scope, &parts, "no version of its own");
	if (identity->srcversion)
		lines_add(request->scope, &parts, "srcversion %s", identity->srcversion);
	if (identity->module && identity->taint)
		lines_add(request->scope, &parts, "module %s: %s", identity->module,
			  identity->taint);
	return lines_join(request->scope, &parts, SIZE_MAX);
}

static void put_nic(struct request *request, const struct net_device *device)
{
	struct scope *scope = request->scope;
	const struct nic_identity identity = nic_identify(request->target, device);
	const struct link *link = &device->link;

	out_char(request->out, '\n');
	put_field(request, "NIC",
		  scope_printf(scope, "%s at %s", format_device(scope, device),
			       identity.pci_address ? identity.pci_address : device->bus_address));
	if (identity.pci_ids)
		put_field(request, "PCI ids", identity.pci_ids);
	put_field(request, "driver", format_driver(request, device, &identity));
	put_field(request, "firmware", device->hardware.firmware);
	put_field(request, "link",
		  scope_printf(scope, "%s, mtu %s, transmit queues %s",
			       link->operstate ? link->operstate : "state unknown",
			       format_number(link->mtu).text,
			       format_number(device->queue_count).text));
	put_field(request, "offloads",
		  !link->offloads_known	 ? NULL
		  : link->offloads.count ? lines_join(scope, &link->offloads, SIZE_MAX)
					 : "none");
}

static void put_evidence(struct request *request, const struct finding *finding)
{
	const struct net_device *device = finding->at.device;
	struct request narrowed = *request;

	out_char(request->out, '\n');
	put_field(request, "finding",
		  scope_printf(request->scope, "%s on %s", finding->id,
			       finding_headline(request->scope, finding)));
	vec_each(line, &host_device(request->host, device)->log)
		put_log_line(request, (*line)->time, (*line)->text);
	filter_narrow_to(request->scope, &narrowed.settings.filter, device);
	if (finding->at.queue != NO_INDEX)
		narrowed.settings.filter.queue = known((uint64_t)finding->at.queue);
	narrowed.waiting = NULL;
	narrowed.settings.all = false;
	out_char(request->out, '\n');
	stuck_text(&narrowed, request->out);
	narrowed.settings.all = true;
	out_char(request->out, '\n');
	view_rings(&narrowed);
}

void ticket_vendor(struct request *request)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	struct target *target = request->target;
	const char *model = machine_model(target);
	struct map shown = { 0 };

	links_read(request->snapshot);
	mask_keep_version(target->mask, model);
	put_field(request, "machine", model);
	put_field(request, "kernel", summary_kernel(request));
	put_field(request, "taint", machine_taint(target));
	vec_each(finding, &diagnosis->findings) {
		const struct net_device *device = (*finding)->at.device;

		if (!device || !device->bus_address || device->unregistered)
			continue;
		if (map_mark(request->scope, &shown, device->address))
			put_nic(request, device);
		put_evidence(request, *finding);
	}
	out_text(request->out, shown.count ? "" : "\nNo finding is about a NIC.\n");
	vec_each(device, &request->devices->all)
		if (device->bus_address && !map_get(&shown, device->address))
			put_nic(request, device);
}
