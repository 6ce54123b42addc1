netdev-times-record(8)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev-times-record - keep a network hang in memory for a crash dump

# SYNOPSIS

*netdev-times-record* *start* [_OPTION_]...

*netdev-times-record* *status* | *freeze* | *save* _FILE_ | *stop* [*--discard*]

# DESCRIPTION

Records the kernel's network tracepoints in the ftrace instance _netdev_times_,
and freezes that buffer when a device hangs. *netdev_times*(7) later reads it
from a crash dump. Other tracing is left alone. It must run as root.

# COMMANDS

*start*
	Record until a transmit timeout or a stall freezes the buffer. A failed
	start leaves nothing behind. A second start keeps the buffer, frozen or
	not, and replaces a watcher that has ended.

*status*
	Say whether it is recording, frozen or impaired, and how many seconds it
	holds. Impaired means that a hang could be missed, for the reason given.

*freeze*
	Keep what the buffer holds now. This never panics.

*save* _FILE_
	Copy the buffer to a new file that *netdev-times*(1) reads. Recording goes on.

*stop*
	Undo all that *start* did. A frozen buffer is kept, unless *--discard* is
	given.

# OPTIONS

A _TIME_ is written 30s or 2min, and a _SIZE_ 256M or 1.5G.

*--dev* _NAME_[,_NAME_]
	Record only these devices, the devices below them and their interrupts.
	Globs work.

*--seconds* _TIME_
	Size the buffer to hold this long at twice the measured load, and let it
	grow with the load. The default is 30s, within 5% of memory.

*--size* _SIZE_
	The size for all CPUs together. More than a quarter of all memory, or half
	of what is available, is refused.

*--light*
	Record no packets, only interrupts, softirqs, polls, timeouts, drops and the
	devices' counters, so that a busy NIC's buffer lasts. It cannot be combined
	with *--skb-offsets*.

*--watch*
	Freeze when a transmit queue or its qdisc holds packets and moves none for
	3s. This is the default, and works best with *tc*(8) installed.

*--stall* _TIME_
	Like *--watch*, with a longer time.

*--no-watch*
	Do not freeze on such a stall. The watcher still runs, to tell a device's
	timeout from that of one with the same name in another namespace.

*--rx-silence* _TIME_
	Also freeze when a device named in *--dev* stops receiving for this long.

*--panic*
	Panic the machine when a hang freezes the buffer, so that kdump saves a
	dump. Only a hang that was just seen does this. Refused unless a kdump
	kernel is loaded or fadump is registered.

*--skb-offsets* _LIST_
	Also record the start of each packet, with its headers and some content, for
	filters by address. The list gives offsets in this kernel's struct sk_buff:
	len=N,data_len=N,protocol=N,head=N,data=N,network_header=N. Where kprobes
	cannot name arguments, it also gives the registers of the first two, and
	whether \_\_netif_receive_skb_core takes a pointer to the skb's pointer:
	arg1=di,arg2=si,rx_indirect=0. *netdev_times arm addresses* fills them in.

*--config* _FILE_
	Read more options from this file: its last OPTIONS="..." line that is not
	empty, and any lines of bare options. A line that cannot be used is named.
	With a - before its name, the file may be missing.

*--discard*
	With *stop*: discard the buffer even if it is frozen.

*--help*
	Show a summary.

# EXIT STATUS

0 on success and 2 on an error. *status* exits with 0 while recording, 1 when
frozen, 2 when impaired and 3 when not started.

# FILES

_/etc/netdev-times-record.conf_
	OPTIONS for netdev-times-record.service, which starts the recorder at boot.

_/run/netdev-times-record_
	State, from *start* to *stop*.

# SEE ALSO

*netdev_times*(7), *netdev-times*(1), and recorder.md in the package's
documentation, which covers taking the dump and boot parameters.
