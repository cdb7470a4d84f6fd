"""What a lab guest can be: a profile (its packages) and a layout (its firmware, loader and disks)."""

from dataclasses import dataclass
from enum import StrEnum

SUITE = "bookworm"
_BASE = ("linux-image-cloud-amd64", "grub-pc-bin", "grub2-common", "openssh-server", "busybox", "sudo")
_WORKLOADS = ("nginx", "nginx-common", "redis-server", "redis-tools", "wrk", "curl", "fio")
_STUDIES = ("postgresql", "postgresql-15", "linux-perf")
_SITE = ("nftables", "ufw", "firewalld", "unattended-upgrades")


class Profile(StrEnum):
    FAST = "fast"
    SERVER = "server"


class Layout(StrEnum):
    BIOS = "bios"
    UEFI = "uefi"
    SYSTEMD_BOOT = "systemd-boot"
    LVM = "lvm"

    @property
    def uefi(self) -> bool:
        return self in (Layout.UEFI, Layout.SYSTEMD_BOOT)


@dataclass(frozen=True)
class Packages:
    installed: tuple[str, ...]
    # Left for the roles to install from the image's own repository. What these need is installed
    # already, because unpacking it under emulation takes minutes.
    offered: tuple[str, ...]
    kernels: tuple[str, ...] = ()


PACKAGES = {
    Profile.FAST: Packages(installed=("tiny-initramfs", *_BASE), offered=(*_WORKLOADS, *_STUDIES)),
    Profile.SERVER: Packages(
        installed=(
            *("initramfs-tools", "zstd", "systemd-sysv", "udev", "dbus", "python3", "lvm2"),
            *("grub-efi-amd64-bin", "systemd-boot", "dosfstools", "e2fsprogs", *_BASE),
        ),
        offered=(*_WORKLOADS, *_SITE, "kexec-tools"),
        kernels=("linux-image-6.12-cloud-amd64",),
    ),
}
