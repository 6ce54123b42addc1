# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An XDP program drops everything.
#? place=xdp
strike() {
	probe xdp dev=eth0 verdict=1 generic=1 >/dev/null
}
