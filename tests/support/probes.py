"""Made-up hosts, as the probes would describe them."""

from patchcost.host.facts import Facts

RELEASE = "6.1.0-9-amd64"
CMDLINE = f"BOOT_IMAGE=/boot/vmlinuz-{RELEASE} root=UUID=1111 ro quiet"
DEBIAN_MENU = """\
if [ "${next_entry}" ] ; then
   set default="${next_entry}"
else
   set default="0"
fi
function load_video {
  insmod all_video
}
menuentry 'Debian' --class os $menuentry_id_option 'gnulinux-simple-1111' {
	linux	/boot/vmlinuz-NEWEST root=UUID=1111 ro  quiet
}
submenu 'Advanced' $menuentry_id_option 'gnulinux-advanced-1111' {
	menuentry 'Debian 9 (recovery)' $menuentry_id_option 'gnulinux-6.1.0-9-amd64-recovery-1111' {
		linux	/boot/vmlinuz-6.1.0-9-amd64 root=UUID=1111 ro single
	}
	menuentry 'Debian 9' $menuentry_id_option 'gnulinux-6.1.0-9-amd64-advanced-1111' {
		linux	/boot/vmlinuz-6.1.0-9-amd64 root=UUID=1111 ro  quiet
	}
}
source ${config_directory}/custom.cfg
"""


def space(mib, filesystem="ext4"):
    return f"/dev/sda1 {filesystem} 99999999 1 {mib * 1024} 1% /\nyes"


def cpuinfo(flags):
    return f"processor\t: 0\nmodel name\t: Some CPU\nmicrocode\t: 0x42\nflags\t\t: fpu {flags}\n"


def probe(**changes):
    """A Debian server with GRUB, PCID and PTI. A name with a space is passed through **{}."""
    return {
        "boot_id": "target-boot",
        "kernel": RELEASE,
        "arch": "x86_64",
        "cmdline": CMDLINE,
        "cpuinfo": cpuinfo("pcid invpcid pti"),
        "cpu_count": "8",
        "vulnerabilities": "meltdown:Mitigation: PTI\nspectre_v2:Mitigation: Retpolines\nmds:Not affected",
        "os_release": 'PRETTY_NAME="Debian 12"\nID=debian',
        "uid": "0",
        "systemd": "yes",
        "state_writable": "yes",
        "commands": "timeout\nsetsid\nflock\ndd",
        "ssh_connection": "192.0.2.1 50000 192.0.2.10 22",
        "addresses": "127.0.0.1\n192.0.2.10",
        "open_files": "1048576",
        "login_open_files": "524288",
        "kexec_disabled": "0",
        "space /var/lib/patchcost": space(9000),
        "space /boot": space(400),
        "space /lib/modules": space(9000),
        "boot_files": f"8000000 vmlinuz-{RELEASE}\n40000000 initrd.img-{RELEASE}",
        "grub_dir": "/boot/grub",
        "grub_cfg": DEBIAN_MENU.replace("NEWEST", RELEASE),
        "grub_tools": "grub",
        "grub_env_fs": "ext2",
        "grub_boot_fs": "ext2",
        "grub_boot_uuid": "1111",
        "grub_boot_partmap": "gpt",
        "grub_boot_path": "/boot",
        **changes,
    }


def facts(**changes):
    return Facts(probe(**changes))
