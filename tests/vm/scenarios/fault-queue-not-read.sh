# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The reader of an accept queue (form=accept), a tap or an NFQUEUE is stopped.
#: form=accept
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_ct nft_queue nfnetlink_queue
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
