# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A million packets wait in the qdisc of one device, and a tenth as many in that of another. tbf
# splits each send into 50 packets, which makes them quickly.
#: format=elf
#: tracing=0
#: memory=1536
#: timeout=1500
sysctl -qw net.ipv6.conf.default.disable_ipv6=1
modprobe dummy numdummies=0

# fill DEVICE SUBNET SENDS
fill() {
	ip -batch - <<-END
		link add $1 type dummy
		address add 10.0.$2.1/24 dev $1
		link set $1 up
	END
	tc qdisc add dev "$1" root tbf rate 8bit burst 100 limit 1000000000
	traffic udp-send to="10.0.$2.2" port=9 count="$3" size=900 gso=18 sndbuf=1000000000 \
		name="$1" stay=1 >/dev/null
}

fill few 1 2000
fill many 2 20000
fact few "$(backlog few)"
fact many "$(backlog many)"
