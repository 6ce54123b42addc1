# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Connections that are open, and are used every four seconds.
exchange "$ROLE" count=3 pace=3500 name=idle
