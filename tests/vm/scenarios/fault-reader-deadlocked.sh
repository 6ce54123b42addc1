# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A UDP server's reader thread deadlocks, while its timer thread still wakes. With lags=SECONDS it
# first falls behind and reads once more, which moves the full queue to reader_queue.
#: lags=0
#: tracing=0
#? verdict=partial|unknown
#? class=app-not-reading
#? dev=None|eth0
#? reach=program|service
#? ongoing=1
#? task=resolver
#? doubt=resolver
routed_up
server=$(requests serve-udp port=53 lags="$LAGS" name=resolver)
in_far requests ask-udp to="$HERE" port=53 size=500 name=client >/dev/null
before_fault client
fact pid "$(cd "/proc/$server/task" && echo * | tr ' ' '|')"
kill -USR1 "$server"
after_fault client
sleep $((12 + LAGS / 2))
check [ "$(snmp UdpRcvbufErrors)" -gt 0 ]
check grep -q futex "/proc/$server"/task/*/wchan
conclude unanswered
