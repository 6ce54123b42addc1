# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The firewall's rules are flushed, and its policy is to drop.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_ct
#? weight=2
#? place=firewall
case $VARIANT in 0) end=local ;; *) end=remote ;; esac
chain main "$(hook_for "$end")" drop
nft "add rule inet fw main ct state established,related accept; add rule inet fw main accept"
strike() {
	nft flush chain inet fw main
}
