# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Markup in the name of a device (and so of its interrupt), and control bytes in the names
# of a task and of a second device.
link_up
start_sinks
markup='<b>x&"'"'"
escape=$(printf 'e\033[31m\007\377')
task=$(printf 't\033[2J\007\r\377<i>')
ip link set eth0 down
ip link set eth0 name "$markup"
ip link set "$markup" up
pin_irqs 03 1
wait_until ping -c 1 -W 1 "$PEER"
modprobe dummy numdummies=0
ip link add "$escape" type dummy
ip address add 10.1.0.1/24 dev "$escape"
ip link set "$escape" up
traffic udp-receive port=10 name="$task" >/dev/null

start_tracing
udp_out 20 name="$task"
udp_in 20 port=10
udp_out 20 to=10.1.0.2
tcp_in 10
fact dev "$markup"
fact second_dev_hex "$(printf %s "$escape" | xxd -p)"
fact task_hex "$(printf %s "$task" | xxd -p)"
