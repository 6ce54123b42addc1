netdev-times(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

netdev-times - chart and diagnose a network hang in a crash dump, from a script

# SYNOPSIS

*netdev-times* [_CRASH-OPTION_...] _VMLINUX_ _VMCORE_ [_VIEW_...] [_OPTION_...]

# DESCRIPTION

Runs *crash*(8) in batch mode with one *netdev_times*(7) command, and prints
only that command's output. Errors go to standard error. The views and options
are the extension's; with no view it prints the rx and tx charts.

File names, that of *out=* too, may hold any character. Every other word is
limited to letters, digits and \_=,.:/\*?@+[]-, so that none can become a crash
or shell command. No _.crashrc_ is read, and nothing is loaded from the current
folder.

# CRASH OPTIONS

These are passed on to crash. They go before _VMLINUX_.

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
	*diagnose* found the network clear, or another view succeeded.

*1*
	*diagnose* found a fault.

*2*
	An error, such as a bad option or a dump that crash cannot open.

*3*
	*diagnose* cannot tell.

# ENVIRONMENT

*NETDEV_TIMES_CRASH*
	The crash program to run, for a dump that the installed one is too old for.

*NETDEV_TIMES_SO*
	The extension to load in place of the installed one.

*TMPDIR*
	Where output is held until crash has ended.

# EXAMPLE

```
netdev-times vmlinux vmcore diagnose json | jq -r '.findings[].class'
```

# SEE ALSO

*netdev_times*(7), *netdev-times-record*(8), *crash*(8)
