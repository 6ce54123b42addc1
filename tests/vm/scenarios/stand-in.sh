# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A server NIC's stock driver on a stand-in device, healthy and then with one fault after another on
# its last queue. The guest is dumped at each, and at= chooses the dump.
#: nic=ena
#: peer_nic=ena
#: tracing=0
#: memory=384
#: ending=none
#: timeout=200
#? verdict=fault
#? class=tx-not-completing
#? ongoing=1
#? at=idle: verdict=clear
#? at=loaded: verdict=clear
#? at=loaded: busy=1
#? at=irq-withheld: class=irq-lost
#? at=after-reset: was_reset=1
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/stand_in.sh
stand_in_up
pings 5 "$PEER"
send_numbered 21
udp_in 20
sleep 1
take_dump idle

start_flood
sleep 2
take_dump loaded
stop_flood
sleep 1

start_fault irq-withheld
send_numbered 20
udp_in 5
sleep 2
take_dump irq-withheld
end_fault

# The dump comes before any watchdog.
start_fault tx-dead
send_numbered 1500 size=1400
sleep 1.5
take_dump dead-full
end_fault

# That has raised BQL's limit, so the queue has room for all that follows.
start_fault tx-dead
send_numbered 3
sleep 7
take_dump dead-three
end_fault

start_fault tx-dead
send_numbered 0 size=20 gap=200000 name=slow-sender &
sleep 8
take_dump dead-slow
check [ "$(timeouts)" = 0 ]

# The fault outlasts the driver's reset.
send_numbered 1500 size=1400
case $NIC in
ena) wait_until logged 'Trigger reset' ;;
gve) wait_until logged 'Performing reset' ;;
*) wait_until logged 'NETDEV WATCHDOG' ;;
esac
sleep 2
send_numbered 20
sleep 2
take_dump after-reset
