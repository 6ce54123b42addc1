// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/tracking.h"

#include <netinet/in.h>

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nf_conntrack_tcp.h>

#include "path/lookup.h"

static const char *format_end(struct walk *walk, const struct ip_address *address, uint16_t port)
{
	return words(walk, "%s", format_endpoint(address, port).text);
}

static void attach(struct walk *walk, struct tracked *tracked)
{
	walk->tracked = tracked;
	walk->ct =
		same_tuple(&tracked->entry.original, &walk->packet.tuple) ? CT_ORIGINAL : CT_REPLY;
	if (walk->ct == CT_REPLY)
		tracked->entry.status |= IPS_SEEN_REPLY | IPS_CONFIRMED;
}

static void add_entry(struct walk *walk, struct conntrack_entry entry)
{
	struct tracked *tracked = *vec_push(walk->scope, &walk->entries) =
		scope_new(walk->scope, struct tracked);

	*tracked =
		(struct tracked){ entry, UINT32_MAX, entry.address, entry.address, entry.address };
	attach(walk, tracked);
}

static bool is_table_full(const struct walk *walk)
{
	vec_each(limit, &walk->snapshot->limits.all)
		if (limit->kind == LIMIT_CONNTRACK && limit->net == walk->net &&
		    limit->most.value && limit->used.value >= limit->most.value)
			return true;
	return false;
}

static void take_from_dump(struct walk *walk, const struct conntrack_entry *entry)
{
	if (entry->zone) {
		hop_may_divert(walk, "conntrack", NULL,
			       "its entry is in zone %u, and zones are not modelled", entry->zone);
		return;
	}
	hop_passes(walk, "conntrack", NULL, "it has an entry%s",
		   entry->status & IPS_SEEN_REPLY ? "" : ", which has seen no reply");
	add_entry(walk, *entry);
	if (entry->tcp_state == TCP_CONNTRACK_SYN_SENT)
		walk->packet.tcp = walk->ct == CT_ORIGINAL ? TCP_SYN : TCP_SYN_ACK;
}

/* False if the table may hold an entry that was not read. */
static bool search_dump(struct walk *walk)
{
	size_t wanted = walk->query->is_waiting ? SIZE_MAX : walk->paths->conntrack_entries;
	const struct conntrack *conntrack = conntrack_read(walk->snapshot, wanted);
	const struct conntrack_entry *entry =
		conntrack_find(conntrack, walk->net, &walk->packet.tuple);

	if (entry) {
		take_from_dump(walk, entry);
	} else if (!conntrack->is_whole) {
		walk->ct = CT_UNKNOWN;
		hop_may_drop(walk, "conntrack", NULL, "%s",
			     conntrack->table.problem	? conntrack->table.problem
			     : conntrack->table.damaged ? "its table is damaged"
							: "its table is too large to search for "
							  "each flow; `why` searches it all");
	}
	return !entry && conntrack->is_whole;
}

void tracking_look_up(struct walk *walk)
{
	const struct packet *packet = &walk->packet;
	bool has_ports = packet->tuple.sport && packet->tuple.dport;

	if (walk->ct != CT_INVALID)
		return;
	vec_each(entry, &walk->entries) {
		struct tracked *tracked = *entry;

		if (tracked->entry.net == walk->net &&
		    (same_tuple(&tracked->entry.original, &packet->tuple) ||
		     same_tuple(&tracked->entry.reply, &packet->tuple))) {
			attach(walk, tracked);
			return;
		}
	}
	/* The flow that is asked about may be new, and the tunnel that carries it never is. */
	if ((!walk->query->is_new || walk->is_scouting || walk->tunnels.count) && has_ports &&
	    !search_dump(walk))
		return;
	if (packet->tuple.protocol == IPPROTO_TCP && packet->tcp != TCP_SYN &&
	    (packet->tcp == TCP_SYN_ACK ||
	     known_zero(conntrack_picks_up(walk->snapshot, walk->net)))) {
		hop_passes(walk, "conntrack", NULL,
			   "it has no entry, and is no SYN, so its state is invalid");
		return;
	}
	if (is_table_full(walk))
		hop_may_drop(walk, "conntrack", NULL,
			     "it needs a new entry, and the table is at nf_conntrack_max");
	else
		hop_passes(walk, "conntrack", NULL, "it gets a new entry");
	add_entry(walk, (struct conntrack_entry){ .net = walk->net,
						  .original = packet->tuple,
						  .reply = tuple_reversed(packet->tuple) });
}

static struct ip_address address_of(struct walk *walk, const struct translation *translation,
				    const struct net_device *in, const struct net_device *out)
{
	uint8_t version = walk->packet.version;

	if (translation->kind == NAT_MASQUERADE && out)
		return choose_source(walk, out,
				     version == 4 ? &walk->target.ip : &walk->packet.tuple.dst,
				     version);
	if (translation->kind == NAT_REDIRECT && in)
		return choose_source(walk, in, &(struct ip_address){ .version = version }, version);
	if (translation->kind == NAT_REDIRECT)
		return version == 4 ? (struct ip_address){ 4, { 127, 0, 0, 1 } }
				    : (struct ip_address){ 6, { [15] = 1 } };
	return translation->address;
}

void tracking_bind(struct walk *walk, const struct translation *translation,
		   const struct net_device *in, const struct net_device *out)
{
	struct tracked *tracked = walk->tracked;
	struct tuple *reply = &tracked->entry.reply;
	bool is_source = translation->kind == NAT_SOURCE || translation->kind == NAT_MASQUERADE;
	struct ip_address address = address_of(walk, translation, in, out);
	uint16_t *port = is_source ? &reply->dport : &reply->sport;

	if (translation->is_unknown || (!address.version && translation->kind >= NAT_MASQUERADE)) {
		hop_may_divert(walk, "conntrack", NULL,
			       "the address that NAT gives it is not known");
		return;
	}
	if (address.version)
		*(is_source ? &reply->dst : &reply->src) = address;
	*port = translation->picks_port ? 0 : translation->port ? translation->port : *port;
	tracked->entry.status |= is_source ? IPS_SRC_NAT : IPS_DST_NAT;
	*(is_source ? &tracked->has_source_nat : &tracked->has_destination_nat) = true;
}

void tracking_translate(struct walk *walk, bool is_source)
{
	const struct conntrack_entry *entry = &walk->tracked->entry;
	struct tuple wanted = tuple_reversed(walk->ct == CT_ORIGINAL ? entry->reply
								     : entry->original),
		     *tuple = &walk->packet.tuple, before = *tuple;

	if (is_source) {
		tuple->src = wanted.src;
		tuple->sport = wanted.sport;
	} else {
		tuple->dst = wanted.dst;
		tuple->dport = wanted.dport;
	}
	if (!same_tuple(tuple, &before))
		hop_passes(walk, "conntrack", NULL, "NAT changes its %s to %s",
			   is_source ? "source" : "destination",
			   is_source ? format_end(walk, &tuple->src, tuple->sport)
				     : format_end(walk, &tuple->dst, tuple->dport));
}

void tracking_check_entry(struct walk *walk, const struct outcome *now)
{
	const struct conntrack_entry *entry = &walk->tracked->entry;
	const char *instead = "no rule would translate it now";

	/* A TCP connection belongs to its server, wherever new ones go. */
	if ((entry->original.protocol == IPPROTO_TCP && (entry->status & IPS_SEEN_REPLY)) ||
	    (now->may_not_translate && !(entry->status & IPS_DST_NAT)))
		return;
	vec_each(translation, &now->translations) {
		if (translation->is_unknown || translation->kind != NAT_DESTINATION ||
		    !translation->address.version ||
		    same_address(&translation->address, &entry->reply.src))
			return;
		instead = words(walk, "the rules would now send it to %s",
				format_address(&translation->address).text);
	}
	hop_may_drop(walk, "conntrack", NULL,
		     "its entry sends %s to %s, and each packet keeps the entry alive; %s",
		     format_end(walk, &entry->original.dst, entry->original.dport),
		     format_end(walk, &entry->reply.src, entry->reply.sport), instead);
	walk->stale_entry = walk->path->hops.count;
}

static bool has_listener(const struct walk *walk, const struct tuple *reply)
{
	const struct net_device *owner = NULL;

	vec_each(device, &walk->snapshot->devices->all)
		owner = address_on(device, &reply->src) ? device : owner;
	vec_each(socket, &walk->snapshot->inet.all)
		if (owner && socket->net == owner->net && !socket->dport &&
		    socket->sport == reply->sport &&
		    socket->is_tcp == (reply->protocol == IPPROTO_TCP))
			return true;
	return false;
}

/* Whether the entry is of a flow that was answered, and that NAT changed as this one is not. */
static bool was_translated(const struct walk *walk, const struct conntrack_entry *entry,
			   bool is_source)
{
	const struct tuple *tuple = &walk->packet.tuple, *old = &entry->original;

	return entry->net == walk->net && (entry->status & IPS_SEEN_REPLY) &&
	       (entry->status & (is_source ? IPS_SRC_NAT : IPS_DST_NAT)) &&
	       old->protocol == tuple->protocol && old->dport == tuple->dport &&
	       same_address(&old->dst, &tuple->dst) &&
	       (!is_source || same_address(&old->src, &tuple->src));
}

bool tracking_misses_nat(struct walk *walk, bool is_source)
{
	const struct conntrack *conntrack =
		conntrack_read(walk->snapshot, walk->paths->conntrack_entries);

	vec_each(each, &conntrack->all) {
		const struct conntrack_entry *entry = *each;

		if (!was_translated(walk, entry, is_source))
			continue;
		/* A rule goes with the address or the server that it was for. */
		if (is_source ? !address_on(walk->out, &entry->reply.dst)
			      : !has_listener(walk, &entry->reply))
			return false;
		hop_stops(walk, "netfilter", NULL,
			  "no NAT applies to it, though NAT has changed the %s of its like to %s",
			  is_source ? "source" : "destination",
			  is_source ? format_address(&entry->reply.dst).text
				    : format_end(walk, &entry->reply.src, entry->reply.sport));
		return true;
	}
	return false;
}
