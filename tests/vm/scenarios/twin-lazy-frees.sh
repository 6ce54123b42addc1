# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: without tx interrupts, virtio_net frees a sent packet only when it sends the next.
#: nic=virtio
link_up napi_tx=0
check grep -qx N /sys/module/virtio_net/parameters/napi_tx
good_start
expect_clear
udp_out 5
hold
hold
queue_facts eth0
