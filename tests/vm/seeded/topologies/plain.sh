# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The address is on the NIC.
#? weight=2
:
