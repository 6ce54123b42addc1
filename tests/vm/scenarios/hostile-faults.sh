# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Faults on a host, devices and programs whose names mean something to a shell, crash or a browser.
# Each name would make a file if it ran. Three connections also lose their route.
#: tracing=0
#: compress=-c
# shellcheck disable=SC2016 # nothing is to be expanded
link_up
good_start
echo '<i>$(>h)|tee h' >/proc/sys/kernel/hostname
modprobe -a veth tun
modprobe bonding max_bonds=0

ip link add out1 up type veth peer name in1 netns peer
ip address add 10.5.1.1/24 dev out1
ip -n peer address add 10.5.1.2/24 dev in1
ip -n peer link set in1 up
in_peer service listen port=6000 >/dev/null
service connect to=10.5.1.2 port=6000 count=3 every=300 name='`>p`;<b>' >/dev/null
sleep 1
ip route del 10.5.1.0/24

kill -STOP "$(start_guest)"
reader=$(service listen port=80 backlog=1 name='$(>r)|tee>r')
kill -STOP "$reader"
in_peer service connect to="$HERE" port=80 count=4 >/dev/null

number=0
for name in 'a>b' 'a;>c' '$(>d)' '`>e`' "f'|tee>f'" 'g"|tee>g"' '<b>h&amp;' 'i!tee>i' 'j,k' '*' \
	'l(|tee>l' '-m' "n\\" '#o' '[a]>b' "$(printf 'q\303\251>q')"; do
	number=$((number + 1))
	ip link add name "$name" up type bond
	ip address add "10.6.$number.1/24" dev "$name"
done
fact bonds "$number"
ip link set eth0 down
ip link set eth0 name 'x|tee>x'
ip link set 'x|tee>x' up
wait_until ping -c 1 -W 1 "$PEER"
ask_host link nic0 down
wait_until grep -qx 0 '/sys/class/net/x|tee>x/carrier'
hold
hold
