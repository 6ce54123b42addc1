# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# What must not freeze or panic: a saturated queue, whose bytes in flight never change; an
# idle link; a timeout on another device; tracing switched off by hand. Then rx does stop.
#: tracing=0
#: fault_module=1
#: interpreter=dash
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
lab_up
ip neighbour replace 10.9.0.2 lladdr 52:54:00:00:00:09 dev lab0 nud permanent
traffic udp-receive port=9 >/dev/null
check recorder start --dev lab0 --size 1M --watch --rx-silence 3 --panic

traffic udp-send to=10.9.0.2 port=9 count=0 gap=2000 burst=8 &
saturating=$!
e1000_write 03 interrupt-mask 0xffffffff
stream_out size=1400
wait_until logged "NETDEV WATCHDOG"
kill $!
for look in 1 2 3 4 5 6; do
	fact "inflight$look" "$(txq lab0 byte_queue_limits/inflight)"
	sleep 1
done
try saturated recorder status
kill "$saturating"

echo 0 >"$INSTANCE/tracing_on"
sleep 3
try by-hand recorder status
check recorder stop --discard

check recorder start --dev lab0 --size 1M --rx-silence 3
lab_set receive 1
sleep 4
try receiving recorder status
lab_set receive 0
wait_until frozen
sleep 0.2
try silent recorder status
