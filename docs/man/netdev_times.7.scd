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

Words come in any order. With no view, *rx* and *tx* are shown, which need a
trace such as that of *netdev-times-record*(8). options.md in the package's
documentation has each word in full.

# VIEWS

*summary*
	host, date, verdict, devices, routes, limits and the log

*diagnose*
	the verdict, who is hurt, and the evidence

*why*
	the hop that stops the flows of _ADDR_[:_PORT_]

*routes*
	rules, routes and neighbours

*timeline*
	stalls, link changes, resets and log lines

*state*
	devices, queues, NAPIs and interrupts

*sockets*
	TCP and UDP sockets

*counters*
	protocol and device counters

*rings*
	the drivers' rings

*stuck*
	the waiting packets

*rx*
	the receive timechart

*tx*
	a row for each sent packet

*drops*
	drops by reason

*stats*
	percentiles for each stage

*info*
	the trace buffers

*events*
	the decoded records

*export*
	a .html, .pcapng, .dat or .json file

*case*
	a folder for a ticket

*arm*
	a script that records on this kernel

*version*
	this version

# OPTIONS

*dev*=_NAME_[,_NAME_]
	devices, and those below them

*netns*=_INODE_|host
	a network namespace

*cpu*=_LIST_
	CPUs, such as 0,2-5

*pid*=_N_
	a task

*comm*=_NAME_
	a program's sockets

*tcp*
	only TCP

*udp*
	only UDP

*uid*=_N_
	the sender, for *why*

*skb*=_ADDR_
	an sk_buff

*queue*=_N_
	a transmit queue

*since*=_T_
	from this time, in seconds or UTC

*until*=_T_
	up to this time

*last*=_D_
	the end of the trace, such as 2ms

*slower*=_D_
	packets with a longer stage

*src*=_ADDR_[/_LEN_][:_PORT_]
	the source

*dst*=_ADDR_[/_LEN_][:_PORT_]
	the destination

*port*=_N_
	either port

*instance*=_NAME_
	the trace instance

*snapshot*
	its snapshot buffer

*loose*
	pair events across gaps

*style*=perf
	the layout of perf's script

*debug*
	its count of unmatched packets

*by*=queue|cpu
	split *stats*

*stall*=_D_
	the shortest stall

*storm*=_N_
	the interrupts a second of a storm

*loss*=_PERCENT_
	the loss that is a fault

*recent*=_D_
	how long a past fault counts

*explain*
	each check's answer

*all*
	fold nothing

*out*=_FILE_
	where *export* and *case* write

*mask*
	replace names and addresses

*key*=_FILE_
	the key for *mask*

*payload*
	include the packets' content

*addresses*
	have *arm* record headers

*json*
	print JSON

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
