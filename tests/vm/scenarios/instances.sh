# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The top instance records nothing. "packets" has every event.
# With both=1, "light" has the interrupts, polls, drops and timeouts as well.
# subbuf_kb needs a kernel with buffer_subbuf_size_kb.
#: both=0
#: subbuf_kb=
link_up
start_sinks
mkdir "$TRACEFS/instances/packets"
[ -z "$SUBBUF_KB" ] || echo "$SUBBUF_KB" >"$TRACEFS/instances/packets/buffer_subbuf_size_kb"
trace_in "$TRACEFS/instances/packets"
[ "$BOTH" = 0 ] || trace_in "$TRACEFS/instances/light" irq:irq_handler_entry \
	irq:irq_handler_exit napi:napi_poll skb:kfree_skb net:net_dev_xmit_timeout
mixed_traffic 15
