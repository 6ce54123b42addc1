# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# CPU 1, which takes a client's interrupts, locks up. With form=idle, it spins in an interrupt that
# came while it was idle. With form=bh-off a kernel thread spins; pass ending=watchdog.
#: form=idle
#: tracing=0
#: fault_module=1
#: ending=nmi
#: cmdline=tsc=reliable
#? verdict=fault
#? class=softirq-starved
#? dev=None|eth0
#? reach=host|device
#? ongoing=1
#? may_follow=softirq-starved
leave_cpu1
routed_up
start_client
# Saving anything waits for every CPU, so it cannot be done later.
keep_state
before_fault client
# The reset after the transmit timeout may spin on CPU 0 as well, and then nothing could ask.
if [ "$ENDING" = nmi ]; then
	sysctl -qw kernel.unknown_nmi_panic=1
	ask_host nmi 13
fi
case $FORM in
idle) inject lock-up idle 1 ;;
bh-off) inject spin for-ever 1 ;;
esac
after_fault client
sleep 10
check unanswered
while [ "$ENDING" = nmi ] && sleep 0.5; do check unanswered; done
end_guest unanswered
