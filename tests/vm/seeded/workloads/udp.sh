# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Queries over UDP, on one socket or on a new one each time.
exchange "$ROLE" udp=1 count=4 keep=$((VARIANT > 0)) pace=200 patience=1000 name=udp
