# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A tc filter drops everything that goes one way.
#: modules=sch_ingress cls_matchall act_gact
#? place=tc
strike() {
	case $VARIANT in 0) way=egress ;; *) way=ingress ;; esac
	tc qdisc add dev eth0 clsact
	tc filter add dev eth0 "$way" matchall action drop
}
