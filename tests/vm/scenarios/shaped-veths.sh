# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#: modules=sch_cake buffer_kb=16384
# TCP through four qdiscs on veths. Nothing is forwarded, and TCP frees many skbs without an event.
# Facts: QDISC.sent, QDISC.dropped and QDISC.backlog, as tc counts them.
sysctl -qw net.ipv6.conf.default.disable_ipv6=1
add_namespace far
number=0
for qdisc in "netem delay 5ms loss 2%" "cake bandwidth 2mbit rtt 10ms memlimit 20000" \
	"tbf rate 4mbit burst 5000 limit 20000" "fq maxrate 4mbit"; do
	number=$((number + 1)) kind=${qdisc%% *}
	# cake splits GSO packets, and so drops segments that no event has shown.
	segments=$([ "$kind" = cake ] && echo 64 || echo 1)
	ip -batch - <<-END
		link add $kind gso_max_segs $segments type veth peer name $kind-far netns far
		address add 10.$number.0.1/24 dev $kind
		link set $kind up
	END
	ip -n far -batch - <<-END
		address add 10.$number.0.2/24 dev $kind-far
		link set $kind-far up
	END
	wait_until ping -c 1 -W 1 "10.$number.0.2"
	# shellcheck disable=SC2086 # the qdisc and its parameters
	tc qdisc add dev "$kind" root $qdisc
	ip netns exec far traffic tcp-receive port="500$number" name=reader >/dev/null
done
start_tracing
for number in 1 2 3 4; do
	traffic tcp-send to="10.$number.0.2" port="500$number" count=250 size=4000 &
done
wait
sleep 1
stop_tracing
for kind in netem cake tbf fq; do
	keep "tc.$kind" tc -s qdisc show dev "$kind"
	fact "$kind.sent" "$(sed -n 's/.* \([0-9]*\) pkt.*/\1/p' "/results/tc.$kind")"
	fact "$kind.dropped" "$(sed -n 's/.*(dropped \([0-9]*\).*/\1/p' "/results/tc.$kind")"
	fact "$kind.backlog" "$(backlog "$kind")"
done
