# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A bond over the NIC.
case $VARIANT in 0) bond_mode=balance-xor ;; *) bond_mode=active-backup ;; esac
# ena cannot change its address.
[ "$NIC" != ena ] || bond_mode="active-backup fail_over_mac active"
modprobe bonding max_bonds=0
ip -batch - <<-END
	address flush dev eth0
	link set eth0 down
	link add bond0 type bond miimon 100 mode $bond_mode
	link set eth0 master bond0
END
use_uplink bond0
