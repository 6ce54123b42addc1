# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# All of a server's input goes through an NFQUEUE of the default sizes, whose reader is stopped.
# form=full: a stream of log messages fills the reader's socket, and the dump lacks the far host.
# form=filling: the socket is not full yet. With fault=0 the reader goes on.
#: form=full
#: fault=1
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nft_queue nfnetlink_queue
#? fault=0: verdict=clear
#? fault=1: verdict=fault
#? class=app-not-reading
#? dev=None|eth0
#? reach=service|host
#? ongoing=1
#? task=inspector
routed_up
reader=$(inspect_input)
start_server
if [ "$FORM" = full ]; then
	traffic udp-receive port=514 name=syslogd >/dev/null
	in_far traffic udp-send to="$HERE" port=514 count=0 gap=20000 &
fi
before_fault client
[ "$FAULT" = 1 ] || conclude answers_come client
fact pid "$reader"
kill -STOP "$reader"
after_fault client
sleep 11
keep nfqueue cat /proc/net/netfilter/nfnetlink_queue
read -r _ _ waiting _ _ _ user_dropped _ </results/nfqueue
check [ "$waiting" -gt 0 ]
check [ "$waiting" -lt 1024 ]
case $FORM in
full)
	check [ "$user_dropped" -gt 0 ]
	forget_far_host
	;;
filling) check [ "$user_dropped" = 0 ] ;;
esac
conclude unanswered
