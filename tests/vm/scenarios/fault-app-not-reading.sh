# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A receiver is stopped while its sender carries on.
#: protocol=udp
#? verdict=partial
#? reach=program
link_up
good_start
reader=$(traffic "$PROTOCOL-receive" port=7000 rcvbuf=16384 name=stopped-app)
in_peer traffic "$PROTOCOL-send" to="$HERE" port=7000 count=0 gap=10000 size=1000 &
sleep 1
expect_fault app-not-reading eth0
fact pid "$reader"
fact task stopped-app
fact port 7000
kill -STOP "$reader"
sleep 1
hold
keep sockets ss -tuanmi
fact unread_bytes "$(ss -Htuan 'sport = 7000' | awk '$2 != "LISTEN" { print $3 }')"
