# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The conntrack table gets too small for its flows.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_ct
#? place=table
chain tracked "$(hook_for remote)"
nft add rule inet fw tracked ct state invalid counter
strike() {
	sysctl -qw net.netfilter.nf_conntrack_max=4
}
