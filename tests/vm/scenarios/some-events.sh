# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Traffic with only some events on.
#: events=perf
link_up
start_sinks
case $EVENTS in
none) set -- sched:sched_process_exec sched:sched_process_exit ;;
tx) set -- net:net_dev_queue net:net_dev_xmit ;;
rx) set -- net:netif_receive_skb napi:napi_poll ;;
perf)
	# What perf's netdev-times records: all but the start of a transmit and the timeout.
	# shellcheck disable=SC2046 # one word for each event
	set -- $(echo "$ALL_EVENTS" | xargs -n 1 | grep -v -e start_xmit -e timeout)
	;;
esac
start_tracing "$@"
fact events "$*"
mixed_traffic 10
