# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The host writes to an NFS mount, over IPv4.
#: modules=crc32c_generic crct10dif_generic crc64_rocksoft_generic configfs brd ext4 nfsd nfsv4
#? weight=0.6
#? needs=kernel:bookworm|bookworm-rt|trixie
# shellcheck disable=SC1091 # this path exists only in the guest
. /rig/storage.sh
storage_up nfs
users write file=/mnt/nfs/data name=storage >/dev/null
