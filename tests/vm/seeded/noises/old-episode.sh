# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Before the workloads began, the link was lost once or the NIC was set up again.
if [ "$PEER_NIC" != ena ] && [ "$NIC" != e1000e ] && [ "$VARIANT" != 0 ]; then
	unplug_cable
	sleep 1
	plug_cable
else
	ethtool -G eth0 tx 512 2>/dev/null || true
fi
