"""Devices whose traffic another device counts too, as patterns that both Python and Prometheus read."""

STACKED_INTERFACES = (
    r"lo|(veth|docker|br|virbr|vnet|bond|team|tun|tap|wg|ifb|dummy|cali|cni|flannel|lxc|cilium|vxlan|vlan).*"
    r"|.*[.][0-9]+"
)
STACKED_DISKS = r"(dm-|md|loop|ram|zram|sr|drbd)[0-9].*"
