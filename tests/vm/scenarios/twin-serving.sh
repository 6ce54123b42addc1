# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client, a TCP server, a UDP server and a download, with a firewall that lets them
# through. With pause=SECONDS, the guest stands still for so long just before the dump.
#: pause=0
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables
#? verdict=clear
routed_up
modprobe -a crc32c_generic nf_tables
nft "add table inet lab; add chain inet lab out { type filter hook output priority 0; policy drop; };
	add rule inet lab out ip daddr $FAR accept"
start_client
requests ask to="$FAR" port=80 keep=0 every=250 name=one-shot >/dev/null
requests serve port=80 name=server >/dev/null
in_far requests ask to="$HERE" port=80 name=far-client >/dev/null
requests serve-udp port=53 name=resolver >/dev/null
in_far requests ask-udp to="$HERE" port=53 name=far-resolver >/dev/null
start_download >/dev/null
sleep 8
keep_state
check answers_come client one-shot far-client far-resolver download
[ "$PAUSE" = 0 ] || pause_guest "$PAUSE"
check answers_come far-resolver
end_guest answers_come client
