#!/bin/sh
# Static addresses and no default route. eth0 faces the controller; eth1, if there, the other guests.
modprobe virtio_net
hostname "$(cat /sys/class/dmi/id/product_serial)"
busybox ip link set lo up
busybox ip address add 10.0.2.15/24 dev eth0
busybox ip link set eth0 up
if [ -e /sys/class/net/eth1 ]; then
    read -r mac </sys/class/net/eth1/address
    busybox ip address add "10.77.0.$((0x${mac##*:}))/24" dev eth1
    busybox ip link set eth1 up
fi
