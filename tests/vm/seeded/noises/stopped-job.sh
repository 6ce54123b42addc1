# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Someone has stopped a download of their own.
#? place=reader
#? program=job
in_far requests offer port=7001 gap=0 name=mirror >/dev/null
job=$(requests download to="$FAR" port=7001 name=job)
sleep 0.5
kill -STOP "$job"
