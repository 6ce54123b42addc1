# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The program that reads an NFQUEUE is stopped.
#: programs=nft
#: modules=crc32c_generic nf_tables nft_counter nft_queue nfnetlink_queue
#? place=reader
inspector=$(service nfqueue queue=0 name=inspector)
chain inspected "$(hook_for remote)"
nft add rule inet fw inspected queue num 0
strike() {
	kill -STOP "$inspector"
}
