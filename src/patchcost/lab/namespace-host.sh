# shellcheck shell=sh
# A test host's first process. namespaces.py runs it in new namespaces, with NAME, ADDRESS, MAC, SWITCH,
# PORT, FOLDER and ACCOUNT set. The host lasts until standard input closes.
set -eu
umask 022
[ $$ = 1 ] || exit 2

ip link set lo up
ip link add eth0 address "$MAC" type veth peer name "$PORT" netns "$SWITCH"
nsenter --net="$SWITCH" ip link set "$PORT" addrgenmode none master switch up
# Without IPv6, hundreds of hosts do not greet each other as they start.
ip link set eth0 addrgenmode none
ip address add "$ADDRESS" dev eth0
ip link set eth0 up

mount -t tmpfs -o mode=755 host "$FOLDER/root"
cd "$FOLDER/root"
mkdir new
for top in / /usr /var /opt /home; do
    if [ $top = / ] || mountpoint -q $top; then
        mkdir -p "layers$top/upper" "layers$top/work"
        mount -t overlay -o "lowerdir=$top,upperdir=layers$top/upper,workdir=layers$top/work" host "new$top"
    fi
done
cd new
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t tmpfs -o mode=1777 tmp tmp
mount -t tmpfs -o mode=755 run run
mount -t tmpfs -o mode=700 root root
mount -t tmpfs -o mode=755 dev dev
mkdir -p dev/pts run/sshd run/lock run/test-host "home/$ACCOUNT"
mkdir -m 1777 dev/shm
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/stdin /dev/stdout /dev/stderr dev
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
for path in proc/sys proc/sysrq-trigger proc/irq boot; do
    if [ -e $path ]; then mount --bind -o ro $path $path; fi
done
cp "$FOLDER/host_key" "$FOLDER/key.pub" run/test-host
chmod 644 run/test-host/key.pub
echo "$NAME" >/proc/sys/kernel/hostname

pivot_root . .
umount -l .
cd /

echo "$NAME" >/etc/hostname
printf '127.0.0.1 localhost\n%s %s\n' "${ADDRESS%/*}" "$NAME" >/etc/hosts
rm -f /etc/resolv.conf
echo "$ACCOUNT:x:61000:61000::/home/$ACCOUNT:/bin/sh" >>/etc/passwd
echo "$ACCOUNT:x:61000:" >>/etc/group
printf '%s:*:19000::::::\n' root "$ACCOUNT" >/etc/shadow
chown 61000:61000 "/home/$ACCOUNT"
cat >/run/test-host/sshd_config <<END
HostKey /run/test-host/host_key
AuthorizedKeysFile /run/test-host/key.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
Subsystem sftp internal-sftp
END
# Whoever logs in cannot mount, add a route, or reach the clock, the devices or the kernel that we share.
setpriv --bounding-set -sys_admin,-net_admin,-sys_boot,-sys_module,-sys_time,-sys_rawio,-mknod \
    "$(command -v sshd)" -f /run/test-host/sshd_config -E /run/test-host/sshd.log ||
    { cat /run/test-host/sshd.log && exit 1; }
# sshd writes this once it listens.
tries=0
until [ -s /run/sshd.pid ]; do
    [ $((tries += 1)) -lt 3000 ] || { cat /run/test-host/sshd.log && exit 1; }
    sleep 0.01
done
echo ready
# While sh waits for cat, it also reaps the host's orphans.
cat >/dev/null
exit 0
