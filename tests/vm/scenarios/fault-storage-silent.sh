# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Programs write to a CIFS share, and to disks over iSCSI, NVMe/TCP and NBD.
# form=gone: nothing reaches the servers any more. form=stalled: the disk that holds their data
# stops, and TCP stays healthy.
#: form=gone
#: tracing=0
#: timeout=240
#: memory=900
#: packages=open-iscsi nbd-server nbd-client samba dmsetup
#: programs=iscsid iscsiadm nbd-server nbd-client smbd dmsetup
#: modules=crc32c_generic crct10dif_generic crc64_rocksoft_generic configfs brd dm-mod ext4 nfsd nfsv4 ecb cmac sha512_generic ctr ccm ghash-generic gcm nls_utf8 cifs target_core_file iscsi_target_mod iscsi_tcp sd_mod nvmet-tcp nvme-tcp nbd
#? verdict=fault
#? class=storage-silent
#? dev=None|eth0
#? reach=service
#? ongoing=1
#? shows=of /mnt/cifs not & of /mnt/iscsi not & of /mnt/nvme not & of /mnt/nbd not
#? must_follow=storage-silent
#? form=stalled: may_follow=app-not-reading
routed_up
# shellcheck disable=SC1091 # the path exists only in the guest
. /rig/storage.sh
set -- cifs iscsi nvme nbd
STALLABLE=1 storage_up "$@"
start_client
keep_writing "$@"
writes_go_on "$@"
before_fault client
case $FORM in
gone) cut_off add ;;
stalled) dmsetup --noudevsync suspend --nolockfs export ;;
esac
# When NVMe times out after 30 s, one fsync may return.
for pause in 4 15; do
	sleep "$pause"
	before=$(writes "$@")
	sleep 16
	check [ "$(writes "$@")" = "$before" ]
done
conclude answers_come client
