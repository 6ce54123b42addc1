netdev-times(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev-times - chart and diagnose a network hang in a crash dump, from a script

# SYNOPSIS

*netdev-times* [_CRASH-OPTION_...] [_VMLINUX_] _VMCORE_ [_VIEW_...] [_OPTION_...]

# DESCRIPTION

Runs *crash*(8) in batch mode with one *netdev_times*(7) command, and prints
only that command's output. Errors go to standard error. The views and options
are the extension's; with no view it prints the rx and tx charts.

The views and options reach the extension exactly as they were typed. crash
never sees them, so none can become a crash or shell command, and file names may
hold any character. No _.crashrc_ is read, and nothing is loaded from the
current folder.

Without _VMLINUX_, it reads the kernel's release from the dump and takes the
vmlinux from where the debug packages of Debian, Ubuntu, RHEL and SUSE put it.
If none is there, it names the package to install.

Where a driver or a network module has no BTF in the dump, its debug information
is loaded when it is needed, as by crash's *mod -s*.

# CRASH OPTIONS

These are passed on to crash. They go before the files.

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
	*diagnose* or *case* found the network clear, or another view succeeded.

*1*
	They found a fault.

*2*
	An error, such as a bad option or a dump that crash cannot open.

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
	Where output is held until crash has ended.

# EXAMPLE

```
netdev-times vmcore case out=ticket
netdev-times vmlinux vmcore diagnose json | jq -r '.findings[].class'
```

# SEE ALSO

*netdev_times*(7), *netdev-times-record*(8), *crash*(8)
