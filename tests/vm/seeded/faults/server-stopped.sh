# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host's own servers stop running.
#? weight=3
#? needs=topology:plain|bond|vlan|ovs|pods|tunnel
#? place=reader
strike() {
	for server in $SERVERS; do kill -STOP "$server"; done
}
