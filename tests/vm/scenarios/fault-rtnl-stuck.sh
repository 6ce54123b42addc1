# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An ethtool call sleeps for ever under the RTNL, and four tasks wait for it.
#: tracing=0
link_up
good_start
expect_fault rtnl-stuck None
hold_rtnl
fact task holder
fact shows "4 tasks"
hold
