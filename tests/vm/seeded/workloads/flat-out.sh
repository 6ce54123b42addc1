# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Transfers with no pause, towards the server or away from it.
case $VARIANT in 0) sizes="up=100000 down=100" ;; *) sizes="up=100 down=100000" ;; esac
# shellcheck disable=SC2086 # two options
exchange "$ROLE" count=2 pace=0 $sizes name=flat-out
