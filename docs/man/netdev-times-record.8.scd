netdev-times-record(8)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev-times-record - keep a network hang in memory for a crash dump

# SYNOPSIS

*netdev-times-record* *start* [_OPTION_]...

*netdev-times-record* *status* | *freeze* | *stop*

# DESCRIPTION

Records the kernel's network tracepoints in the ftrace instance _netdev_times_,
and freezes that buffer when a device hangs. *netdev_times*(7) later reads it
from a crash dump. Other tracing is left alone. It must run as root.

# COMMANDS

*start*
	Record until a transmit timeout freezes the buffer. Prints the memory used,
	what will and will not freeze it for each NIC, and how long the buffer lasts
	at the present load. A second start changes nothing, and a failed one leaves
	nothing behind.

*status*
	Say whether it is recording or frozen, and how many seconds it holds.

*freeze*
	Keep what the buffer holds now. This never panics.

*stop*
	Discard the buffer, frozen or not, and undo all that *start* did.

# OPTIONS

A _TIME_ is written 30s or 2min, and a _SIZE_ 256M or 1.5G.

*--dev* _NAME_[,_NAME_]
	Record only these devices, the devices below them and their interrupts.
	Globs work. A packet that goes on to an unrecorded device looks consumed,
	and one whose end was not traced can be given the end of a packet there.

*--seconds* _TIME_
	Size the buffer to hold this long at twice the load measured at the start.
	The default is 30s, within 5% of memory.

*--size* _SIZE_
	The size for all CPUs together. More than a quarter of all memory, or half
	of what is available, is refused.

*--light*
	Record no packets, only interrupts, softirqs, polls, timeouts, drops and the
	devices' counters, so that a busy NIC's buffer lasts. It cannot be combined
	with *--skb-offsets*.

*--watch*
	Also freeze when a transmit queue holds packets and completes none for 3s.
	If the driver has no byte queue limits, only a stall of the whole device is
	seen, best with *tc*(8) installed. Changed device counters are marked in the
	buffer once a second.

*--stall* _TIME_
	Like *--watch*, with a longer time.

*--rx-silence* _TIME_
	Also freeze when a device named in *--dev* stops receiving for this long.

*--panic*
	Panic the machine when a hang freezes the buffer, so that kdump saves a
	dump. Only a hang that was just seen does this. Refused unless a kdump
	kernel is loaded or fadump is registered.

*--skb-offsets* _LIST_
	Also record the first 88 bytes of each packet, for filters by address. The
	list gives offsets in this kernel's struct sk_buff:
	len=N,data_len=N,protocol=N,head=N,data=N,network_header=N. Where kprobes
	cannot name arguments, it also gives the registers of the first two, and
	whether \_\_netif_receive_skb_core takes a pointer to the skb's pointer:
	arg1=di,arg2=si,rx_indirect=0. The command *netdev_times arm addresses*
	prints a script that has them all.

*--help*
	Show a summary.

# EXIT STATUS

0 on success and 2 on an error. *status* exits with 0 while recording, 1 when
frozen and 3 when not started.

# FILES

_/etc/netdev-times-record.conf_
	OPTIONS for netdev-times-record.service, which starts the recorder at boot.

_/run/netdev-times-record_
	State, from *start* to *stop*.

# EXAMPLE

```
netdev-times-record start --dev eth0 --seconds 60 --watch
```

# SEE ALSO

*netdev_times*(7), *netdev-times*(1), and recording.md in the package's
documentation, which covers taking the dump and boot parameters.
