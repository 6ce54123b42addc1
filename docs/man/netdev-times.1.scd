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

A dump with no BTF is opened in *crash*(8). Before Linux 6.0, one with BTF needs
its System.map or vmlinux.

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

0 on success and 2 on an error. *diagnose*, *case* and *triage* exit with 0 for
clear, 1 for fault, 3 for unknown and 4 for partial.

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
