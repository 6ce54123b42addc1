// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/drop_reasons.h"

#include "util/text.h"

// clang-format off
static const struct drop_meaning meanings[] = {
	{ "NO_SOCKET", true, "no socket had that port, as after a close or in a scan" },
	{ "OTHERHOST", true,
	  "addressed to another host, and flooded or seen in promiscuous mode" },
	{ "UNHANDLED_PROTO PTYPE_ABSENT IP_NOPROTO", true,
	  "a protocol that nothing here handles, such as LLDP or STP" },
	{ "IPV6DISABLED", true, "IPv6 is off on the device" },
	{ "TCP_OLD_DATA TCP_OLD_ACK TCP_TOO_OLD_ACK TCP_OLD_SEQUENCE TCP_OFOMERGE "
	  "TCP_RFC7323_PAWS TCP_RFC7323_PAWS_ACK TCP_RFC7323_TW_PAWS DUP_FRAG", true,
	  "a duplicate or late packet" },
	{ "TCP_CLOSE TCP_RESET TCP_ABORT_ON_DATA SOCKET_CLOSE QUEUE_PURGE sk_stream_kill_queues"
	  " unix_release_sock skb_queue_purge inet_sock_destruct", true,
	  "the connection or socket was closed" },
	{ "TCP_FLAGS TCP_INVALID_SEQUENCE TCP_INVALID_SYN", true,
	  "a segment that does not fit the connection's state" },
	{ "SOCKET_FILTER", true, "a socket's own filter did not want it" },
	{ "unix_stream_connect unix_dgram_sendmsg netlink_broadcast netlink_broadcast_filtered "
	  "netlink_unicast", true,
	  "a local message, not a network packet" },
	{ "packet_rcv tpacket_rcv", true, "a capture's copy, not the packet itself" },
	{ "BRIDGE_INGRESS_STP_STATE NO_TX_TARGET MAC_IEEE_MAC_CONTROL", true,
	  "a bridge had no port to send it to" },
	{ "QDISC_CONGESTED CAKE_FLOOD", true, "the qdisc drops early to slow a sender down" },
	{ "QDISC_DROP QDISC_OVERLIMIT FQ_FLOW_LIMIT FQ_BAND_LIMIT", false,
	  "the qdisc was full, or its policy dropped it" },
	{ "FQ_HORIZON_LIMIT", false, "its departure time was too far ahead for fq" },
	{ "CPU_BACKLOG enqueue_to_backlog", false,
	  "a CPU's backlog was full (netdev_max_backlog), or the device was down" },
	{ "FULL_RING", false, "the ring of a tun or tap was full: its reader is slow" },
	{ "SOCKET_RCVBUFF", false, "the socket's receive buffer was full: its reader is slow" },
	{ "SOCKET_BACKLOG", false, "the socket's backlog filled while a task held its lock" },
	{ "PROTO_MEM", false, "the protocol's memory limit was reached (tcp_mem, udp_mem)" },
	{ "NOMEM PFMEMALLOC", false, "the kernel was short of memory" },
	{ "TCP_ZEROWINDOW TCP_OVERWINDOW", false, "data beyond the receive window" },
	{ "TCP_OFO_DROP TCP_OFO_QUEUE_PRUNE", false, "no room for out-of-order data" },
	{ "TCP_LISTEN_OVERFLOW", false, "the accept queue was full" },
	{ "NETFILTER_DROP nf_hook_slow", false, "a firewall rule, or a full conntrack table" },
	{ "TC_INGRESS TC_EGRESS XDP BPF_CGROUP_EGRESS", false, "a tc or BPF program dropped it" },
	{ "IP_RPFILTER", false, "the reverse path filter: the route back leads elsewhere" },
	{ "IP_INNOROUTES IP_OUTNOROUTES", false, "no route" },
	{ "IP_INADDRERRORS", false, "not for this host, which does not forward" },
	{ "IP_INHDR PKT_TOO_SMALL HDR_TRUNC", false, "a bad or short header, or an expired TTL" },
	{ "IP_CSUM TCP_CSUM UDP_CSUM ICMP_CSUM SKB_CSUM", false, "a bad checksum" },
	{ "PKT_TOO_BIG", false, "larger than the MTU, and not to be fragmented" },
	{ "NEIGH_FAILED NEIGH_DEAD arp_error_report", false,
	  "the next hop did not answer ARP or neighbour discovery" },
	{ "NEIGH_QUEUEFULL", false, "too many packets waited for the next hop's address" },
	{ "NEIGH_CREATEFAIL", false, "the neighbour table was full (gc_thresh3)" },
	{ "DEV_READY", false, "the device was down or not ready" },
	{ "FRAG_REASM_TIMEOUT FRAG_TOO_FAR", false, "the other fragments did not come" },
	{ "XFRM_POLICY", false, "an IPsec policy refused it" },
	{ "TCP_MD5NOTFOUND TCP_MD5UNEXPECTED TCP_MD5FAILURE", false,
	  "the TCP MD5 signature is missing or wrong" },
};
// clang-format on

const struct drop_meaning *drop_meaning_of(const char *reason, const char *function)
{
	const char *name = reason && !same_text(reason, "NOT_SPECIFIED") ? reason : function;

	for (size_t i = 0; i < COUNT_OF(meanings); i++)
		if (text_in_list(name, meanings[i].names))
			return &meanings[i];
	return NULL;
}
