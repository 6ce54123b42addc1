# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host's address is on a virtual function of an igb, whose transmit queue stops (fault=1).
#: fault=1
#: nic=igb
#: peer_nic=e1000
#: modules=igbvf
#: tracing=0
#: memory=384
#: ending=none
#: timeout=120
#? verdict=fault
#? class=tx-not-completing
#? dev=vf0
#? queue=0
#? shows=0 done and not cleaned
#? fault=0: verdict=clear
link_up
echo 0 >"$(pci_in_slot 03)/sriov_drivers_autoprobe"
echo 1 >"$(pci_in_slot 03)/sriov_numvfs"
ip address flush dev eth0
ip link set eth0 up vf 0 mac 52:54:00:00:00:11
wait_until grep -qx 1 /sys/class/net/eth0/carrier
echo 1 >"$(pci_in_slot 03)/sriov_drivers_autoprobe"
modprobe igbvf
VF=$(pci_in_slot 03)/virtfn0
[ -e "$VF/net" ] || basename "$(readlink "$VF")" >/sys/bus/pci/drivers_probe
ip link set "$(ls "$VF/net")" name vf0 up
ip address add "$HERE/24" dev vf0
ip -n peer neighbour replace "$HERE" lladdr 52:54:00:00:00:11 dev peer0
wait_until grep -qx 1 /sys/class/net/vf0/carrier
wait_until ping -c 1 -W 1 "$PEER"
good_start
fact fault_time "$(now)"
# TXDCTL
[ "$FAULT" = 0 ] || traffic poke file="$VF/resource0" offset=0x3828 value=0
udp_out 40
sleep 1.5
end_guest true
