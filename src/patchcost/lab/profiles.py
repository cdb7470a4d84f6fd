"""What a lab guest can be: a profile (its packages) and a layout (its machine, loader and disks)."""

from dataclasses import dataclass
from enum import StrEnum

from patchcost.lab.machines import AMD_PC, ARM_SERVER, BIOS_PC, SECURE_BOOT_PC, UEFI_PC, Machine

_BASE = ("grub2-common", "openssh-server", "busybox", "sudo")
_SYSTEMD = ("systemd-sysv", "udev", "dbus", "zstd", "dosfstools", "e2fsprogs", *_BASE)
_NGINX, _REDIS = ("nginx", "nginx-common"), ("redis-server", "redis-tools")
_SERVERS, _CLIENTS = (*_NGINX, *_REDIS), ("wrk", "curl", "fio")
_STUDIES = (
    *("postgresql", "postgresql-15", "linux-perf", "iperf3", "sockperf"),
    *("mariadb-server-core", "mariadb-client-core", "sysbench"),
)
_SITE = ("nftables", "ufw", "firewalld", "unattended-upgrades")


class Profile(StrEnum):
    FAST = "fast"
    SERVER = "server"


class Layout(StrEnum):
    BIOS = "bios"
    UEFI = "uefi"
    SYSTEMD_BOOT = "systemd-boot"
    LVM = "lvm"
    RAID = "raid"
    BTRFS = "btrfs"
    BLS = "bls"
    SECUREBOOT = "secureboot"
    ARM64 = "arm64"


@dataclass(frozen=True)
class System:
    """A root file system, which several layouts may share."""

    name: str
    suite: str
    installed: tuple[str, ...]
    # Left for the roles to install from the image's own repository. What these need is installed
    # already, because unpacking it under emulation takes minutes.
    offered: tuple[str, ...]
    # Meta-packages whose kernels are offered too.
    kernels: tuple[str, ...] = ()
    architecture: str = "amd64"


@dataclass(frozen=True)
class Design:
    """`boot` and `loader` name functions in guest/install-loader.sh."""

    system: System
    machine: Machine
    boot: str = "on_root"
    loader: str = "grub"


_FAST = System(
    "fast",
    "bookworm",
    # Redis is the demo's server. Under emulation, installing and removing it takes as long as a trial.
    installed=("linux-image-cloud-amd64", "tiny-initramfs", "grub-pc-bin", *_BASE, *_REDIS),
    offered=(*_NGINX, *_CLIENTS, *_STUDIES),
)
_SERVER = System(
    "server",
    "bookworm",
    installed=(
        *("linux-image-cloud-amd64", "initramfs-tools", "python3", "lvm2", "mdadm", "systemd-boot"),
        *("grub-pc-bin", "grub-efi-amd64-bin", "grub-efi-amd64-signed", "shim-signed", *_SYSTEMD),
    ),
    offered=(*_SERVERS, *_CLIENTS, *_SITE, "kexec-tools", "podman"),
    kernels=("linux-image-6.12-cloud-amd64",),
)
# For a GRUB that knows BLS and Btrfs's environment block, and a kernel with the attack-vector controls.
# The full kernel, since the cloud one has no watchdog drivers.
_UNSTABLE = System(
    "unstable",
    "sid",
    installed=(
        *("linux-image-amd64", "dracut", "grub-pc-bin", "grub-efi-amd64-bin", "btrfs-progs", "xfsprogs"),
        *("dnf5", "rpm", "createrepo-c", "util-linux-extra", *_SYSTEMD),
    ),
    offered=_SERVERS,
    kernels=("linux-image-cloud-amd64",),
)
_ARM = System(
    "arm64",
    "trixie",
    installed=("linux-image-cloud-arm64", "initramfs-tools", "grub-efi-arm64-bin", *_SYSTEMD),
    offered=_SERVERS,
    architecture="arm64",
)

_SERVER_DESIGNS = {
    Layout.BIOS: Design(_SERVER, BIOS_PC),
    Layout.UEFI: Design(_SERVER, UEFI_PC, boot="on_ext4"),
    Layout.SYSTEMD_BOOT: Design(_SERVER, UEFI_PC, loader="systemd_boot"),
    Layout.LVM: Design(_SERVER, BIOS_PC, boot="on_lvm"),
    Layout.RAID: Design(_SERVER, UEFI_PC, boot="on_raid"),
    Layout.BTRFS: Design(_UNSTABLE, BIOS_PC, boot="on_btrfs"),
    Layout.BLS: Design(_UNSTABLE, AMD_PC, boot="on_xfs", loader="bls"),
    Layout.SECUREBOOT: Design(_SERVER, SECURE_BOOT_PC, loader="shim"),
    Layout.ARM64: Design(_ARM, ARM_SERVER),
}


def design_of(profile: Profile, layout: Layout) -> Design:
    return Design(_FAST, BIOS_PC) if profile is Profile.FAST else _SERVER_DESIGNS[layout]
