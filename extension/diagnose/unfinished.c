// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/unfinished.h"

#include "diagnose/threshold.h"

THRESHOLD(unfinished_descriptors, 17, COUNT,
	  "a device that ran on after the CPUs stopped has hung if it has reported none of this "
	  "many descriptors; it may save up its report of fewer");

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

bool last_send_was_answered(const struct host *host, const struct host_device *device)
{
	struct age idle_for = device_idle_for(device);
	uint64_t latest = idle_for.min + long_wait(&host->thresholds);

	/* Neither tells by which queue the packet went. */
	if (device->channels.count != 1 || !is_dated(idle_for))
		return false;
	vec_each(socket, &host->state->inet.all)
		if (socket->device == device->state && socket->tcp &&
		    socket->state == SOCKET_ESTABLISHED && !socket->tcp->unacked &&
		    socket->tcp->last_sent <= latest)
			return true;
	vec_each(neighbour, &host->state->neighbours.all)
		if (neighbour->device == device->state && (neighbour->state & NUD_REACHABLE) &&
		    neighbour->confirmed_age <= latest)
			return true;
	return false;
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
