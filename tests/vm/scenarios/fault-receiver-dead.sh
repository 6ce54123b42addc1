# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client has a backup NIC without a cable, and a download that was stopped. Then eth0's receiver
# dies under twelve connections. A dump holds no register, so it may name only the silence.
#: tracing=0
#: extra=e1000
#? verdict=fault
#? class=rx-stalled|peer-silent|neighbour-failed
#? reach=host|device
#? ongoing=1
#? may_follow=app-not-reading
routed_up_with_backup
start_client keep=12
download=$(start_download)
kill -STOP "$download"
sleep 4
before_fault client
e1000_write 03 rx-control 0
after_fault client
sleep 13
conclude unanswered
