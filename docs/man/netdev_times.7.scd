netdev_times(7)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev_times - crash extension that charts and diagnoses network hangs

# SYNOPSIS

```
crash> extend netdev_times.so
crash> netdev_times [VIEW...] [OPTION...]
```

# DESCRIPTION

Says whose traffic does not get through in a kernel crash dump, and where it
stops. From an ftrace buffer it also charts each packet's way in and out.

Views and options come in any order. With no view, *rx* and *tx* are shown.
*--dev=eth0* and *--dev eth0* mean the same as *dev=eth0*.

The charts need network tracepoints to have been on; *netdev-times-record*(8)
sets that up. *summary*, *diagnose*, *state*, *sockets* and *counters* also work
without them.

# VIEWS

*summary*
	The first look: host, date, verdict, devices, routes, limits and the log.

*diagnose*
	A verdict of fault, unknown, partial or clear, who is hurt, and the evidence.
	Partial means that only one program, guest, pod or peer is stuck. It becomes
	fault if *pid*, *port*, *src*, *dst*, *netns* or *dev* picks that victim.

*why*
	Follows the flows of _ADDR_[:_PORT_], *port*, *pid* or *comm* through the host,
	and names the hop that stops each.

*routes*
	The rules, all routing tables and the neighbours, as *ip*(8) has them.

*timeline*
	Stalls, link changes, resets and the network's log lines, in one order.

*rx*
	A timechart of each receive run: interrupt, softirq, driver, application.

*tx*
	A row for each sent packet, then the packets that never finished.

*state*
	Devices, bonds, queues, qdiscs, NAPIs, interrupts and softirqs at the dump.

*sockets*
	All TCP and UDP sockets as *ss -tuanpi* has them, troubled ones first.

*counters*
	The IP, TCP and UDP counters under the names of *nstat*(8), and each device's
	as *ip -s link* has them.

*rings*
	Each driver's rings, with the descriptors around the consumer.

*stuck*
	The packets that were waiting at the dump, by place, flow and process.

*drops*
	Drops by reason, symbol and device.

*stats*
	For each device and stage: percentiles, a histogram and the slowest packets.

*export*
	Writes *out*=_FILE_, whole or not at all. The name's ending picks the kind:
	.html is a report for people, .pcapng has the packets of *stuck* for Wireshark,
	.dat is for *trace-cmd*(1) and KernelShark, and .json is for Perfetto.

*case*
	Writes all that a ticket needs into the folder *out*=, and first removes an
	older ticket's files there. No file is more readable than the dump.

*info*
	Every trace buffer: clock, events, filters, coverage and damage.

*events*
	The decoded records in time order, one a line.

*arm*
	A shell script that sets up recording on this dump's kernel.

*version*
	This version, and the crash it was built for.

# OPTIONS

Filters select what is shown, never how events are paired. A duration _D_ is
written 500us, 2ms, 1.5s, 5m or 5min, 2h or 3d. It is an error if *dev*, *netns*,
*queue*, *cpu* or *instance* selects nothing that the dump has, and in diagnose
also if *pid*, *port*, *src* or *dst* does.

*dev*=_NAME_[,_NAME_]
	A device name, also as *ip*(8) prints it, or a glob. It covers the devices
	below, such as the ports of a bond. In views that give no verdict, a word that
	names no device and does not end in a digit may be a part of a name.

*netns*=_INODE_|host
	The devices of one network namespace, and those below them.

*cpu*=_LIST_
	CPUs, such as 0,2-5.

*pid*=_N_
	The task that sent or read the packet, or that has the socket open.

*comm*=_NAME_
	The sockets of the programs with this name.

*tcp*
	Only TCP sockets and flows.

*udp*
	Only UDP sockets and flows.

*uid*=_N_
	With *why*, the user who sends a flow that has no socket.

*skb*=_ADDR_
	Only the packets that had this sk_buff address.

*queue*=_N_
	The transmit queue, also as tx-0.

*since*=_T_
	From this time: seconds of the trace, or UTC such as 04:50:50.

*until*=_T_
	Up to this time.

*last*=_D_
	The last _D_ before the final event.

*slower*=_D_
	Only runs or packets with a stage longer than _D_.

*src*=_ADDR_[/_LEN_][:_PORT_]
	The IPv4 or IPv6 source, or a socket's own address. In a trace, this needs
	the recorder's address probes. An IPv6 address with a port goes in brackets.

*dst*=_ADDR_[/_LEN_][:_PORT_]
	The same, for the destination or a socket's peer.

*port*=_N_
	The same, for the source or destination port.

*instance*=_NAME_
	The trace instance to read; the top one is "global". By default, the one
	that holds network events.

*snapshot*
	Read the snapshot buffer.

*loose*
	Pair events even while some CPU's are missing. Pairs may then be wrong.

*style*=perf
	The charts in the layout of *perf script netdev-times*.

*debug*
	With *style*=perf, its count of unmatched packets.

*by*=queue|cpu
	With *stats*, split each device by transmit queue or by CPU.

*stall*=_D_
	How long without progress is a stall. The default is 1s.

*storm*=_N_
	How many fruitless interrupts a second are a storm. The default is 1000.

*loss*=_PERCENT_
	What share of a device's packets lost to overload is a fault. The default
	is 5.

*recent*=_D_
	How long before the dump a stall that is over still counts. The default is 1h.

*explain*
	With *diagnose*, each check's answer and the values it rests on.

*all*
	Show everything that the text would fold.

*out*=_FILE_
	The file that *export* writes, or the folder for *case*.

*mask*
	Replace addresses, and the names of hosts, programs, mounts and firewall chains.

*key*=_FILE_
	Mask with this key, made if missing. The default is *out*= with .key added.

*payload*
	With *stuck*, *events*, *case*, or a .pcapng or .dat file, the customer's data
	too, and not only headers.

*addresses*
	With *arm*, record IP addresses and ports too.

*json*
	One JSON document instead of text.

# ENVIRONMENT

*NETDEV_TIMES_STATUS*
	A file that gets one word after each command: ok, clear, partial, unknown,
	fault or error. *netdev-times*(1) makes its exit status from it.

# EXAMPLES

```
crash> netdev_times diagnose
crash> netdev_times rx dev=eth0 last=2ms
crash> netdev_times arm dev=eth0 addresses > arm.sh
```

# SEE ALSO

*netdev-times*(1), *netdev-times-record*(8), *crash*(8)
