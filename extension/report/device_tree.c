// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/device_tree.h"

#include "report/link.h"
#include "util/text.h"

#define MAX_ADDRESSES 2
#define MAX_KINDS 4
#define MAX_DEPTH 8
#define FOLD_LINES 2
#define NAME_WIDTH 14

/* What gets a line first. */
enum rank {
	AT_FAULT,
	IN_USE, /* hardware with a carrier or a master, bonds, and what has a default route */
	ADDRESSED,
	OTHER,
	FOR_GUESTS,
	NEVER
};

struct tree {
	struct request *request;
	struct map at_fault, routed, is_chosen;
	VEC(const struct net_device *) chosen;
	struct device_rows rows;
};

static bool is_master(const struct net_device *device)
{
	return device->lowers.count > 1 || (device->lowers.count && device->bus_address) ||
	       text_in_list(device->driver, "bond team bridge openvswitch vrf");
}

static const struct net_device *parent_of(const struct tree *tree, const struct net_device *device)
{
	const struct net_device *parent = NULL;

	vec_each(upper, &device->uppers)
		if (!parent && is_master(*upper))
			parent = *upper;
	if (!parent && device->lowers.count && !is_master(device))
		parent = device->lowers.items[0];
	return parent && filter_wants(&tree->request->settings.filter, parent) ? parent : NULL;
}

static enum rank rank_of(const struct tree *tree, const struct net_device *device)
{
	const struct filter *filter = &tree->request->settings.filter;
	bool is_foreign =
		device->net != tree->request->snapshot->devices->host_net && !filter->netns.known;
	bool in_bond = device->uppers.count && device->uppers.items[0]->link.bond;

	if (!filter_wants(filter, device))
		return NEVER;
	if (map_get(&tree->at_fault, device->address))
		return AT_FAULT;
	if (is_foreign)
		return device->bus_address ? OTHER : filter->devices.count ? FOR_GUESTS : NEVER;
	if (device->link.bond || in_bond || map_get(&tree->routed, device->address) ||
	    (device->bus_address && (device->carrier.value || device->uppers.count)))
		return IN_USE;
	if (device->peer || same_text(device->driver, "tun"))
		return FOR_GUESTS;
	return device->link.addresses.count && !device->is_loopback ? ADDRESSED : OTHER;
}

/* A device is shown with all that it hangs from, or not at all. */
static void choose(struct tree *tree, const struct net_device *device, size_t most)
{
	const struct net_device *chain[MAX_DEPTH];
	size_t count = 0;

	for (; device && !map_get(&tree->is_chosen, device->address);
	     device = parent_of(tree, device)) {
		if (count == MAX_DEPTH || tree->chosen.count + count == most)
			return;
		chain[count++] = device;
	}
	while (count--) {
		map_mark(tree->request->scope, &tree->is_chosen, chain[count]->address);
		*vec_push(tree->request->scope, &tree->chosen) = chain[count];
	}
}

static const char *format_state(const struct net_device *device)
{
	if (!device->up.known)
		return "state unknown";
	if (!device->present.value)
		return "DETACHED";
	if (!device->up.value)
		return "down";
	return device->carrier.value ? "up" : "NO CARRIER";
}

static const char *format_kind(struct scope *scope, const struct net_device *device)
{
	const struct link *link = &device->link;
	const char *driver = device->driver ? device->driver : "driver unknown";

	if (link->bond)
		return scope_printf(scope, "%s %s", driver,
				    link->bond->mode ? link->bond->mode : "of unknown mode");
	if (link->vlan_id.known)
		driver = scope_printf(scope, "vlan %" PRIu64, link->vlan_id.value);
	return device->lowers.count && !is_master(device)
		       ? scope_printf(scope, "%s on %s", driver, device->lowers.items[0]->name)
		       : driver;
}

static const char *format_role(const struct net_device *device, const struct net_device *parent)
{
	if (parent && parent->link.bond)
		vec_each(port, &parent->link.bond->ports)
			if (port->device == device && port->active.known)
				return port->active.value ? ", active" : ", not active";
	return "";
}

static void add_row(struct tree *tree, const struct net_device *device, int depth)
{
	struct scope *scope = tree->request->scope;
	struct lines all = link_addresses(scope, device), addresses = { 0 };

	for (size_t i = 0; i < all.count; i++)
		if (!address_is_link_local(&device->link.addresses.items[i].ip))
			lines_add(scope, &addresses, "%s%s", all.items[i],
				  address_is_usable(&device->link.addresses.items[i])
					  ? ""
					  : " (unusable)");
	if (!device->link.addresses_known)
		*vec_push(scope, &addresses) = all.count ? "maybe others" : "addresses unknown";
	*vec_push(scope, &tree->rows) = (struct device_row){
		device, parent_of(tree, device), depth,
		scope_printf(scope, "%s%s, %s%s%s%s", format_kind(scope, device),
			     format_foreign_netns(tree->request, device->net, device->namespace),
			     format_state(device), format_role(device, parent_of(tree, device)),
			     addresses.count ? ", " : "",
			     lines_join(scope, &addresses, MAX_ADDRESSES))
	};
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the few devices that were chosen
static void add_children(struct tree *tree, const struct net_device *parent, int depth)
{
	vec_each(device, &tree->chosen) {
		if (parent_of(tree, *device) != parent)
			continue;
		add_row(tree, *device, depth);
		add_children(tree, *device, depth + 1);
	}
}

static void add_folds(struct tree *tree)
{
	struct request *request = tree->request;
	struct scope *scope = request->scope;
	struct intern_table drivers = { 0 };
	VEC(size_t) counts = { 0 };
	struct lines kinds = { 0 };
	struct map namespaces = { 0 };
	size_t foreign = 0, own = 0;

	vec_each(device, &request->snapshot->devices->all) {
		const char *driver = device->driver ? device->driver : "unknown";

		if (!filter_wants(&request->settings.filter, device) ||
		    map_get(&tree->is_chosen, device->address))
			continue;
		if (device->net != request->snapshot->devices->host_net &&
		    !request->settings.filter.netns.known) {
			map_mark(scope, &namespaces, device->net);
			foreign++;
			continue;
		}

		uint32_t id = intern(scope, &drivers, driver, strlen(driver));

		++*vec_reach(scope, &counts, id);
		own++;
	}
	for (uint32_t id = 1; id < counts.count; id++)
		lines_add(scope, &kinds, "%zu %s", counts.items[id],
			  (const char *)intern_bytes(&drivers, id));
	if (own)
		lines_add(scope, &tree->rows.folds, "and %zu more: %s", own,
			  lines_join(scope, &kinds, MAX_KINDS));
	if (foreign)
		lines_add(scope, &tree->rows.folds, "and %zu in %zu other namespace%s%s", foreign,
			  namespaces.count, plural(namespaces.count),
			  request->out->is_for_ticket ? "" : ", which netns= shows");
}

struct device_rows device_rows(struct request *request, const struct diagnosis *diagnosis,
			       size_t most)
{
	struct tree tree = { .request = request };
	size_t for_guests = 0;

	vec_each(finding, &diagnosis->findings)
		if ((*finding)->at.device)
			map_mark(request->scope, &tree.at_fault, (*finding)->at.device->address);
	vec_each(route, &request->snapshot->routes.defaults)
		if (route->hop.device)
			map_mark(request->scope, &tree.routed, route->hop.device->address);
	vec_each(device, &request->snapshot->devices->all)
		for_guests += rank_of(&tree, device) == FOR_GUESTS;

	/* A sample of hundreds of veths would say nothing. */
	enum rank last =
		for_guests > most && !request->settings.filter.devices.count ? OTHER : FOR_GUESTS;

	for (enum rank rank = AT_FAULT; rank <= last; rank++)
		vec_each(device, &request->snapshot->devices->all)
			if (rank_of(&tree, device) == rank)
				choose(&tree, device, most - FOLD_LINES);
	add_children(&tree, NULL, 0);
	add_folds(&tree);
	return tree.rows;
}

struct lines device_tree(struct request *request, const struct diagnosis *diagnosis, size_t most)
{
	struct device_rows rows = device_rows(request, diagnosis, most);
	struct lines lines = { 0 };

	vec_each(row, &rows)
		lines_add(request->scope, &lines, "%*s%-*s %s", 2 * row->depth, "",
			  NAME_WIDTH - 2 * row->depth, row->device->name, row->details);
	vec_each(fold, &rows.folds)
		*vec_push(request->scope, &lines) = *fold;
	return lines;
}
