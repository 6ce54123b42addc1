# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Healthy: NFS, CIFS, iSCSI, NVMe/TCP and NBD are mounted.
# form=slow: all are written to without a pause, over a link that is too slow for that.
# form=recovered: their servers were out of reach for a while, and the mounts have been idle since.
#: form=slow
#: tracing=0
#: memory=900
#: packages=open-iscsi nbd-server nbd-client samba
#: programs=iscsid iscsiadm nbd-server nbd-client smbd
#: modules=crc32c_generic crct10dif_generic crc64_rocksoft_generic configfs brd ext4 nfsd nfsv4 ecb cmac sha512_generic ctr ccm ghash-generic gcm nls_utf8 cifs target_core_file iscsi_target_mod iscsi_tcp sd_mod nvmet-tcp nvme-tcp nbd
#? verdict=clear
routed_up
# shellcheck disable=SC1091 # the path exists only in the guest
. /rig/storage.sh
set -- cifs nfs iscsi nvme nbd
storage_up "$@"
start_client
if [ "$FORM" = slow ]; then
	tc -n peer qdisc replace dev uplink root tbf rate 1mbit burst 16k latency 300ms
	keep_writing "$@"
	sleep 30
	writes_go_on "$@"
else
	cut_off add
	writers=
	for protocol; do
		write_to "$protocol" &
		writers="$writers $!"
	done
	sleep 15
	cut_off del
	for writer in $writers; do
		check wait "$writer"
	done
	sleep 35
fi
conclude answers_come client
