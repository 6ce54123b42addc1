# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a forced reboot shuts the NIC down, and then waits for a dead disk until a hung-task panic.
#: tracing=0
#: ending=hung-task
#: extra=dead-disk
#: modules=crc32c_generic crct10dif_generic crc64_rocksoft_generic nvme
#? verdict=clear
routed_up
modprobe -qa crc32c_generic crct10dif_generic crc64_rocksoft_generic nvme
wait_until [ -b /dev/nvme0n1 ]
start_client
sleep 3
keep_state
dd if=/dev/zero of=/dev/nvme0n1 bs=4096 count=8 oflag=direct &
sleep 0.5
check answers_come client
reboot -n -f &
wait_until grep -q nvme_ "/proc/$!/stack"
check grep -q device_shutdown "/proc/$!/stack"
after_fault client
end_guest unanswered
