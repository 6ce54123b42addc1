# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: a hard NFS mount's server did not respond for a while, and has since answered.
# The mount's timeouts are short, as the default ones take three minutes to complain.
#: tracing=0
#: modules=nfsd nfsv4
#? verdict=clear
routed_up
modprobe -a nfsd nfsv4
mkdir /export /nfsd /mnt
mount -t tmpfs tmpfs /export
in_far mount -t nfsd nfsd /nfsd
# These lines are what mountd would tell the kernel: who the client is, and what is exported.
tell() {
	in_far sh -c "cat >/proc/net/rpc/$1/channel"
}
never=2147483647
echo "nfsd $HERE $never lab" | tell auth.unix.ip
echo "lab /export $never $((0x2400)) 65534 65534 0" | tell nfsd.export
printf '%s\n' "lab 1 \\x00000000 $never /export" | tell nfsd.fh
in_far sh -c 'echo "-3 +4" >/nfsd/versions && echo 2 >/nfsd/threads'
start_client
check timeout 30 mount -t nfs4 -o "hard,timeo=20,retrans=1,addr=$FAR,clientaddr=$HERE" "$FAR:/" /mnt
check stat -f /mnt
ip -n peer rule add to "$FAR" ipproto 6 dport 2049 blackhole
stat -f /mnt >/dev/null &
wait_until logged "nfs: server $FAR not responding"
ip -n peer rule del to "$FAR" ipproto 6 dport 2049 blackhole
wait_until logged "nfs: server $FAR OK"
sleep 3
check stat -f /mnt
conclude answers_come client
