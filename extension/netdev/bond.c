// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/bond.h"

#include "netdev/tables.h"
#include "util/text.h"

#define MAC_LENGTH 6
#define NO_PARTNER "00:00:00:00:00:00"
#define BOND_MODE_8023AD 4
#define BOND_LINK_UP 0
/* The link is down, but the bond still uses the port until its downdelay is over. */
#define BOND_LINK_FAIL 1

static struct maybe equals(struct maybe number, uint64_t wanted)
{
	return number.known ? known(number.value == wanted) : UNKNOWN;
}

static const char *mac_at(struct object holder, const char *path)
{
	return hardware_address_read(holder.target, object_get(holder, path).address, MAC_LENGTH);
}

static void read_lacp_port(struct bond *bond, struct bond_port *port, struct object lacp)
{
	struct object aggregator = object_get(lacp, "aggregator");

	port->aggregator = object_read(aggregator, "aggregator_identifier");
	port->actor_state = object_read(lacp, "actor_oper_port_state");
	port->partner_state = object_read(lacp, "partner_oper.port_state");
	port->partner = mac_at(lacp, "partner_oper.system");
	/* An old gdb cannot place the `backup` bit. */
	if (!port->active.known)
		port->active = object_read(aggregator, "is_active");
	if (!object_read(aggregator, "is_active").value)
		return;
	bond->aggregator = port->aggregator;
	bond->aggregator_ports = object_read(aggregator, "num_of_ports");
	bond->partner = mac_at(aggregator, "partner_system");
	bond->has_partner = bond->partner ? known(!same_text(bond->partner, NO_PARTNER)) : UNKNOWN;
}

static void read_bond_port(struct bond *bond, struct bond_port *port, struct object slave)
{
	struct maybe link = object_read(slave, "link");

	port->link_up = link.value == BOND_LINK_FAIL ? known(1) : equals(link, BOND_LINK_UP);
	port->link_failures = object_read(slave, "link_failure_count");
	port->active = equals(object_read(slave, "backup"), 0);
	if (bond->is_lacp)
		read_lacp_port(bond, port, object_get(slave, "ad_info.port"));
	if (known_zero(port->link_up))
		port->active = known(0);
}

static void read_bonding(struct bond *bond, struct object bonding)
{
	static const char *const modes[] = { "balance-rr", "active-backup", "balance-xor",
					     "broadcast",  "802.3ad",	    "balance-tlb",
					     "balance-alb" };
	struct maybe mode = object_read(bonding, "params.mode");

	bond->mode = mode.known && mode.value < COUNT_OF(modes) ? modes[mode.value] : NULL;
	bond->is_lacp = mode.value == BOND_MODE_8023AD;
	bond->min_links = object_read(bonding, "params.min_links");
}

/* teamd decides in user space; the kernel knows the outcome. */
static void read_team_port(struct bond *bond, struct bond_port *port, struct object team_port)
{
	struct maybe index = object_read(team_port, "tx_index index");

	port->link_up = object_read(team_port, "linkup");
	if (index.known)
		port->active = known((int32_t)index.value >= 0 && port->link_up.value);
	if (same_text(bond->mode, "activebackup"))
		port->active.value &= port->device == bond->active_port;
}

/* The slave or team_port that carries all traffic, or 0. */
static uint64_t active_port_of(const struct bond *bond, struct object master)
{
	if (bond->is_team)
		return same_text(bond->mode, "activebackup")
			       ? object_read(master, "mode_priv[0]").value
			       : 0;
	/* The other modes set it too, and send by any port that has carrier. */
	return text_in_list(bond->mode, "active-backup balance-tlb balance-alb")
		       ? object_read(master, "curr_active_slave").value
		       : 0;
}

static bool read_ports(struct bond *bond, struct object master, struct object state)
{
	uint64_t active = active_port_of(bond, master);

	vec_each(port, &bond->ports) {
		state.address = field_pointer(master.target, port->device->address, DEV_PORT_DATA);
		/* It is being added or released. */
		if (!state.address)
			continue;
		if (object_read(state, "dev").value != port->device->address)
			return false;
		if (state.address == active)
			bond->active_port = port->device;
		if (bond->is_team)
			read_team_port(bond, port, state);
		else
			read_bond_port(bond, port, state);
	}
	return true;
}

struct bond *bond_read(struct target *target, const struct net_device *device)
{
	struct bond *bond = scope_new(target->scope, struct bond);
	bool is_team = same_text(device->driver, "team");
	const char *module = is_team ? "team" : "bonding";
	const char *function = is_team ? "team_xmit" : "bond_start_xmit";
	struct object master =
		module_object(target, module, function, module, device_private(target, device));
	struct object port =
		module_object(target, module, function, is_team ? "team_port" : "slave", 0);
	/* Newer teams do not point back to their device. */
	struct object back = object_get(master, "dev");

	table_begin(&bond->table);
	bond->is_team = is_team;
	vec_each(lower, &device->lowers)
		vec_push(target->scope, &bond->ports)->device = *lower;
	if (!master.type || !port.type) {
		table_lacks_types(target, &bond->table, module);
		return bond;
	}

	bool whole = !back.type || object_number(back).value == device->address;

	if (whole && is_team)
		bond->mode = object_text(object_get(master, "mode.kind"));
	else if (whole)
		read_bonding(bond, master);
	if (!whole || !read_ports(bond, master, port))
		table_is_damaged(
			target, &bond->table,
			scope_printf(target->scope, "%s's struct %s", device->name, module),
			master.address);
	return bond;
}
