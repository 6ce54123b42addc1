# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Requests on connections that stay open. Some users never give up on one.
#? weight=2
case $VARIANT in 0) patience=5000 ;; *) patience=0 ;; esac
exchange "$ROLE" count=6 pace=300 up=300 down=3000 patience="$patience" name=long
