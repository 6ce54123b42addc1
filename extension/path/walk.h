// SPDX-License-Identifier: GPL-2.0-or-later
/* One packet on its way. Each hop is a file in hops/, which registers its steps with STEP(). */
#pragma once

#include "netdev/socket_options.h"
#include "path/path.h"

/* In the kernel's order. The walk goes on to the next, unless a step sends it elsewhere. */
enum path_stage {
	AT_TASK,
	AT_SOCKET,
	AT_ADDRESS,
	AT_OUTPUT_ROUTE,
	AT_OUTPUT,
	AT_POSTROUTING,
	AT_XFRM_OUTPUT,
	AT_NEIGHBOUR,
	AT_LINK,
	AT_NETFILTER_EGRESS,
	AT_TC_EGRESS,
	AT_QDISC,
	/* The step of the device's kind takes it. */
	AT_XMIT,
	AT_OTHER_XMIT,

	AT_RX_RING,
	AT_XDP,
	AT_TC_INGRESS,
	AT_NETFILTER_INGRESS,
	AT_VLAN_RECEIVE,
	/* The step of its master's kind takes it, if it has one. */
	AT_RX_HANDLER,
	AT_IP_RECEIVE,
	AT_PREROUTING,
	AT_INPUT_ROUTE,
	AT_FORWARDING,
	AT_RP_FILTER,
	AT_XFRM_FORWARD,
	AT_FORWARD,
	AT_INPUT,
	AT_DECAPSULATION,
	AT_XFRM_INPUT,
	AT_DELIVERY,
	AT_THE_END
};

/* A number of which only some bits may be known. */
struct known_bits {
	uint32_t value, known;
};

#define ALL_KNOWN(value) ((struct known_bits){ (uint32_t)(value), UINT32_MAX })

static inline struct known_bits bits_of(struct maybe number)
{
	return number.known ? ALL_KNOWN(number.value) : (struct known_bits){ 0 };
}

struct packet {
	struct tuple tuple;
	uint8_t version, tos;
	/* Those of the first packet, of its answer, or of any later one. */
	enum {
		TCP_LATER,
		TCP_SYN,
		TCP_SYN_ACK
	} tcp;
	struct known_bits mark;
	/* Of the program that sent it, while it is in that program's namespace. */
	struct maybe uid;
	bool is_local, is_encrypted, was_decrypted;
};

/* Whom a frame is for. */
struct link_target {
	struct ip_address ip;
	const char *mac; /* NULL if it is not known */
	struct maybe vlan;
	bool is_gateway;
};

/* The packet's entry in conntrack: a copy of the dump's, or one that this walk has made. */
struct tracked {
	struct conntrack_entry entry;
	uint32_t known_mark_bits;
	bool is_from_dump, has_source_nat, has_destination_nat;
};

/* How the answer to a packet comes in. */
struct arrival {
	struct packet packet;
	const struct net_device *device;
	struct link_target target;
};

struct encapsulation {
	/* "tunnel" or "xfrm". */
	const char *hop;
	uint64_t net;
	/* The far end answers to this port, from any of its own. 0 if it just swaps the two. */
	uint16_t listens_on;
	/* With no device for IPsec. */
	struct arrival inner;
};

#define MAX_CHOICES 4

struct walk {
	struct paths *paths;
	struct snapshot *snapshot;
	struct scope *scope;
	const struct flow_query *query;
	struct socket_options options;
	struct path *path;
	const char *way;
	enum path_stage stage, next;
	/* It only finds where the far end is, so nothing filters it and no hop is kept. */
	bool is_scouting;
	/* But for the last that did not let it pass. */
	struct hop scouted;

	struct packet packet;
	uint64_t net;
	/* As IP sees them, and the one that has the frame now. */
	const struct net_device *in, *out, *device;
	struct link_target target;
	/* The internal port of Open vSwitch by which it went, and by which its answer must come. */
	const struct net_device *internal_port;
	int32_t bound_to;
	bool needs_source, is_for_this_host;

	enum {
		CT_INVALID,
		CT_UNTRACKED,
		CT_UNKNOWN,
		CT_ORIGINAL,
		CT_REPLY
	} ct;
	struct tracked *tracked;
	VEC(struct tracked *) entries;
	VEC(struct encapsulation) tunnels;

	/* Where this way ended, if no hop ended it. */
	enum {
		ENDED_NOWHERE,
		LEFT_THE_MACHINE,
		WAS_DELIVERED,
		REACHED_NEIGHBOUR
	} end;
	/* Of the socket that it was delivered to, which sends the answer. */
	struct socket_options receiver;
	/*
	 * A neighbour that does not answer may be the effect of a later hop, so the walk goes on as
	 * its ARP does. A stale conntrack entry is the cause of a later stop. Both count hops
	 * from 1.
	 */
	size_t failed_neighbour, failed_at_depth, stale_entry;

	/* Where the kernel picks by a hash, the walk is run once for each pick. */
	struct choice_made {
		size_t taken, count, hop;
	} choices[MAX_CHOICES];
	size_t choices_made;
};

struct step {
	enum path_stage stage;
	void (*take)(struct walk *walk);
	/* It can drop a packet, and not steer one. */
	bool only_filters;
};

#define STEP(stage, function, only_filters)                                                        \
	static const struct step step_##function = { stage, function, only_filters };              \
	static const struct step *const listed_##function                                          \
		__attribute__((used, section("step_table"))) = &step_##function
#define FILTERS true
#define STEERS false

/* The linker gathers what STEP() lists. */
extern const struct step *const __start_step_table[] __attribute__((visibility("hidden")));
extern const struct step *const __stop_step_table[] __attribute__((visibility("hidden")));

/* `device` may be NULL. */
void hop_passes(struct walk *walk, const char *name, const struct net_device *device,
		const char *format, ...) PRINTF_LIKE(4);
void hop_stops(struct walk *walk, const char *name, const struct net_device *device,
	       const char *format, ...) PRINTF_LIKE(4);
/* It may drop the packet; if it does not, the way goes on as it would have. */
void hop_may_drop(struct walk *walk, const char *name, const struct net_device *device,
		  const char *format, ...) PRINTF_LIKE(4);
/* It may change the packet or send it elsewhere, so the walk ends. */
void hop_may_divert(struct walk *walk, const char *name, const struct net_device *device,
		    const char *format, ...) PRINTF_LIKE(4);

#define words(walk, ...) scope_printf((walk)->scope, __VA_ARGS__)

static inline bool has_ended(const struct walk *walk)
{
	return walk->next == AT_THE_END;
}

/* While it follows the request for a neighbour that does not answer, and not the flow's packet. */
static inline bool follows_arp(const struct walk *walk)
{
	return walk->failed_neighbour && walk->tunnels.count == walk->failed_at_depth;
}

void walk_transmit(struct walk *walk, const struct net_device *device);
/* Crossing into another namespace takes the packet's mark and its conntrack entry from it. */
void walk_receive(struct walk *walk, const struct net_device *device);
/* Goes on with the outer packet. `device` is the tunnel's, or NULL. */
void walk_encapsulate(struct walk *walk, struct encapsulation tunnel,
		      const struct net_device *device, struct tuple outer);
/* How the answer to the packet at hand would come in by that device. */
struct arrival walk_answer(const struct walk *walk, const struct net_device *device);
/* One of so many ways. The next hop that is added is the one that chose. */
size_t walk_choose(struct walk *walk, size_t count);

const struct neighbour *walk_neighbour(struct walk *walk, const struct net_device *device,
				       const struct ip_address *address);
const struct link_address *address_on(const struct net_device *device,
				      const struct ip_address *address);
/* The device of that namespace that has the address, or NULL. */
const struct net_device *device_with_address(const struct snapshot *snapshot, uint64_t net,
					     const struct ip_address *address);
const struct net_device *device_with_index(const struct snapshot *snapshot, uint64_t net,
					   int32_t ifindex);
/* The device directly above that is of one of these kinds, or NULL. */
const struct net_device *upper_of_kind(const struct net_device *device, const char *drivers);
