// SPDX-License-Identifier: GPL-2.0-or-later
/* What a diagnosis says: a verdict, and each cause with its evidence and whom it hurts. */
#pragma once

#include "diagnose/connections.h"
#include "diagnose/episode.h"

/* Causes come first: a finding can only explain those of a later layer. */
enum check_layer {
	LAYER_CPU,
	LAYER_BUS,
	LAYER_RESET,
	LAYER_RTNL,
	LAYER_NAPI,
	LAYER_IRQ_STORM,
	LAYER_IRQ,
	LAYER_TX_RING,
	LAYER_QDISC,
	LAYER_LINK_FLAPPING,
	LAYER_LINK,
	LAYER_RX_RING,
	LAYER_LIMIT,
	LAYER_SOCKET,
	LAYER_FILTER, /* what stops ARP too: tc, XDP, a bridge's port */
	LAYER_NEIGHBOUR,
	LAYER_IP,
	LAYER_PEER,
	LAYER_STORAGE,
	LAYER_SERVER, /* of no check: servers.c moves findings here */
	LAYER_DROPS,
	LAYER_NONE
};

/* What an answer is about. The members that do not apply are NULL, 0 or NO_INDEX. */
struct location {
	const struct net_device *device;
	const struct channel *channel;
	const struct host_napi *napi;
	const struct host_irq *irq;
	const struct ring *ring;
	int32_t queue, cpu;
	uint64_t net;
	/* Of anything else: "NFQUEUE 3". */
	const char *name;
};

/* From the narrowest to the widest. */
enum reach {
	REACH_NOBODY,
	REACH_UNKNOWN,
	REACH_PEER,
	REACH_PROGRAM,
	REACH_GUEST,
	REACH_NETNS,
	REACH_SERVICE,
	REACH_DEVICE,
	REACH_HOST
};

struct impact {
	enum reach reach;
	/* "only one program, 168:wget"; for the first two reaches, why. */
	const char *who;
	/* TCP connections that wait, and those that were answered while it lasted. */
	struct maybe waiting, answered;
};

enum confidence {
	CONFIDENCE_MEDIUM,
	CONFIDENCE_HIGH
};

struct alternative {
	const char *id; /* a class, or a cause that no dump can show */
	const char *text;
};

struct finding {
	size_t serial;
	const char *id, *summary;
	enum check_layer layer;
	struct location at;
	const struct task *task;
	/* Devices that it stops as well; and the one of this machine from which it lacks answers.
	 */
	VEC(const struct net_device *) also_on;
	const struct net_device *far_end;
	/* The device by which its flow leaves the machine, past any tunnel; or NULL. */
	const struct net_device *leaves_by;
	/* Findings of one class with the same key are one; those with different keys never are. */
	const char *key;
	/* The first layer in which it can have effects. */
	enum check_layer explains_from;

	/* What it would stop. Whether that hurts anyone is for impact.c to say. */
	enum {
		STOPS_DEVICE,  /* which has work, so it is in use */
		STOPS_LINK,    /* which may be a spare */
		STOPS_NETNS,   /* `at.net`, or all of them */
		STOPS_SERVICE, /* `service` */
		STOPS_PROGRAM,
		STOPS_PEERS
	} stops;
	const char *service;
	/* Of a finding in LAYER_STORAGE. */
	struct ip_address server;
	/* Of STOPS_PEERS: one who is known to be shut out, though none of its connections waits. */
	struct ip_address peer;
	/* The address for which ARP or neighbour discovery gets no answer, if it is about one. */
	struct ip_address unanswered;
	/* Of blocked-here: the hop that stops the traffic, or NULL if it is not known. */
	const char *hop;
	/* And the first flow that was found to stop there. */
	const struct flow_query *query;
	/* The connections that share its way, if it is not that of the whole device. */
	const struct connection_group *way;
	VEC(const struct connection *) waiting;
	/* Those whose queues it is about. */
	VEC(const struct inet_socket *) sockets;
	/* Of STOPS_PROGRAM: it is a server. */
	bool has_clients;
	struct impact impact;
	/* A selector names whom it hurts; and it is a suspicion, which `summary` words. */
	bool is_picked, is_doubt;

	struct episode episode;
	struct facts facts;
	enum confidence confidence;
	const char *confidence_reason;
	struct lines ruled_out, checks;
	VEC(struct alternative) alternatives;
	const char *next_step;
	VEC(const struct finding *) consequences;
};

struct findings {
	struct finding **items;
	size_t count, capacity;
};

struct answer {
	enum answer_state {
		ANSWER_NOT_CHECKED,
		ANSWER_OK,
		ANSWER_SUSPECT,
		ANSWER_FAULT
	} state;
	const char *why;
	struct finding *finding;
};

/* The devices about which one check could not tell, for one reason. */
struct unchecked {
	const char *id, *why;
	/* What the headline calls it, if the class would not do. */
	const char *topic;
	struct lines devices;
};

struct explained_answer {
	struct location at;
	const char *id;
	struct answer answer;
};

/* Ordered by what a script must hear of first. */
enum verdict {
	VERDICT_CLEAR,
	VERDICT_PARTIAL,
	VERDICT_UNKNOWN,
	VERDICT_FAULT
};

struct examined {
	size_t devices, queues, rx_rings, napis, irqs, cpus, limits;
};

struct diagnosis {
	const struct host *host;
	enum verdict verdict;
	/* The causes, the widest reach first; and those that ended long ago, newest first. */
	struct findings findings, history;
	/* The suspicions that are among the doubts. */
	struct findings suspects;
	struct flows *flows;
	/* What stands in the way of `clear`, and what was seen and hurts nobody. */
	struct lines doubts, notes;
	VEC(struct unchecked) unchecked;
	struct examined examined;
	/* Only if they were asked for. */
	VEC(struct explained_answer) answers;
};

const char *confidence_name(enum confidence confidence);
const char *reach_name(enum reach reach);
const char *verdict_name(enum verdict verdict);

/* "eth0 (e1000) txq 0", "CPU 3" or "the machine". */
const char *finding_subject(struct scope *scope, const struct finding *finding);
/* "eth0 (e1000) txq 0: transmit not completing for 7.2 s" */
const char *finding_headline(struct scope *scope, const struct finding *finding);
/* "This affects only one program, 168:wget." */
const char *finding_sentence(struct scope *scope, const struct finding *finding);
