# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client's gateway dies, and in time its entry fails. With pod=1, the reader of an NFQUEUE in
# a pod was stopped before that, which has nothing to do with it.
#: pod=0
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_queue nfnetlink_queue
#? verdict=fault
#? class=neighbour-failed
#? reach=host|device
#? ongoing=1
#? shows=192.0.2.2
#? pod=1: must_follow=app-not-reading
routed_up
start_client
if [ "$POD" = 1 ]; then
	add_pod 1
	reader=$(inspect_input in_namespace pod1)
	in_namespace pod1 requests serve-udp port=53 name=resolver >/dev/null
	requests ask-udp to=10.244.0.11 port=53 name=pod-client >/dev/null
	wait_until answers_come pod-client
	kill -STOP "$reader"
fi
before_fault client
ip -n peer address flush dev peer0
after_fault client
wait_until gateway_failed
fact began_by "$(now)"
sleep 10
if [ "$POD" = 1 ] && answers_come pod-client; then check false; fi
conclude unanswered
