// SPDX-License-Identifier: GPL-2.0-or-later
/* The server of a mount or a disk does not answer. */
#include <limits.h>

#include "diagnose/check.h"
#include "diagnose/sessions.h"

THRESHOLD(reply_is_late, 10, SECONDS,
	  "a working storage server takes a connection and gives some reply within this time");
THRESHOLD(server_is_silent, 30, SECONDS,
	  "a server whose host still acknowledges may be slow, but the block layer too gives up on "
	  "a request after this long");
THRESHOLD(request_is_stuck, 60, SECONDS,
	  "a server that answers other requests has lost or stuck on one that is this old");

#define MAX_NAMED 8
#define MAX_SESSIONS_CITED 4
#define MAX_LINES_SEARCHED 1000

/* What is to be said of one session. */
struct opinion {
	const struct session *session;
	enum answer_state state;
	const char *why;
	struct age silent_for;
};

struct opinions {
	struct opinion *items;
	size_t count, capacity;
};

static struct age age_of_stamp(const struct context *context, uint64_t age)
{
	return tick_age(&context->state->dump, age, "the age of its requests is unreadable");
}

static bool is_at_least(const struct context *context, struct age age, struct threshold limit)
{
	return surely(exceeds(context->host, age, limit));
}

static void hold(struct opinion *opinion, enum answer_state state, const char *why)
{
	opinion->state = state;
	opinion->why = why;
}

static bool has_waiter(const struct context *context, const struct storage_session *session,
		       struct threshold asleep_for)
{
	vec_each(task, &session->waiters)
		if (is_at_least(context, sched_age(&context->state->dump, (*task)->idle_for, NULL),
				asleep_for))
			return true;
	return false;
}

static void judge_connected(const struct context *context, struct opinion *opinion,
			    struct age oldest)
{
	const struct session *session = opinion->session;
	struct age silence = shorter_of(oldest, age_of_stamp(context, session->progress_ago));
	/* NVMe reconnects at each timeout and sends the requests anew, so none grows old. */
	bool outlasts_resets = session->state->kind == STORAGE_NVME &&
			       surely(is_stall(context->host, silence)) &&
			       has_waiter(context, session->state, server_is_silent);
	/* Over UDP, RDMA or an offload, it is not known whether other requests get replies. */
	struct threshold limit = session->connections.count ? server_is_silent : request_is_stuck;

	if (!is_dated(oldest))
		return;
	opinion->silent_for = silence;
	if (is_at_least(context, silence, limit) && !session->is_by_port)
		hold(opinion, ANSWER_FAULT, "it is connected, and gets no reply");
	else if (is_at_least(context, silence, reply_is_late) || outlasts_resets)
		hold(opinion, ANSWER_SUSPECT, "it gets no reply, but the server may just be slow");
	else if (is_at_least(context, oldest, request_is_stuck))
		hold(opinion, ANSWER_SUSPECT, "only some of its requests get a reply");
}

static struct opinion judge_session(const struct context *context, const struct session *session)
{
	const struct connection *waiting = session->waiting;
	struct age oldest = age_of_stamp(context, session->state->oldest_request);
	struct opinion opinion = { session, ANSWER_OK, NULL, oldest };

	switch (session->state->state) {
	case SESSION_CONNECTED:
		judge_connected(context, &opinion, oldest);
		break;
	case SESSION_UNCONNECTED:
		if (is_at_least(context, oldest, reply_is_late))
			hold(&opinion, ANSWER_FAULT, "it cannot connect");
		break;
	case SESSION_RECONNECTING:
		opinion.silent_for = age_of_stamp(context, session->state->down_for);
		if (is_at_least(context, opinion.silent_for, reply_is_late))
			hold(&opinion, ANSWER_FAULT,
			     "it is down, and its attempts to reconnect fail");
		else
			hold(&opinion, ANSWER_SUSPECT, "it is reconnecting");
		break;
	case SESSION_DEAD:
		hold(&opinion, ANSWER_FAULT, "it has lost its connections, so its requests fail");
	}
	if (waiting) {
		opinion.silent_for = longer_of(opinion.silent_for, exact_age(waiting->waiting_for));
		hold(&opinion, ANSWER_FAULT,
		     waiting->socket->state == SOCKET_SYN_SENT
			     ? "it cannot connect"
			     : "its connection does not get through");
	}
	return opinion;
}

static bool is_path_to_target(const struct storage_session *session)
{
	return session->name && (session->kind == STORAGE_ISCSI || session->kind == STORAGE_NVME);
}

/* `reached` has the names of the targets to which some path works. */
static struct opinions judge_sessions(const struct context *context, const struct server *server,
				      const struct intern_table *reached)
{
	struct opinions opinions = { 0 };

	vec_each(session, &server->sessions) {
		const struct storage_session *state = session->state;
		struct opinion *opinion = vec_push(context->scope, &opinions);

		*opinion = judge_session(context, session);
		if (opinion->state == ANSWER_FAULT && is_path_to_target(state) &&
		    intern_find(reached, state->name, strlen(state->name)) && !state->requests &&
		    !has_waiter(context, state, reply_is_late))
			hold(opinion, ANSWER_SUSPECT,
			     "it has failed, but multipath may use another session with that "
			     "target");
	}
	return opinions;
}

static const struct connection *connection_of(const struct session *session)
{
	return session->waiting ? session->waiting : vec_get(&session->connections, 0);
}

static const char *format_session(struct context *context, const struct opinion *opinion)
{
	const struct storage_session *session = opinion->session->state;
	const char *text = opinion->why;

	if (session->requests)
		text = compose(context, "%s; %u request%s", text, session->requests,
			       session->requests == 1 ? " waits" : "s wait");
	if (session->oldest_request != NO_TIME)
		text = compose(
			context, session->requests ? "%s, the oldest for %s" : "%s; it sent %s ago",
			text, format_age(age_of_stamp(context, session->oldest_request)).text);
	return text;
}

static void cite_session(struct context *context, struct finding *finding,
			 const struct opinion *opinion)
{
	const struct storage_session *session = opinion->session->state;
	const struct connection *connection = connection_of(opinion->session);

	cite(context, finding, FROM_STATE, "the session with %s%s: %s",
	     format_endpoint(&session->server, session->port).text,
	     session->name && !same_text(session->name, format_address(&session->server).text)
		     ? compose(context, " (%s)", session->name)
		     : "",
	     format_session(context, opinion));
	if (connection)
		cite(context, finding, FROM_STATE,
		     "%s is %s, with %u bytes to send and %u timeouts",
		     format_connection(context->scope, connection),
		     socket_state_name(connection->socket), connection->socket->send_q,
		     connection->socket->tcp->retransmits);
	if (opinion->session->is_by_port)
		return;

	const char *load = session->module ? compose(context, "mod -s %s", session->module) : NULL;

	if (load && !lines_contain(&finding->checks, load))
		suggest(context, finding, "%s", load);
	suggest(context, finding, "struct %s %" PRIx64, session->members, session->address);
}

/* The newest of each wording, since doubts.c takes a line that a finding quotes as explained. */
static void cite_complaints(struct context *context, struct finding *finding, const char *name)
{
	const struct logged_lines *lines = &context->host->machine_log;
	const char *start = compose(context, NFS_SERVER "%s not responding", name);
	struct lines quoted = { 0 };

	for (size_t i = lines->count; i-- && lines->count - i <= MAX_LINES_SEARCHED &&
				      is_recent(context->host, lines->items[i]->time);) {
		const struct logged *line = lines->items[i];

		if (!starts_with(line->text, start) || lines_contain(&quoted, line->text))
			continue;
		*vec_push(context->scope, &quoted) = line->text;
		cite(context, finding, FROM_LOG, "%s", format_logged(context->scope, line));
	}
}

struct users {
	struct lines mounts, disks, tasks, names;
	struct intern_table seen;
	struct map connections;
};

static void add_once(struct scope *scope, struct users *users, struct lines *lines,
		     const char *text)
{
	if (intern_find(&users->seen, text, strlen(text)))
		return;
	intern(scope, &users->seen, text, strlen(text));
	*vec_push(scope, lines) = text;
}

static void add_users(struct context *context, struct finding *finding, struct users *users,
		      const struct opinion *opinion)
{
	const struct storage_session *session = opinion->session->state;
	struct scope *scope = context->scope;

	vec_each(mount, &session->mounts)
		add_once(scope, users, &users->mounts, *mount);
	vec_each(disk, &session->disks)
		add_once(scope, users, &users->disks, *disk);
	if (session->kind == STORAGE_RPC)
		add_once(scope, users, &users->names,
			 session->name
				 ? session->name
				 : compose(context, "%s", format_address(&session->server).text));
	vec_each(task, &session->waiters) {
		struct maybe pid = context->selection.pid;

		add_once(scope, users, &users->tasks, format_task(scope, *task));
		if (pid.known && (*task)->pid == (int64_t)pid.value)
			finding->task = *task;
	}
	if (opinion->session->waiting &&
	    map_mark(scope, &users->connections, (uintptr_t)opinion->session->waiting))
		*vec_push(scope, &finding->waiting) = opinion->session->waiting;
	vec_each(connection, &opinion->session->connections)
		if (map_mark(scope, &users->connections, (uintptr_t)*connection))
			*vec_push(scope, &finding->waiting) = *connection;
}

static const char *format_users(struct context *context, const struct users *users,
				const struct storage_session *session)
{
	const struct lines *lines = users->mounts.count ? &users->mounts : &users->disks;

	if (!lines->count)
		return compose(context, "whatever uses the %s server %s", session->protocol,
			       format_address(&session->server).text);
	return compose(context, "the %s%s %s", lines == &users->mounts ? "mount" : "disk",
		       plural(lines->count), lines_join(context->scope, lines, MAX_NAMED));
}

/* As an effect, a finding shows little but its summary, so that names what hangs. */
static const char *format_summary(struct context *context, const struct users *users,
				  const struct storage_session *session)
{
	const struct lines *lines = users->mounts.count ? &users->mounts : &users->disks;
	const char *first = vec_get(lines, 0), *source = first ? strstr(first, " (") : NULL;

	return compose(context, "%s server %s%s%.*s%s not answering", session->protocol,
		       format_address(&session->server).text, first ? " of " : "",
		       source ? (int)(source - first) : INT_MAX, first ? first : "",
		       lines->count > 1 ? " and others" : "");
}

static void advise(struct context *context, struct finding *finding, const struct session *session)
{
	const struct storage_session *state = session->state;
	const struct connection *connection = connection_of(session);
	struct address_text server = format_endpoint(&state->server, state->port);
	struct flow_query query = { FROM_HERE, state->net, state->server.version,
				    .tuple = { .dst = state->server, .dport = state->port } };

	if (connection)
		cite_path(context, finding, path_of_connection(context->flows, connection));
	else if (context->state->hooks.all.count)
		leave_open(context, finding, "blocked-here",
			   "this host's own filters may drop its packets");
	suggest_why(context, finding, &query);
	if (connection && !session->waiting && state->state == SESSION_CONNECTED) {
		leave_open(context, finding, "dead-peer",
			   "the server or the way to it has failed since TCP last sent something");
		finding->next_step = compose(
			context, "look at the program on %s and at its disks, as TCP shows no loss",
			server.text);
	} else {
		finding->next_step = compose(
			context,
			"check that %s is up and listens, and the firewalls on the way to it",
			server.text);
	}
}

static const struct opinion *worst_of(const struct opinions *opinions)
{
	const struct opinion *worst = opinions->items;

	vec_each(opinion, opinions) {
		/* That of a mount says more than the rpcbind query that it waits for. */
		int order = compare_u64(opinion->state, worst->state);

		if (!order)
			order = compare_u64(!!opinion->session->state->mounts.count,
					    !!worst->session->state->mounts.count);
		if (order > 0 || (!order && opinion->silent_for.min > worst->silent_for.min))
			worst = opinion;
	}
	return worst;
}

static struct answer on_server(struct context *context, const struct opinions *opinions,
			       const struct opinion *worst)
{
	const struct storage_session *session = worst->session->state;
	struct address_text address = format_address(&session->server);
	struct users users = { 0 };
	size_t silent = 0;

	if (worst->state == ANSWER_OK)
		return ok("its sessions are idle or answered");

	struct finding *finding = report(context, "%s", worst->why);

	finding->server = session->server;
	finding->far_end = topology_owner(context->topology, 0, &session->server);
	finding->key = compose(context, "%p", (const void *)worst);
	finding->episode = episode_of_age(context->host, worst->silent_for);
	add_users(context, finding, &users, worst);
	cite_session(context, finding, worst);
	vec_each(opinion, opinions) {
		if (opinion == worst || opinion->state != worst->state)
			continue;
		add_users(context, finding, &users, opinion);
		if (++silent < MAX_SESSIONS_CITED)
			cite_session(context, finding, opinion);
	}
	finding->stops = STOPS_SERVICE;
	finding->service = format_users(context, &users, session);
	if (worst->state == ANSWER_SUSPECT) {
		finding->is_doubt = true;
		finding->summary =
			compose(context, "the %s session with %s, for %s: %s", session->protocol,
				address.text, finding->service, format_session(context, worst));
		return (struct answer){ ANSWER_SUSPECT, finding->summary, finding };
	}
	finding->summary = format_summary(context, &users, session);
	if (users.mounts.count && users.disks.count)
		cite(context, finding, FROM_STATE, "it carries the disk%s %s",
		     plural(users.disks.count),
		     lines_join(context->scope, &users.disks, MAX_NAMED));
	if (users.tasks.count) {
		cite(context, finding, FROM_STATE, "in state D, with it on their stacks: %s",
		     lines_join(context->scope, &users.tasks, MAX_NAMED));
		suggest(context, finding, "foreach UN bt");
	}
	vec_each(name, &users.names)
		cite_complaints(context, finding, *name);
	advise(context, finding, worst->session);
	if (worst->session->is_by_port)
		return fault(finding, CONFIDENCE_MEDIUM, "only the port says that it is storage");
	return worst->session->waiting || session->state > SESSION_UNCONNECTED
		       ? fault(finding, CONFIDENCE_HIGH, "its connection has failed")
		       : fault(finding, CONFIDENCE_MEDIUM, "only the age of its requests shows it");
}

static struct location at_server(struct context *context, const struct session *session)
{
	const struct storage_session *state = session->state;
	const struct connection *connection = connection_of(session);
	const struct net_device *device = connection ? connection->device : NULL;

	if (!device)
		device = topology_next_hop(context->topology, state->net, NULL, &state->server)
				 .device;
	return at_object(device, state->net,
			 compose(context, "%s server %s", state->protocol,
				 format_address(&state->server).text));
}

static void judge_table(struct context *context, const struct table *table)
{
	if (!table->known)
		record(context, ok_if_read(table, "the storage sessions could not be listed"));
	if (table->damaged)
		record(context, suspect(context, "some storage session is damaged or unreadable"));
}

static bool has_nfs_connection(const struct context *context)
{
	vec_each(connection, &context->connections->all)
		if (connection->socket->dport == NFS_PORT &&
		    connection->socket->state == SOCKET_ESTABLISHED)
			return true;
	return false;
}

/* Without sunrpc's types and without a socket, only these show that a mount hangs. */
static struct answer on_rpc_waiters(struct context *context)
{
	const struct storage *storage = &context->state->storage;
	/* One whose connections are refused wakes every few seconds to try again. */
	uint64_t limit = storage->rpc_waiters.count && !has_nfs_connection(context)
				 ? long_wait(&context->host->thresholds)
				 : threshold(context->host, reply_is_late);

	vec_each(task, &storage->rpc_waiters) {
		struct age asleep_for = sched_age(&context->state->dump, (*task)->idle_for, NULL);

		if (surely(older_than(asleep_for, limit)))
			return suspect(context, "%s has waited for an RPC for %s",
				       format_task(context->scope, *task),
				       format_age(asleep_for).text);
	}
	return ok("no task waits for a session that could not be read");
}

static void run(struct context *context)
{
	struct servers servers = sessions_find(context->host, context->connections);
	struct intern_table reached = { 0 };

	JUDGE(context, AT_MACHINE, on_rpc_waiters(context));
	for (enum storage_kind kind = 0; kind < STORAGE_KIND_COUNT; kind++)
		judge_table(context, &context->state->storage.tables[kind]);
	vec_each(server, &servers.all)
		vec_each(session, &(*server)->sessions)
			if (is_path_to_target(session->state) &&
			    judge_session(context, session).state == ANSWER_OK)
				intern(context->scope, &reached, session->state->name,
				       strlen(session->state->name));
	vec_each(server, &servers.all) {
		struct opinions opinions = judge_sessions(context, *server, &reached);
		const struct opinion *worst = worst_of(&opinions);

		JUDGE(context, at_server(context, worst->session),
		      on_server(context, &opinions, worst));
	}
}

static const struct check storage_silent = { "storage-silent", LAYER_STORAGE, .run = run };
CHECK(storage_silent);
