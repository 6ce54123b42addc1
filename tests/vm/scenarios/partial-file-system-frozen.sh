# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client works, and a download beside it writes to a frozen file system until a hung-task panic.
#: tracing=0
#: ending=hung-task
#: modules=crc32c_generic brd ext4
#? verdict=partial
#? class=app-not-reading
#? dev=None|eth0
#? reach=program
#? ongoing=1
#? task=download
routed_up
modprobe -a crc32c_generic brd ext4
mke2fs /dev/ram0 >/dev/null
mkdir /data
mount -t ext4 /dev/ram0 /data
start_client
download=$(start_download file=/data/image)
fact pid "$download"
before_fault client download
fsfreeze --freeze /data
after_fault download
sleep 5
check grep -q '^State:.D' "/proc/$download/status"
conclude only_victim_waits client
