"""Menus of each family, with our custom.cfg, run by GRUB itself."""

import itertools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from patchcost import boot
from patchcost.lab.host import PATH
from support.probes import facts

RUNNING, PENDING = "5.14.0-70.el9.x86_64", "5.14.0-70.9.1.el9.x86_64"
UUID = "00000000-0000-0000-0000-000000000001"
# The emulator loads no kernel, so these stand in for the commands that would.
PRELUDE = """\
set timeout=0
set menuentry_id_option=--id
export menuentry_id_option
function linux { echo "BOOTED $@"; halt; }
function linux16 { linux "$@"; }
function savedefault { set saved_entry="${chosen}"; save_env saved_entry; }
load_env
"""
HEADER = """\
if [ "${next_entry}" ] ; then
   set default="${next_entry}"
   set next_entry=
   save_env next_entry
   set boot_once=true
else
   set default="${saved_entry}"
fi
"""
COUNTING = """\
if [ -n "${boot_counter}" -a "${boot_success}" = "0" ]; then
  if [ "${boot_counter}" = "0" ]; then
    set default=1
  fi
fi
"""
CUSTOM = "if [ -f $prefix/custom.cfg ]; then\n  source $prefix/custom.cfg\nfi\n"


def entry(release, name, command="linux", args="ro"):
    return (
        f"menuentry 'Linux {release}' $menuentry_id_option '{name}' {{\n"
        f"\tsavedefault\n\t{command} /vmlinuz-{release} root=UUID=1111 {args}\n}}\n"
    )


def red_hat(*releases, machine="id"):
    bls = {
        f"bls {machine}-{one}.conf": f"linux /vmlinuz-{one}\noptions root=UUID=1111\noptions ro"
        for one in releases
    }
    # Debian's GRUB lacks Red Hat's `blscfg`, so a function lists the same entries.
    listed = "".join(entry(one, f"{machine}-{one}").replace("\tsavedefault\n", "") for one in releases)
    return f"{HEADER}{COUNTING}blscfg\n{CUSTOM}", bls, f"function blscfg {{\n{listed}}}\n"


def upstream_bls(*releases):
    return red_hat(*releases, machine="7fe3")


def centos_7(*releases):
    entries = "".join(entry(one, f"gnulinux-{RUNNING}-advanced-1111", "linux16") for one in releases)
    return f"{HEADER}{entries}{CUSTOM}", {}, ""


def debian(*releases):
    inner = "".join(
        entry(one, f"{one}-recovery", args="ro single") + entry(one, f"{one}-advanced") for one in releases
    )
    menu = f"{entry(releases[0], 'simple')}submenu 'Advanced' --id advanced {{\n{inner}}}\n"
    return f"{HEADER}{menu}menuentry 'Firmware' {{ halt }}\n{CUSTOM}", {}, ""


def grub_on(layout, releases, env, **probed):
    config, bls, _ = layout(*releases)
    host = facts(
        kernel=RUNNING,
        cmdline=f"BOOT_IMAGE=/vmlinuz-{RUNNING} root=UUID=1111 ro",
        boot_files=f"1 vmlinuz-{RUNNING}\n1 vmlinuz-{PENDING}",
        grub_cfg=config,
        grub_env="\n".join(env),
        grub_boot_path="",
        **bls,
        **probed,
    )
    return boot.choose("auto", host)


class Disk:
    """A real file system, so that GRUB's own writes last from one start to the next."""

    def __init__(self, folder, layout, releases, env, custom, marker="none=1"):
        config, _, functions = layout(*releases)
        grub, self.image, self.map = folder / "tree/grub", folder / "disk", folder / "device.map"
        shutil.copytree(next(Path("/usr/lib/grub").glob("*-emu")), grub / f"{os.uname().machine}-emu")
        # Without this list no command is loaded unasked, and so no real `linux` of a later emulator.
        next(grub.glob("*/command.lst")).unlink()
        modules = "".join(
            f"insmod {name}\n" for name in ("test", "echo", "loadenv", "halt", "configfile", "search")
        )
        (grub / "grub.cfg").write_text(modules + PRELUDE + functions + config)
        (grub / "custom.cfg").write_text(f"{custom}\n")
        subprocess.run(["grub-editenv", grub / "grubenv", "set", "created=1", *env], check=True)
        subprocess.run(["grub-editenv", grub.parent / "patchcost-once.env", "set", marker], check=True)
        make = ["mke2fs", "-q", "-t", "ext2", "-U", UUID, "-d", folder / "tree", self.image, "16M"]
        subprocess.run(make, env={"PATH": PATH}, check=True, capture_output=True)
        self.map.write_text(f"(hd0) {self.image}\n")
        self.image.chmod(0o666)

    def start(self):
        """The kernel and the arguments that GRUB goes on to boot."""
        command = ["grub-emu", "--device-map", self.map, "--root", "hd0", "--directory", "/grub"]
        user = "nobody" if os.geteuid() == 0 else None
        done = subprocess.run(command, input="", capture_output=True, text=True, timeout=60, user=user)
        found = re.search(r"BOOTED /vmlinuz-([ -~]*)", done.stdout)
        assert found, done.stdout + done.stderr
        return found[1].strip()


@pytest.fixture
def disk():
    """Outside pytest's own folder, which `nobody` cannot enter."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        numbers = itertools.count()
        yield lambda *details: Disk(Path(name, str(next(numbers))), *details)


SAVED = {
    red_hat: f"saved_entry=id-{PENDING}",
    upstream_bls: "saved_entry=0",
    centos_7: f"saved_entry=Linux {PENDING}",
    debian: "saved_entry=0",
}
NORMAL = f"{RUNNING} root=UUID=1111 ro"


@pytest.mark.parametrize("layout", SAVED)
def test_with_an_update_pending_a_trial_boots_once_and_then_the_running_kernel(disk, layout):
    releases, env = (PENDING, RUNNING), [SAVED[layout], "boot_success=1"]
    grub = grub_on(layout, releases, env)
    assert disk(layout, releases, env, "").start().startswith(PENDING)
    assert (grub.problems(installs=False), grub.boots_normal_kernel()) == ([], False)

    trial = grub.trial(grub.facts.kernel_files(PENDING), ["nopti"])["ENTRY"]
    custom = f"{grub.setup(installs=False)['PIN']}\n{trial}"
    armed = disk(layout, releases, [*env, "next_entry=patchcost-trial"], custom)
    assert [armed.start() for _ in range(3)] == [f"{PENDING} nopti", NORMAL, NORMAL]


@pytest.mark.parametrize("layout", SAVED)
def test_a_kernel_installed_later_does_not_take_the_way_back(disk, layout):
    grub = grub_on(layout, (RUNNING, "5.14.0-1.el9.x86_64"), [])
    assert (grub.problems(installs=False), grub.boots_normal_kernel()) == ([], True)
    pin = grub.setup(installs=False)["PIN"]
    assert disk(layout, (PENDING, RUNNING), [SAVED[layout]], pin).start() == NORMAL


def test_red_hats_conditional_default_is_not_taken_for_the_default(disk):
    """`set default=1` names the running kernel here, but a healthy host never reaches that line."""
    releases = ("5.14.0-162.el9.x86_64", RUNNING)
    env = [f"saved_entry=id-{releases[0]}", "boot_success=1"]
    assert disk(red_hat, releases, env, "").start().startswith(releases[0])
    grub = grub_on(red_hat, releases, env)
    assert disk(red_hat, releases, env, grub.setup(installs=False)["PIN"]).start() == NORMAL
    assert not grub.boots_normal_kernel()


def test_a_shared_id_that_names_another_kernel_is_no_obstacle(disk):
    def named_for_the_first_installed(*releases):
        config, bls, functions = centos_7(*releases)
        return config.replace(f"gnulinux-{RUNNING}", "gnulinux-5.14.0-1.el9.x86_64"), bls, functions

    layout = named_for_the_first_installed
    grub = grub_on(layout, (RUNNING, "5.14.0-1.el9.x86_64"), [])
    assert grub.problems(installs=True) == []
    assert disk(layout, (PENDING, RUNNING), [], grub.setup(installs=True)["PIN"]).start() == NORMAL


def test_red_hats_count_of_failed_boots_does_not_take_the_way_back(disk):
    releases, env = (RUNNING, "5.14.0-1.el9.x86_64"), ["boot_counter=0", "boot_success=0"]
    assert disk(red_hat, releases, env, "").start().startswith(releases[1])
    assert disk(red_hat, releases, env, grub_on(red_hat, releases, []).setup(False)["PIN"]).start() == NORMAL


@pytest.mark.parametrize("writable", [True, False])
def test_our_own_marker_chooses_the_trial_once_and_only_if_grub_could_clear_it(disk, writable):
    releases, plain = (PENDING, RUNNING), {"grub_partition /boot/efi": f"fs=ext2\nfs_uuid={UUID}"}
    grub = grub_on(debian, releases, [], grub_env_layers="lvm", **plain)
    trial = grub.trial(grub.facts.kernel_files(PENDING), ["nopti"])["ENTRY"]
    armed = disk(debian, releases, [], f"{grub.setup(False)['PIN']}\n{trial}", "patchcost_once=armed")
    armed.image.chmod(0o666 if writable else 0o444)
    assert [armed.start() for _ in range(2)] == [f"{PENDING} nopti" if writable else NORMAL, NORMAL]
