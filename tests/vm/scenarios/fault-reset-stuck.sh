# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# form=blocked: taking eth0 down waits for ever in napi_disable(), holding the RTNL.
# form=loop: the device hangs again after each of the watchdog's resets.
#: form=blocked
#: fault_module=1
link_up
good_start
expect_fault reset-stuck eth0
if [ "$FORM" = blocked ]; then
	inject claim-napi eth0
	/bin/ip link set eth0 down &
	fact rtnl_owner $!
	owner=$!
	sleep 1
	/bin/ip link set lo mtu 9000 &
	fact rtnl_waiter $!
	hold
	# It wakes every few microseconds, and has no stack to show while it runs.
	wait_until grep -q napi_disable "/proc/$owner/stack"
else
	e1000_write 03 interrupt-mask 0xffffffff count=0 gap=20000 &
	stream_out size=1400
	timed_out_thrice() {
		[ "$(txq eth0 tx_timeout)" -ge 3 ]
	}
	wait_until timed_out_thrice
	sleep 3
	queue_facts eth0
fi
