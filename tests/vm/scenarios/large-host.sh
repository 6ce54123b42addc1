# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#: tracing=0
#: memory=1024
#: timeout=3000
#: sockets=10000
# 100 namespaces with six veths each, which makes 1,300 devices, and connected TCP sockets.
link_up
ip route add default via "$PEER"
for number in $(seq 100); do
	echo "netns add box$number"
	for port in 0 1 2 3 4 5; do
		echo "link add veth$number-$port up type veth peer name eth$port netns box$number"
	done
	echo "address add 10.1.$number.1/24 dev veth$number-0"
done >/tmp/devices
echo 1 >/proc/sys/net/core/devconf_inherit_init_net
ip -batch /tmp/devices
fact devices.made "$(now)"
for number in $(seq 100); do
	ip -n "box$number" -batch - <<-END
		link set lo up
		$(printf 'link set eth%d up\n' 0 1 2 3 4 5)
		address add 10.1.$number.2/24 dev eth0
		route add default via 10.1.$number.1
	END
	nsenter -n"/run/netns/box$number" service listen port=80 wakes=-1 name=server >/dev/null
	nsenter -n"/run/netns/box$number" service connect to="10.1.$number.2" port=80 \
		count=$((SOCKETS / 200)) name=client >/dev/null &
done
wait
sleep 2
fact tcp "$(awk '$1 == "TCP:" { print $9 }' /proc/net/sockstat)"
