# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A client of a host with many routes, and a tenth as many rules, of which the last drops it.
#: routes=10000
#: tracing=0
#: memory=1024
#: timeout=1200
#: programs=nft
#: modules=crc32c_generic nf_tables
routed_up
modprobe -a crc32c_generic nf_tables
seq 0 $((ROUTES - 1)) | awk -v peer="$PEER" '{
	printf "route add %d.%d.%d.0/24 via %s\n", 20 + $1 / 65536, $1 / 256 % 256, $1 % 256, peer
}' | ip -batch -
start_client
before_fault client
nft -f - <<-END
	table inet fw {
		chain out {
			type filter hook output priority 0;
			$(seq 2 $((ROUTES / 10)) | awk '{
				printf "ip daddr 10.96.%d.%d tcp dport 80 counter drop\n", $1 / 250, $1 % 250
			}')
			ip daddr $FAR tcp dport 80 drop
		}
	}
END
after_fault client
sleep 8
end_guest unanswered
