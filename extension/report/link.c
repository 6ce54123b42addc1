// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/link.h"

#include "util/text.h"

#define MAX_ADDRESSES 8
#define MAX_HOLDERS 3

struct lines link_addresses(struct scope *scope, const struct net_device *device)
{
	struct lines lines = { 0 };

	vec_each(address, &device->link.addresses)
		lines_add(scope, &lines, "%s/%u", format_address(&address->ip).text,
			  address->prefix);
	return lines;
}

void print_holders(struct writer writer, const char *pattern, const struct holders *holders)
{
	struct lines lines = { 0 };

	open_array(writer, "holders");
	vec_each(holder, holders) {
		open_object(writer, NULL);
		print_index(writer, "pid", NULL, holder->process->pid);
		print_string(writer, "comm", NULL, holder->process->comm);
		print_index(writer, "fd", NULL, holder->fd);
		close_object(writer);
		if (!writer.json)
			lines_add(writer.out->scope, &lines, "%s pid %d fd %u",
				  holder->process->comm, holder->process->pid, holder->fd);
	}
	close_array(writer);
	if (lines.count)
		print_list(writer, NULL, pattern, &lines, MAX_HOLDERS);
}

const char *format_foreign_netns(struct request *request, uint64_t net, struct maybe netns)
{
	return !net || net == request_devices(request)->host_net
		       ? ""
		       : scope_printf(request->scope, " (netns %s)", format_number(netns).text);
}

bool request_wants_namespace(struct request *request, uint64_t net, struct maybe netns)
{
	const struct filter *filter = &request->settings.filter;

	if (filter->netns.known || !filter->devices.count)
		return !filter->netns.known || filter->netns.value == netns.value;
	return map_get(&filter->namespaces, net);
}

static void print_port(struct writer writer, const struct bond *bond, const struct bond_port *port)
{
	bool is_known = port->link_up.known;

	open_object(writer, NULL);
	print_string(writer, "dev", "    port {}", port->device->name);
	print_choice(writer, "link_up", ": link up|: link down|", port->link_up);
	print_choice(writer, "active", ", active|, not active|", port->active);
	print_number(writer, "link_failures",
		     only_if(port->link_failures.known, ", link failures {}"), port->link_failures);
	print_number(writer, "aggregator", only_if(is_known && bond->is_lacp, ", aggregator {}"),
		     port->aggregator);
	print_string(writer, "partner", only_if(is_known && bond->is_lacp, "\n      partner {}"),
		     port->partner);
	print_number(writer, "actor_state", only_if(is_known && bond->is_lacp, ", actor state {}"),
		     port->actor_state);
	print_number(writer, "partner_state",
		     only_if(is_known && bond->is_lacp, ", partner state {}"), port->partner_state);
	print_text(writer, "\n");
	close_object(writer);
}

static void print_bond(struct writer writer, const struct bond *bond)
{
	const struct net_device *active = bond->active_port;

	open_object(writer, "bond");
	print_string(writer, "mode", bond->is_team ? "  team   mode {}" : "  bond   mode {}",
		     bond->mode);
	print_string(writer, "active_port", only_if(active, ", active port {}"),
		     active ? active->name : NULL);
	print_number(writer, "min_links", only_if(bond->is_lacp, ", min_links {}"),
		     bond->min_links);
	print_number(writer, "aggregator", only_if(bond->aggregator.known, ", aggregator {}"),
		     bond->aggregator);
	print_number(writer, "aggregator_ports",
		     only_if(bond->aggregator.known, bond->aggregator_ports.value == 1
							     ? " with {} port"
							     : " with {} ports"),
		     bond->aggregator_ports);
	print_string(writer, "partner", only_if(bond->partner, ", partner {}"), bond->partner);
	print_string(writer, "problem", only_if(bond->table.problem, ": {}"), bond->table.problem);
	print_text(writer, "\n");
	open_array(writer, "ports");
	vec_each(port, &bond->ports)
		print_port(writer, bond, port);
	close_array(writer);
	close_object(writer);
}

static void print_taps(struct writer writer, const struct link *link)
{
	if (!link->taps.known || link->taps.damaged) {
		print_string(writer, "tap_queues", only_if(link->taps.searched, "  tap    {}"),
			     NULL);
		if (link->taps.searched)
			print_text(writer, ": %s\n",
				   link->taps.problem ? link->taps.problem : "it is damaged");
		return;
	}
	open_array(writer, "tap_queues");
	vec_each(queue, &link->tap_queues) {
		struct lines workers = { 0 };

		open_object(writer, NULL);
		print_index(writer, "queue", "  tap {}", queue - link->tap_queues.items);
		print_address(writer, "address", "  tun_file {}", queue->address);
		print_holders(writer, "  held by {}", &queue->holders);
		open_array(writer, "vhost_workers");
		vec_each(worker, &queue->vhost_workers) {
			lines_add(writer.out->scope, &workers, "%d", worker->pid);
			if (writer.json)
				json_int(writer.json, NULL, worker->pid);
		}
		close_array(writer);
		print_list(writer, NULL, only_if(workers.count, "; vhost pid {}"), &workers,
			   MAX_HOLDERS);
		print_text(writer, "\n");
		close_object(writer);
	}
	close_array(writer);
}

void link_describe(struct writer writer, const struct net_device *device)
{
	const struct link *link = &device->link;
	struct lines addresses = link_addresses(writer.out->scope, device), unusable = { 0 };

	vec_each(address, &link->addresses)
		if (!address_is_usable(address))
			lines_add(writer.out->scope, &unusable, "%s %s",
				  format_address(&address->ip).text,
				  address->flags & IFA_F_DADFAILED ? "dadfailed" : "tentative");
	print_string(writer, "operstate", "  link   {}", link->operstate);
	print_string(writer, "mac", only_if(link->mac, ", MAC {}"), link->mac);
	print_number(writer, "mtu", ", MTU {}", link->mtu);
	print_number(writer, "vlan_id", only_if(same_text(device->driver, "vlan"), ", VLAN {}"),
		     link->vlan_id);
	print_number(writer, "carrier_changes", ", carrier changes {}", link->carrier_changes);
	print_number(writer, "carrier_ups", NULL, link->carrier_ups);
	print_number(writer, "carrier_downs", only_if(link->carrier_downs.value, " ({} down)"),
		     link->carrier_downs);
	print_text(writer, "\n");
	if (addresses.count || link->addresses_known)
		print_list(writer, "addresses", only_if(addresses.count, "  addresses {}"),
			   &addresses, MAX_ADDRESSES);
	else
		print_string(writer, "addresses", "  addresses {}", NULL);
	print_choice(writer, "addresses_complete",
		     addresses.count ? "\n|, and maybe others\n|" : "|\n|",
		     known(link->addresses_known));
	print_list(writer, "unusable_addresses", only_if(unusable.count, "  unusable {}\n"),
		   &unusable, MAX_ADDRESSES);
	if (link->offloads_known)
		print_list(writer, "offloads", only_if(link->offloads.count, "  offloads {}\n"),
			   &link->offloads, link->offloads.count);
	else
		print_string(writer, "offloads", "  offloads {}\n", NULL);
	if (link->bond)
		print_bond(writer, link->bond);
	else
		print_string(writer, "bond", NULL, NULL);
	print_taps(writer, link);
}
