# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The remote hosts are reached through a VXLAN or WireGuard tunnel to the gateway.
#: packages=wireguard-tools
#: programs=wg
#: modules=vxlan wireguard
if [ "$VARIANT" = 0 ]; then
	add_wireguard 0.0.0.0/0,::/0
else
	ip link add tun0 mtu 1450 type vxlan id 7 remote "$PEER" dstport 4789
	ip -n peer link add tun0 mtu 1450 type vxlan id 7 remote "$HERE" dstport 4789
fi
# The emulated NICs fill in no inner checksum.
ethtool -K tun0 tx off >/dev/null
in_peer ethtool -K tun0 tx off >/dev/null
export HERE=10.9.0.1 PEER=10.9.0.2 HERE6=fd00:9::1 PEER6=fd00:9::2 UPLINK=tun0 PEER_LINK=tun0
use_uplink tun0
use_peer_link tun0
