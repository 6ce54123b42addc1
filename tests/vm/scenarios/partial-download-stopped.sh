# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client works, and a download beside it gets SIGSTOP.
#: tracing=0
#? verdict=partial|clear
#? class=app-not-reading
#? dev=None|eth0
#? reach=program
#? ongoing=1
#? task=download
#? note=download
routed_up
start_client
download=$(start_download)
fact pid "$download"
before_fault client download
kill -STOP "$download"
after_fault download
sleep 11
in_far ss -Htno 'sport = 8080' >/results/sender
check grep -q persist /results/sender
conclude only_victim_waits client
