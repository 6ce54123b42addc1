# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An agent keeps trying a server that was shut down long ago, on the link or beyond the gateway.
#? place=outside
#? program=agent
ip -n peer route add blackhole 198.51.100.99
case $VARIANT in 0) gone=${PEER%.*}.99 ;; *) gone=198.51.100.99 ;; esac
users ask to="$gone" port=7002 count=1 patience=15000 timed=0 name=agent >/dev/null
