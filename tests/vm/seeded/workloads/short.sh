# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A new connection for each request.
#? weight=2
case $VARIANT in 0) patience=2000 ;; 1) patience=10000 ;; *) patience=0 ;; esac
exchange "$ROLE" count=4 keep=0 pace=500 up=300 down=3000 patience="$patience" name=short
