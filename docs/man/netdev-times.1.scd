netdev-times(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev-times - chart and diagnose a network hang from the shell

# SYNOPSIS

*netdev-times* [_CRASH-OPTION_...] [_VMLINUX_] _VMCORE_ [_VIEW_...] [_OPTION_...]

*netdev-times* *live* [_VIEW_...] [_OPTION_...]

*netdev-times* *triage* _PATH_... [_OPTION_...]

*netdev-times* *compare* {_A_ _B_ | *live*} [_OPTION_...]

# DESCRIPTION

Runs one *netdev_times*(7) command on a dump, or with *live* on the running
kernel. With no view it prints the rx and tx charts. _VMCORE_ may also be kdump's
folder, an archive, a trace.dat, a saved buffer or a kernel's log.

A dump of Linux 6.0 or later that has BTF needs no other file, and an older one
needs its System.map or vmlinux. Any other dump is opened in *crash*(8), with the
vmlinux that is named or installed.

*triage* prints a row for each dump under the paths, worst first. *compare* says
what stood still, moved and changed between two dumps, or two looks at the running
kernel.

# CRASH OPTIONS

These go before the files. With any of them, the dump is opened in crash.

Without a value:

```
-f -S --active --kmem_cache_delay --no_data_debug --no_elf_notes
--no_ikconfig --no_kallsyms --no_kmem_cache --no_modules --no_panic
--no_strip --readnow --smp --zero_excluded
```

With a value:

```
-d -m -p --cpus --hash --kaslr --kvmhost --kvmio --machdep --mod
--offline --reloc --src
```

# EXIT STATUS

*0*
	*diagnose*, *case* or *triage* found the network clear, or another view succeeded.

*1*
	They found a fault.

*2*
	An error, such as a bad option or a file that cannot be read.

*3*
	They cannot tell.

*4*
	The verdict is partial: only one program, guest, pod or peer is stuck. With a
	selector that picks it, such as *pid*=, *diagnose* exits with 1.

# ENVIRONMENT

*NETDEV_TIMES_CRASH*
	The crash program to run, for a dump that the installed one is too old for.

*NETDEV_TIMES_DEBUG_ROOT*
	A folder into which debug packages were unpacked. It is searched before */*.

*NETDEV_TIMES_SO*
	The extension to load in place of the installed one.

*TMPDIR*
	Where archives are unpacked, and crash runs.

# EXAMPLE

```
netdev-times vmcore case out=ticket
netdev-times vmlinux vmcore diagnose json | jq -r '.findings[].class'
```

# SEE ALSO

*netdev_times*(7), *netdev-times-record*(8), *crash*(8)
