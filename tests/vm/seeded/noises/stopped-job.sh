# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Someone has stopped a download of their own.
#! place=reader
#! program=job
in_far users serve at="$FAR" port=7001 down=260000 name=mirror >/dev/null
job=$(users ask to="$FAR" port=7001 down=260000 count=1 pace=0 timed=0 name=job)
sleep 0.5
kill -STOP "$job"
