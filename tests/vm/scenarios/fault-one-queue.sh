# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One of four queues is stopped while another carries on. The driver has no BQL.
#: fault_module=1
modprobe dummy numdummies=0
ip link add many0 numtxqueues 4 txqueuelen 1000 type dummy
ip address add 10.1.0.1/24 dev many0
ip link set many0 up
tc qdisc replace dev many0 root mq
echo 1 >/sys/class/net/many0/queues/tx-0/xps_cpus
echo 2 >/sys/class/net/many0/queues/tx-2/xps_cpus
start_tracing
for cpu in 0 1; do
	on_cpu "$cpu" traffic udp-send to=10.1.0.2 port=9 count=0 gap=50000 &
done
sleep 1
expect_fault queue-not-woken many0 2
fact may_be_alternative 1
inject stop-queue many0 2
hold
