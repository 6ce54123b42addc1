# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An iptables chain's policy is set to DROP.
#: programs=iptables-legacy-restore ip6tables-legacy-restore
#: modules=iptable_filter ip6table_filter
#? place=firewall
strike() {
	for program in iptables ip6tables; do
		printf '*filter\n:%s DROP [0:0]\nCOMMIT\n' "$(hook_for remote | tr '[:lower:]' '[:upper:]')" |
			"$program-legacy-restore"
	done
}
