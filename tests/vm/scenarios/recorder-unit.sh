# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Real systemd, as process 1 of a namespace, runs the unit. Then come the commands that
# docs/recorder.md shows, under load.
#: tracing=0
#: format=elf
# shellcheck disable=SC1091 # it exists only in the guest
. /rig/recorder.sh
link_up
start_sinks
mkdir -p /usr/sbin
cp /recorder /usr/sbin/netdev-times-record
echo "ID=guest" >/etc/os-release
# Without an id this would be a first boot, at which systemd enables and starts every unit.
printf '%032x\n' 1 >/etc/machine-id
for target in sysinit basic shutdown multi-user; do
	echo "[Unit]" >"/lib/systemd/system/$target.target"
done
settings=/etc/netdev-times-record.conf
mv $settings /shipped.conf

in_systemd() {
	nsenter -t "$systemd" -p -m "$@"
}

container="test" unshare -pfm --mount-proc /bin/systemd --unit=multi-user.target >/dev/null 2>&1 &
wait_until pidof systemd
systemd=$(pidof systemd)
wait_until in_systemd systemctl is-active multi-user.target
{ cat /shipped.conf && echo 'OPTIONS="--dev eth0 --sise 2M"'; } >$settings
try mistyped in_systemd systemctl start netdev-times-record
{ printf '\357\273\277export options="--dev eth0 --size 2M"\r\n' && cat /shipped.conf; } >$settings
try enable in_systemd systemctl enable --now netdev-times-record
sleep 1
try enabled in_systemd /usr/sbin/netdev-times-record status
check in_systemd /usr/sbin/netdev-times-record freeze
keep frozen.trace cat "$INSTANCE/trace"
try restart in_systemd systemctl restart netdev-times-record
try restarted in_systemd /usr/sbin/netdev-times-record status
keep kept.trace cat "$INSTANCE/trace"
check in_systemd /usr/sbin/netdev-times-record stop --discard
check in_systemd systemctl restart netdev-times-record
try disable in_systemd systemctl disable --now netdev-times-record
try disabled in_systemd /usr/sbin/netdev-times-record status

traffic udp-send to="$PEER" port=9 count=0 gap=500 &
try start recorder start --dev eth0
sleep 5
e1000_write 03 tx-control 0
wait_until frozen
kill $!
sleep 0.2
try status recorder status
try stop recorder stop
try discard recorder stop --discard
