# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Guest library: real storage servers on the far host, and their clients with default timeouts.
# A scenario sources it after routed_up. A PROTOCOL is nfs, cifs, iscsi, nvme or nbd.

TARGET_NAME=iqn.2003-01.example.lab:disk
SUBSYSTEM=nqn.2003-01.example.lab:disk

# put FILE TEXT: as the far host, since a target's listener is made in the writer's namespace.
put() {
	echo "$2" | in_far dd of="$1" 2>/dev/null
}

# mount_disk PROTOCOL DEVICE
mount_disk() {
	wait_until dd if="$2" of=/dev/null count=1
	mke2fs "$2" >/dev/null
	mount -t ext4 "$2" "/mnt/$1"
}

attach_nfs() {
	modprobe -a nfsd nfsv4
	mkdir /nfsd
	in_far mount -t nfsd nfsd /nfsd
	# These lines are what mountd would tell the kernel: who the client is, and what is exported.
	never=2147483647
	put /proc/net/rpc/auth.unix.ip/channel "nfsd $HERE $never lab"
	put /proc/net/rpc/nfsd.export/channel "lab /export $never $((0x2400)) 65534 65534 0"
	put /proc/net/rpc/nfsd.fh/channel "lab 1 \\x00000000 $never /export"
	put /nfsd/versions "-3 +4"
	# No file can be opened in the server's grace period.
	put /nfsd/nfsv4gracetime 10
	put /nfsd/threads 1
	mount -t nfs4 -o "hard,vers=4.2,addr=$FAR,clientaddr=$HERE" "$FAR:/" /mnt/nfs
}

attach_cifs() {
	modprobe -a ecb cmac sha512_generic ctr ccm ghash-generic gcm nls_utf8 cifs
	mkdir -p /run/samba /var/lib/samba/private /var/cache/samba /var/log/samba
	cat >/etc/smb.conf <<-END
		[global]
		server role = standalone server
		map to guest = bad user
		dos charset = ASCII
		load printers = no
		smb ports = 445
		[share]
		path = /export
		guest ok = yes
		read only = no
		force create mode = 0666
	END
	in_far smbd --foreground --debug-stdout -s /etc/smb.conf &
	wait_until mount -t cifs -o "ip=$FAR,vers=2.1,user=guest,sec=none" "//$FAR/share" /mnt/cifs
}

attach_iscsi() {
	modprobe -a target_core_file iscsi_target_mod iscsi_tcp sd_mod
	store=/sys/kernel/config/target/core/fileio_0/disk
	group=/sys/kernel/config/target/iscsi/$TARGET_NAME/tpgt_1
	mkdir -p "$store" "$group/lun/lun_0" /etc/iscsi /run/lock/iscsi
	put "$store/control" "fd_dev_name=/export/iscsi.img,fd_dev_size=$((8 << 20))"
	put "$store/enable" 1
	ln -s "$store" "$group/lun/lun_0/disk"
	in_far mkdir "$group/np/$FAR:3260"
	put "$group/attrib/authentication" 0
	put "$group/attrib/demo_mode_write_protect" 0
	put "$group/attrib/generate_node_acls" 1
	put "$group/enable" 1
	echo InitiatorName=iqn.2003-01.example.lab:host >/etc/iscsi/initiatorname.iscsi
	# As the package's own file has them.
	printf 'node.conn[0].timeo.noop_out_%s = 5\n' interval timeout >/etc/iscsi/iscsid.conf
	iscsid -f &
	iscsiadm -m node -T "$TARGET_NAME" -p "$FAR" -o new
	wait_until iscsiadm -m node -T "$TARGET_NAME" -p "$FAR" --login
	mount_disk iscsi /dev/sda
}

attach_nvme() {
	modprobe -a nvmet-tcp nvme-tcp
	subsystem=/sys/kernel/config/nvmet/subsystems/$SUBSYSTEM
	port=/sys/kernel/config/nvmet/ports/1
	mkdir -p "$subsystem/namespaces/1" "$port"
	put "$subsystem/attr_allow_any_host" 1
	put "$subsystem/namespaces/1/device_path" /export/nvme.img
	put "$subsystem/namespaces/1/buffered_io" 1
	put "$subsystem/namespaces/1/enable" 1
	put "$port/addr_trtype" tcp
	put "$port/addr_adrfam" ipv4
	put "$port/addr_traddr" "$FAR"
	put "$port/addr_trsvcid" 4420
	in_far ln -s "$subsystem" "$port/subsystems/disk"
	echo "transport=tcp,traddr=$FAR,trsvcid=4420,nqn=$SUBSYSTEM" >/dev/nvme-fabrics
	mount_disk nvme /dev/nvme0n1
}

attach_nbd() {
	modprobe nbd
	cat >/etc/nbd <<-END
		[generic]
		listenaddr = $FAR
		[disk]
		exportname = /export/nbd.img
		sync = true
	END
	in_far nbd-server -C /etc/nbd
	wait_until nbd-client -N disk "$FAR" /dev/nbd0
	mount_disk nbd /dev/nbd0
}

# storage_up PROTOCOL...: each is mounted on /mnt/PROTOCOL. The servers keep their data in /export.
# With STALLABLE set, that is on the device-mapper device "export", which can be suspended.
storage_up() {
	ln -s /proc/mounts /etc/mtab
	printf '%s\n' root:x:0:0::/: nobody:x:65534:65534::/: >/etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >/etc/group
	# Newer kernels have these built in.
	modprobe -qa crc32c_generic crct10dif_generic crc64_rocksoft_generic || true
	modprobe -a configfs ext4
	modprobe brd rd_nr=1 rd_size=65536
	mount -t configfs configfs /sys/kernel/config
	export_disk=/dev/ram0
	if [ -n "${STALLABLE-}" ]; then
		modprobe dm-mod
		dmsetup --noudevsync create export --table "0 131072 linear $export_disk 0"
		export_disk=/dev/dm-0
	fi
	mke2fs "$export_disk" >/dev/null
	mkdir /export
	mount -t ext4 "$export_disk" /export
	chmod 777 /export
	truncate -s 8M /export/nvme.img /export/nbd.img
	# One that fails does not keep the others from showing their errors in the same run.
	for protocol; do
		mkdir -p "/mnt/$protocol"
		"attach_$protocol" &
		wait $! || echo "rig: $protocol could not be attached" >&2
	done
	for protocol; do
		check write_to "$protocol"
		check grep -q " /mnt/$protocol " /proc/mounts
	done
}

# write_to PROTOCOL: returns once the server has the data.
write_to() {
	dd if=/dev/zero of="/mnt/$1/$1.data" bs=32k count=1 conv=notrunc,fsync status=none
}

# keep_writing PROTOCOL...: for each, a client of that name, as answers_come takes it.
keep_writing() {
	for protocol; do
		echo 0 >"/run/$protocol.answered"
		(
			count=0
			while sleep 0.5 && write_to "$protocol"; do
				count=$((count + 1))
				echo "$count" >"/run/$protocol.next"
				mv "/run/$protocol.next" "/run/$protocol.answered"
			done
		) &
	done
}

# writes_go_on PROTOCOL...: each gets another answer. Under emulation, that can take seconds.
writes_go_on() {
	for protocol; do
		wait_until has_more_writes "$protocol" "$(answered "$protocol")"
	done
}

has_more_writes() {
	[ "$(answered "$1")" -gt "$2" ]
}

# writes PROTOCOL...: how many of each one's have been answered.
writes() {
	for protocol; do
		answered "$protocol"
	done | xargs
}

# cut_off add|del: the gateway drops all that goes to the far host's storage ports.
cut_off() {
	for port in 445 2049 3260 4420 10809; do
		ip -n peer rule "$1" to "$FAR" ipproto 6 dport "$port" blackhole
	done
}
