// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/unfinished.h"

#include "diagnose/threshold.h"
#include "netdev/tunnel.h"

THRESHOLD(unfinished_descriptors, 17, COUNT,
	  "a device that ran on after the CPUs stopped has hung if it has reported none of this "
	  "many descriptors; it may save up its report of fewer");

/* It ends a loop in a damaged list of uppers. */
#define MAX_STACKED 64

static bool device_ran_on(const struct dump *dump, const struct net_device *device)
{
	unsigned traits = device->hardware.traits;

	/* A panic may cut a guest off from its backend, as it does on Hyper-V. */
	return dump->kind != DUMP_LIVE && dump->kind != DUMP_UNKNOWN && device->bus_address &&
	       !surely(dump->shutting_down) && possibly(dump_allows_late_dma(dump, device)) &&
	       (!(traits & HAS_BACKEND) || (traits & BACKEND_RUNS_ON)) &&
	       !(traits & (LAZY_TX_CLEAN | SOFTWARE_RINGS));
}

bool ring_was_left_unfinished(const struct host *host, const struct net_device *device,
			      const struct ring *ring)
{
	return ring && known_zero(ring->done) &&
	       ring->outstanding.value >= threshold(host, unfinished_descriptors) &&
	       ring->outstanding.value > ring->unreported && device_should_work(device) &&
	       !device->hardware.resetting && device_ran_on(&host->state->dump, device);
}

static bool is_sole_wired_lower(const struct host *host, const struct net_device *upper,
				const struct net_device *device)
{
	vec_each(lower, &upper->lowers)
		if (*lower != device && host_device(host, *lower)->is_on_wire)
			return false;
	return true;
}

static bool is_only_nic(const struct host *host, const struct net_device *device)
{
	vec_each(other, &host->state->devices->all)
		if (other != device && other->net == device->net && other->bus_address &&
		    device_should_work(other))
			return false;
	return true;
}

bool last_send_was_answered(const struct host *host, const struct host_device *device)
{
	struct age idle_for = device_idle_for(device);
	uint64_t latest = idle_for.min + long_wait(&host->thresholds);

	/* Neither tells by which queue the packet went. */
	if (device->channels.count != 1 || !is_dated(idle_for))
		return false;

	struct device_list senders = { 0 };
	bool was_answered = false;

	/* What is stacked on it alone sends by it. */
	*vec_push(host->scope, &senders) = device->state;
	for (size_t i = 0; i < senders.count && i < MAX_STACKED; i++)
		vec_each(upper, &senders.items[i]->uppers)
			if (is_sole_wired_lower(host, *upper, senders.items[i])) {
				*vec_push(host->scope, &senders) = *upper;
				vec_each(port, &(*upper)->internal_ports)
					*vec_push(host->scope, &senders) = *port;
			}
	/* And so do the tunnels of a namespace that has no other NIC. */
	if (is_only_nic(host, device->state))
		vec_each(other, &host->state->devices->all)
			if (other->net == device->state->net && is_tunnel(other))
				*vec_push(host->scope, &senders) = other;
	vec_each(socket, &host->state->inet.all)
		was_answered |= socket->tcp && socket->state == SOCKET_ESTABLISHED &&
				!socket->tcp->unacked && socket->tcp->last_sent <= latest &&
				(socket->device == device->state || socket->has_gateway) &&
				device_list_has(&senders, socket->device);
	vec_each(neighbour, &host->state->neighbours.all)
		was_answered |=
			(neighbour->state & NUD_REACHABLE) && neighbour->confirmed_age <= latest &&
			(neighbour->device == device->state || neighbour->is_default_gateway) &&
			device_list_has(&senders, neighbour->device);
	return was_answered;
}

static bool holds_packets_above_driver(const struct host *host, const struct net_device *device)
{
	vec_each(queue, &device->queues)
		if (!known_zero(queue->qdisc.packets))
			return true;
	vec_each(neighbour, &host->state->neighbours.all)
		if (neighbour->device == device && neighbour->queued_packets)
			return true;
	return false;
}

const struct inet_socket *socket_waiting_for_driver(const struct host *host,
						    const struct host_device *device)
{
	bool is_idle = surely(is_stall(host, device_idle_for(device)));

	if (holds_packets_above_driver(host, device->state))
		return NULL;
	vec_each(socket, &host->state->inet.all) {
		const struct tcp_details *tcp = socket->tcp;

		if (socket->device != device->state)
			continue;
		if (!socket->is_tcp && socket->send_q && is_idle)
			return socket;
		/* A driver may free a packet late, but the peer has then acknowledged it. */
		if (tcp && tcp->in_host_queues && tcp->unacked &&
		    surely(is_stall(host, tick_age(&host->state->dump, tcp->last_sent, NULL))))
			return socket;
	}
	return NULL;
}
