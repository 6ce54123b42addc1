# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The reader of an accept queue (form=accept), a tap or an NFQUEUE is stopped.
#: form=accept
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
#? form=tap: verdict=partial
#? form=accept: reach=service
#? form=nfqueue: reach=service|host
link_up
good_start
case $FORM in
accept) reader=$(service listen port=80 backlog=5 name=httpd) device=None ;;
tap) reader=$(start_guest) device=vnet0 ;;
nfqueue) reader=$(start_inspector) device=None ;;
esac
sleep 1
expect_fault app-not-reading "$device"
fact pid "$reader"
fact task "$(cat "/proc/$reader/comm")"
kill -STOP "$reader"
[ "$FORM" != accept ] || in_peer service connect to="$HERE" port=80 count=10 >/dev/null
hold
if [ "$FORM" = nfqueue ]; then
	keep nfqueue cat /proc/net/netfilter/nfnetlink_queue
	read -r _ _ _ _ _ _ user_dropped _ </results/nfqueue
	check [ "$user_dropped" -gt 0 ]
fi
