# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An administrator is logged in to the host, and types nothing.
users serve at=0.0.0.0 port=22 name=sshd >/dev/null
in_far users ask from=198.51.100.18 to="$HERE" port=22 count=1 pace=999000 timed=0 name=ssh >/dev/null
