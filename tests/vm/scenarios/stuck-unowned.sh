# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A packed ring whose device is dead, with no BQL and no transmit NAPI, so its skbs have no socket.
# It never fills and sends go on, so only TCP's stamp dates the stall. Beside it a veth's NAPI
# thread gets no CPU, and its ring keeps what is sent to it.
#: nic=virtio
#: nic_options=packed=on
#: peer_nic=e1000
#: format=elf
#: tracing=0
link_up napi_tx=0
leave_cpu1
pin_irqs 03 0
start_sinks
udp_out 300 gap=500
ip -batch - <<-END
	link add veth0 type veth peer name veth1
	address add 10.0.1.1/24 dev veth0
	link set veth0 up
	link set veth1 up
	neighbour add 10.0.1.2 lladdr 52:54:00:00:00:03 dev veth0
END
ethtool -K veth0 tso off
ethtool -K veth1 gro on
echo 1 >/sys/class/net/veth1/threaded
thread=$(grep -l napi/veth1 /proc/[0-9]*/comm 2>/dev/null | cut -d / -f 3)
taskset -p 2 "$thread" >/dev/null
in_peer traffic tcp-receive port=5001 name=peer-reader >/dev/null
traffic tcp-send to="$PEER" port=5001 count=0 gap=300000 name=tcp-writer &
fact tcp_writer $!
sleep 2

fact fault_time "$(now)"
e1000_write 05 rx-control 0
sleep 4
fact udp_sender "$(udp_out 5 name=udp-sender stay=1)"
save_results
sysctl -qw kernel.sched_rt_runtime_us=-1
on_cpu 1 traffic hog &
sleep 0.5
traffic udp-send to=10.0.1.2 port=9 count=7
traffic udp-send to="$PEER" port=10 count=0 gap=200000 name=steady &
sleep 1
panic_now
