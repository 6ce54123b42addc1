// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/cut_off.h"

#include "util/paste.h"

static bool has_usable_address(const struct net_device *device, uint8_t version)
{
	vec_each(own, &device->link.addresses)
		if ((!version || own->ip.version == version) && address_is_usable(own) &&
		    !address_is_link_local(&own->ip))
			return true;
	return false;
}

static const struct inet_socket *find_user(const struct context *context,
					   const struct net_device *device,
					   const struct ip_address *address)
{
	bool is_the_only_one = !has_usable_address(device, 6) && !address_is_link_local(address);

	vec_each(socket, &context->state->inet.all)
		if (socket->net == device->net && socket->src.version == 6 &&
		    (same_address(&socket->src, address) ||
		     (is_the_only_one && socket->state == SOCKET_LISTEN &&
		      address_is_any(&socket->src))))
			return socket;
	return NULL;
}

/* The last line of the log that has all these words. */
static const struct log_line *find_line(const struct context *context, const char *name,
					const char *words)
{
	for (size_t i = context->state->log.count; i--;) {
		const struct log_line *line = &context->state->log.items[i];

		if (strstr(line->text, words) && text_has_word(line->text, name))
			return line;
	}
	return NULL;
}

static void date_by(struct context *context, struct finding *finding, const struct log_line *line)
{
	if (!line)
		return;
	finding->episode = episode_of_age(context->host, age_of(context->host, line->time));
	finding->episode.maybe_earlier = false;
	cite(context, finding, FROM_LOG, "[%s] %s", format_time(line->time).text, line->text);
}

static struct answer on_duplicate(struct context *context, const struct net_device *device,
				  const struct link_address *own)
{
	const struct inet_socket *user = find_user(context, device, &own->ip);
	struct address_text address = format_address(&own->ip);

	if (!user) {
		note(context, "%s has failed duplicate address detection, and no socket needs it",
		     address.text);
		return ok("no socket needs the address");
	}

	struct finding *finding =
		report(context, "%s unusable, as another host has it", address.text);

	finding->hop = "address";
	finding->unanswered = own->ip;
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	finding->stops = STOPS_SERVICE;
	finding->service = compose(context, "all traffic of %s", address.text);
	*vec_push(context->scope, &finding->sockets) = user;
	cite(context, finding, FROM_STATE, "it is dadfailed, and port %u needs it", user->sport);
	date_by(context, finding, find_line(context, device->name, "duplicate address"));
	suggest(context, finding, "netdev_times state dev=%s",
		paste_device(context->scope, device->name));
	finding->next_step = "find the other host that has the address, or a loop that returns "
			     "this host's own probes";
	return fault(finding, CONFIDENCE_HIGH, "the kernel has marked the address");
}

void judge_duplicate_addresses(struct context *context)
{
	vec_each(device, &context->state->devices->all)
		vec_each(own, &device->link.addresses)
			if ((own->flags & IFA_F_DADFAILED) && device->up.value)
				JUDGE(context, at_object(device, device->net, "duplicate address"),
				      on_duplicate(context, device, own));
}

/* A filter of tc may join a tap to another device, and a route may lead to one with no address. */
static bool is_loose_tap(const struct context *context, const struct net_device *device)
{
	if (!device->link.tap_queues.count || !device->link.tap_queues.items->holders.count ||
	    !device->link.mac || !device->up.value || device->uppers.count ||
	    device->has_rx_handler || has_usable_address(device, 0))
		return false;
	vec_each(hook, &context->state->hooks.all)
		if (hook->device == device)
			return false;
	vec_each(entry, &context->state->neighbours.all)
		if (entry->device == device && !(entry->state & NUD_NOARP))
			return false;
	return true;
}

void judge_taps_without_bridge(struct context *context)
{
	struct finding *finding = NULL;
	struct lines names = { 0 };

	vec_each(device, &context->state->devices->all) {
		const struct log_line *left =
			is_loose_tap(context, device)
				? find_line(context, device->name, "entered disabled state")
				: NULL;

		if (!left)
			continue;
		*vec_push(context->scope, &names) = device->name;
		if (finding) {
			*vec_push(context->scope, &finding->also_on) = device;
			continue;
		}
		context->at = at_object(device, device->net, "tap in no bridge");
		finding = report(context, "tap in no bridge");
		date_by(context, finding, left);
	}
	if (!finding)
		return;
	finding->hop = "bridge";
	finding->layer = LAYER_FILTER;
	finding->explains_from = LAYER_NEIGHBOUR;
	if (names.count > 1) {
		finding->summary = compose(context, "%zu taps in no bridge", names.count);
		finding->stops = STOPS_SERVICE;
		finding->service = compose(context, "the guests behind %s",
					   lines_join(context->scope, &names, 4));
	}
	cite(context, finding, FROM_STATE, "%s: up and held open, with no master and no address",
	     lines_join(context->scope, &names, 8));
	suggest(context, finding, "netdev_times timeline");
	finding->next_step = "put the taps back into their bridge; a bridge that is deleted and "
			     "made again does not get its ports back";
	record(context, fault(finding, CONFIDENCE_HIGH,
			      "the log has it leaving a bridge, and it is in none now"));
}
