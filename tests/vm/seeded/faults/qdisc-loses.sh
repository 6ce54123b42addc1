# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A qdisc that was meant for a test drops everything.
#? place=qdisc
strike() {
	case $VARIANT in
	0) tc qdisc replace dev eth0 root pfifo limit 0 ;;
	*) tc qdisc replace dev eth0 root netem loss 100% ;;
	esac
}
