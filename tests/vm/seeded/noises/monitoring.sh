# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host sends its metrics to a collector, and those are a user too.
in_far users serve at=198.51.100.17 port=7003 name=collector >/dev/null
users ask to=198.51.100.17 port=7003 count=1 pace=1000 name=monitoring >/dev/null
