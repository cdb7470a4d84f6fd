#!/bin/sh
# Runs once, as init, so that the guest's own tools lay out its disk and install its loader.
# The kernel hands the argument lab_layout=... over as a variable.
set -eux
export PATH=/usr/sbin:/usr/bin
mountpoint -q /proc || mount -t proc proc /proc
mountpoint -q /sys || mount -t sysfs sysfs /sys
mount -o remount,rw /

rm -rf /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*mmdebstrap
: >/etc/resolv.conf
echo 'deb [trusted=yes] file:/srv/packages ./' >/etc/apt/sources.list
apt-get update

move_boot_to() {
    mkfs.ext4 -q -m 0 "$1"
    mount "$1" /mnt
    mv /boot/* /mnt
    umount /mnt
    echo "$1 /boot ext4 defaults 0 0" >>/etc/fstab
    mount /boot
}
make_esp() {
    mkfs.vfat /dev/vda2
    mkdir /boot/efi
    echo '/dev/vda2 /boot/efi vfat umask=0077 0 0' >>/etc/fstab
    mount /boot/efi
}

case ${lab_layout:?} in
bios)
    grub-install --target=i386-pc /dev/vda
    update-grub
    ;;
lvm)
    export DM_DISABLE_UDEV=1
    modprobe dm-mod
    vgcreate lab /dev/vda3
    lvcreate --name boot --extents 100%FREE lab
    move_boot_to /dev/mapper/lab-boot
    grub-install --target=i386-pc /dev/vda
    update-grub
    ;;
uefi)
    move_boot_to /dev/vda3
    make_esp
    grub-install --target=x86_64-efi --removable --no-nvram
    update-grub
    ;;
systemd-boot)
    make_esp
    systemd-machine-id-setup
    echo 'root=/dev/vda4 ro console=ttyS0 net.ifnames=0 norandmaps quiet' >/etc/kernel/cmdline
    bootctl install --no-variables
    kernel-install add "$(uname -r)" "/boot/vmlinuz-$(uname -r)" "/boot/initrd.img-$(uname -r)"
    ;;
esac
umount /boot/efi /boot || true
sync
mount -o remount,ro /
echo LOADER-INSTALLED
busybox poweroff -f
