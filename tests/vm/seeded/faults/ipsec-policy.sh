# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# An IPsec policy is left behind without its state.
#: modules=xfrm_user
#? place=xfrm
strike() {
	ip xfrm policy add dst 198.51.100.0/24 dir out tmpl src "$HERE" dst "$PEER" proto esp mode tunnel
	ip xfrm policy add dst 2001:db8:2::/64 dir out tmpl src "$HERE6" dst "$PEER6" proto esp mode tunnel
}
