// SPDX-License-Identifier: GPL-2.0-or-later
/* What `ip address`, `ip -d -s link` and /proc/net/bonding say of a device. */
#pragma once

#include <linux/if_addr.h>

#include "netdev/address.h"
#include "netdev/files.h"

struct net_device;

struct link_address {
	struct ip_address ip;
	uint8_t prefix;
	/* IFA_F_DADFAILED and so on, of an IPv6 address. */
	uint32_t flags;
};

/* It has passed duplicate address detection, or need not. */
static inline bool address_is_usable(const struct link_address *address)
{
	return !(address->flags & IFA_F_DADFAILED) &&
	       (!(address->flags & IFA_F_TENTATIVE) || (address->flags & IFA_F_OPTIMISTIC));
}

/* In the order of struct rtnl_link_stats64. */
enum link_counter {
	LINK_RX_PACKETS,
	LINK_TX_PACKETS,
	LINK_RX_BYTES,
	LINK_TX_BYTES,
	LINK_RX_ERRORS,
	LINK_TX_ERRORS,
	LINK_RX_DROPPED,
	LINK_TX_DROPPED,
	LINK_RX_MULTICAST,
	LINK_TX_COLLISIONS,
	LINK_RX_OVER_ERRORS,
	LINK_RX_MISSED_ERRORS,
	LINK_TX_CARRIER_ERRORS,
	LINK_COUNTER_COUNT
};

struct bond_port {
	const struct net_device *device;
	/* As the bond sees it, which may differ from the port's carrier. */
	struct maybe link_up, link_failures;
	/* The bond may send by it: it is no backup, and in 802.3ad it is in the active aggregator.
	 */
	struct maybe active;
	/* 802.3ad only. The partner is a MAC address, all zeros if none has answered. */
	struct maybe aggregator, actor_state, partner_state;
	const char *partner;
};

/* A bond or a team. Its ports are listed even if its types are missing. */
struct bond {
	struct table table;
	bool is_team, is_lacp;
	const char *mode;		      /* "active-backup", "802.3ad", ...; NULL if unknown */
	const struct net_device *active_port; /* in the modes that have one */
	struct maybe min_links;
	/* 802.3ad only: the active aggregator, how many ports it has, and its partner. */
	struct maybe aggregator, aggregator_ports, has_partner;
	const char *partner;
	VEC(struct bond_port) ports;
};

/* One queue of a tun or tap device. */
struct tap_queue {
	uint64_t address; /* of its tun_file */
	struct holders holders;
	/* The holders' vhost workers, of which one reads this queue if it is served by vhost. */
	VEC(struct task) vhost_workers;
};

struct link {
	const char *mac;       /* NULL if it has none, or that is unknown */
	const char *operstate; /* "UP", "LOWERLAYERDOWN", ...; NULL if unknown */
	struct maybe mtu, vlan_id;
	/* Since the device was made. Most drivers take the carrier down once before they start. */
	struct maybe carrier_ups, carrier_downs, carrier_changes;
	/* Those that are on, by ethtool's short names. */
	struct lines offloads;
	VEC(struct link_address) addresses;
	bool offloads_known, addresses_known;
	struct bond *bond; /* NULL unless it is a bond or a team */

	struct table taps;
	VEC(struct tap_queue) tap_queues; /* by queue number */

	struct table counters_table;
	struct maybe counters[LINK_COUNTER_COUNT];
};

/* Fills in each device's `link`, but for its taps and counters. */
void links_read(struct snapshot *snapshot);
/* Of every tun and tap device. Goes through the open files if there is one. */
void taps_read(struct snapshot *snapshot);
/* One device at a time, since most are sums over all CPUs. drivers/ knows where they are. */
void link_read_counters(struct snapshot *snapshot, struct net_device *device);

/* "rx_packets" and so on, as struct rtnl_link_stats64 has them. */
const char *link_counter_name(enum link_counter counter);
