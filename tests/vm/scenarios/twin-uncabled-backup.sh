# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client's second NIC has a default route at a worse metric, and never had a link.
#: tracing=0
#: extra=e1000
#? verdict=clear
#? note=eth1
routed_up_with_backup
start_client
sleep 10
conclude answers_come client
