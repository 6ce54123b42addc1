# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A new rule drops or rejects one of the ports in use.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_reject_inet
#? weight=2
#? place=firewall
strike() {
	case $VARIANT in 0) action=reject ;; *) action=drop ;; esac
	for end in local remote; do
		chain "$end" "$(hook_for "$end")"
		nft "add rule inet fw $end meta l4proto { tcp, udp } th dport { 8001, 2049 } counter $action"
	done
}
