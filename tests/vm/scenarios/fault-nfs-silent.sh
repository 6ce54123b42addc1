# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# A hard NFS mount hangs, and with it dd, ls and df.
# form=gone: nothing reaches the server any more. form=stopped: its nfsd has ended, so its host
# refuses each connection. form=frozen: its file system is frozen, and TCP stays healthy.
# form=firewall: this host's firewall drops NFS. form=cable: this host's NIC loses its link.
# After three minutes the client logs a complaint, and gives up its connection for a new one.
#: form=gone
#: lasts=35
#: tracing=0
#: programs=nft
#: modules=crc32c_generic crct10dif_generic crc64_rocksoft_generic configfs brd ext4 nfsd nfsv4 nf_tables
#? verdict=fault
#? class=storage-silent
#? dev=None|eth0
#? reach=service
#? ongoing=1
#? shows=NFS server 198.51.100.7 of /mnt/nfs not answering
#? task=:dd & :ls & :df
#? lasts=200: reason=nfs: server 198.51.100.7 not responding
#? form=frozen: may_follow=app-not-reading
#? form=firewall: class=blocked-here
#? form=cable: class=link-down
#? form=cable: reach=host
#? form=cable: task=
routed_up
# shellcheck disable=SC1091 # the path exists only in the guest
. /rig/storage.sh
storage_up nfs
start_client
keep_writing nfs
writes_go_on nfs
before_fault client
case $FORM in
gone) cut_off add ;;
stopped) put /nfsd/threads 0 ;;
frozen) fsfreeze --freeze /export ;;
cable) unplug_cable ;;
firewall)
	modprobe nf_tables
	nft "add table inet lab; add chain inet lab out { type filter hook output priority 0; };
		add rule inet lab out tcp dport 2049 drop"
	;;
esac
after_fault nfs
ls -l /mnt/nfs >/dev/null &
df /mnt/nfs >/dev/null &
df=$!
sleep "$LASTS"
check grep -q '^State:.D' "/proc/$df/status"
[ "$FORM" != cable ] || conclude unanswered
conclude only_victim_waits client
