# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a client and a server behind all that can stop them, each set up to let them through.
# A second default route is worse, an address has a lifetime, and the client's traffic is in IPsec.
#: tracing=0
#: programs=nft
#: modules=crc32c_generic nf_tables nft_ct nft_queue nfnetlink_queue xfrm_user esp4 authenc echainiv jitterentropy_rng drbg sch_ingress cls_matchall act_gact
#: extra=e1000
#? verdict=clear
#? why=port=80 netns=host
routed_up
modprobe -qa crc32c_generic nf_tables nft_ct nft_queue nfnetlink_queue xfrm_user esp4 authenc \
	echainiv jitterentropy_rng drbg sch_ingress cls_matchall act_gact || true
third_nic_up
ipv6_up
sysctl -qw net.ipv4.conf.all.rp_filter=1
ip -batch - <<-END
	address change $HERE/24 dev eth0 valid_lft 3600 preferred_lft 3600
	address add 203.0.113.1/24 dev eth1
	route add default via 203.0.113.254 metric 200
	route add blackhole default table 100
	route add 198.51.100.0/24 via $PEER table 100
	rule add pref 100 lookup main suppress_prefixlength 0
	rule add pref 101 lookup 100
END
tc qdisc add dev eth0 clsact
tc filter add dev eth0 ingress matchall action pass
nft -f - <<-END
	table inet fw {
		chain in {
			type filter hook input priority 0; policy drop;
			ct state established,related accept
			meta l4proto { esp, icmp, icmpv6 } accept
			tcp dport { 22, 80 } accept
		}
		chain inspect {
			type filter hook input priority 10;
			queue flags bypass to 0
		}
	}
END
# protect COMMAND FROM TO SPI sport|dport DIRECTION
protect() {
	"$1" xfrm state add src "$2" dst "$3" proto esp spi "$4" enc cipher_null "" auth digest_null ""
	"$1" xfrm policy add src "$2" dst "$3" proto 6 "$5" 8080 dir "$6" tmpl proto esp
}
far_ip() { ip -n far "$@"; }
protect ip "$HERE" "$FAR" 0x101 dport out
protect ip "$FAR" "$HERE" 0x102 sport in
protect far_ip "$HERE" "$FAR" 0x101 dport in
protect far_ip "$FAR" "$HERE" 0x102 sport out
start_server
in_far requests serve port=8080 name=far-server >/dev/null
requests ask to="$FAR" port=8080 name=secure-client >/dev/null
requests serve port=9090 name=unexposed >/dev/null
in_far requests ask to="$HERE" port=9090 keep=0 name=scanner >/dev/null
sleep 10
killall scanner
conclude answers_come client secure-client
