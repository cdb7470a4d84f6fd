"""What real apt, dnf, zypper, rpm and kernel-install make of a campaign, on hosts that are never rebooted."""

import re
import shlex

import pytest

from patchcost.platforms import FAMILIES
from support.cli import patchcost
from support.fleet import own, words
from support.packages import Apt, Dnf, Zypper, playbook
from support.rig import play

pytestmark = pytest.mark.lengthy
TOOL = {"usr/bin/meter": "#!/bin/sh\necho rate 5\n"}
NORMAL = "root=UUID=1111 ro panic=30"
TRIAL = "root=UUID=1111 ro mitigations=off panic=5 oops=panic patchcost.trial=0123abcd"
BOOT = "find /boot /lib/modules/ /etc/kernel /etc/apt/apt.conf.d 2>/dev/null | sort; cat /etc/dnf/dnf.conf"


def measure(folder, fleet, *flags, load="meter", status=0, **keys):
    tools = {"meter": {"host": "target", "version": "echo 1", "packages": dict.fromkeys(FAMILIES, "meter")}}
    return patchcost(
        *words(folder, fleet, {"now": {}}, own(folder, load, tools=tools), *flags, **keys), status=status
    )


def role(name, **variables):
    return {"ansible.builtin.include_role": {"name": f"patchcost_{name}"}, "vars": variables}


def script(*files, **variables):
    return {"patchcost.core.script": {"src": list(files), "with": variables}}


def restore(fleet):
    return patchcost("restore", "-i", fleet.inventory).stdout


def running(host, line):
    host.run(f"""echo {shlex.quote(line)} >/tmp/cmdline
        grep -q /proc/cmdline /proc/mounts || mount --bind /tmp/cmdline /proc/cmdline""")


@pytest.mark.parametrize("manager", [Apt, Dnf, Zypper])
def test_a_restored_host_has_the_packages_that_it_began_with_unless_they_are_kept(
    tmp_path, fleet, host, manager
):
    packages = manager(host)
    packages.offer("libmeter")
    packages.offer("meter", needs="libmeter", files=TOOL)
    before = packages.listing()
    measure(tmp_path, fleet)
    assert packages.listing() == before

    assert (
        "Packages left installed: libmeter" in measure(tmp_path, fleet, "--keep-packages", out="kept").stderr
    )
    assert host.run("meter") == "rate 5\n"


@pytest.mark.slow
@pytest.mark.parametrize("manager", [Apt, Dnf, Zypper])
def test_what_someone_else_installs_meanwhile_stays_with_what_it_needs(tmp_path, fleet, host, manager):
    packages = manager(host)
    packages.offer("libdeep")
    packages.offer("libmeter", needs="libdeep")
    packages.offer("meter", needs="libmeter", files=TOOL)
    packages.offer("theirs", needs="libmeter")
    play(fleet.inventory, playbook(tmp_path, role("packages", packages_names=["meter"])))
    packages.install("theirs")
    assert re.search(r"other packages now depend on them: libdeep\S*, libmeter", restore(fleet))
    assert [line.partition("-")[0] for line in packages.listing().splitlines()] == [
        "base",
        "libdeep",
        "libmeter",
        "theirs",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("manager", "newer"), [(Apt, "libold (>= 2)"), (Dnf, "libold >= 2"), (Zypper, "libold >= 2")]
)
def test_an_installation_that_would_upgrade_the_host_is_refused(tmp_path, fleet, host, manager, newer):
    packages = manager(host)
    packages.offer("libold")
    packages.install("libold")
    packages.offer("libold", "2")
    packages.offer("meter", needs=newer, files=TOOL)
    before = packages.listing()
    assert "would upgrade or replace libold," in measure(tmp_path, fleet, status=1).stderr
    assert packages.listing() == before


def test_files_from_before_our_package_survive_its_removal(tmp_path, fleet, host):
    Apt(host).offer("meter", files=TOOL, purge="rm -rf /var/lib/meter")
    host.run("mkdir /var/lib/meter; echo precious >/var/lib/meter/dump")
    measure(tmp_path, fleet)
    assert host.run("cat /var/lib/meter/dump; command -v meter || true") == "precious\n"


@pytest.mark.slow
def test_a_profile_says_why_perf_could_not_be_installed(tmp_path, fleet, host):
    Apt(host).offer("meter", files=TOOL)
    host.run("rm /usr/bin/perf")
    said = " ".join(measure(tmp_path, fleet, profile=True).stderr.split())
    assert "perf could not be installed: " in said
    assert "Unable to locate package linux-perf" in said


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kernel", "kernel-rt", "kernel-64k", "kernel-debug"])
def test_an_rpm_kernel_goes_with_all_that_it_brought_and_nothing_else(tmp_path, fleet, host, name):
    dnf = Dnf(host)
    dnf.offer("kernel-tools", "5.1")
    dnf.install("kernel-tools")
    dnf.offer("kernel-tools", "5.2")
    dnf.offer("a-dependency-of-the-kernel-whose-name-is-long-enough-to-wrap-the-table")
    dnf.offer_kernel(
        name, "5.2", needs="a-dependency-of-the-kernel-whose-name-is-long-enough-to-wrap-the-table"
    )
    host.run(
        "mkdir /boot/grub; echo : >/boot/grub/grub.cfg; grub-editenv /boot/grub/grubenv set saved_entry=mine"
    )
    before, files = dnf.listing(), host.run(BOOT)
    grub = {
        "GRUB_DIR": "/boot/grub",
        "GRUB": "grub",
        "ENTRY_ID": "patchcost-trial",
        "PIN": "set default=0",
        "INSTALLS": True,
        "MARKER": "",
        "HOOK_INTO": "",
    }
    pin = script("boot/grub.sh", "boot/setup.sh", **grub)
    play(fleet.inventory, playbook(tmp_path, pin, role("kernel", kernel_spec={"package": name})))
    assert "saved_entry=id-5.2" in host.run("grub-editenv /boot/grub/grubenv list; ls /boot/*rescue*")
    dnf.install("kernel-tools-5.2")
    restore(fleet)

    assert dnf.listing() == before.replace("tools-5.1", "tools-5.2")
    assert host.run(BOOT) == files
    assert host.run("grub-editenv /boot/grub/grubenv list") == "saved_entry=mine\n"


def protect(folder, fleet, packages, releases):
    guard = script(*FAMILIES[packages.family].scripts, "packages/protect.sh", RELEASES=releases)
    play(fleet.inventory, playbook(folder, guard))


def test_autoremove_spares_the_hosts_kernel_until_it_is_restored(tmp_path, fleet, host):
    apt, releases = Apt(host), ["6.1.0+deb-40-amd64", "6.1.1-45-amd64", "6.1.2-50-amd64"]
    for number, release in enumerate(releases, 1):
        apt.offer(f"linux-image-{release}", str(number))
    host.run("""echo 'APT::VersionedKernelPackages { "linux-.*"; };' >/etc/apt/apt.conf.d/01autoremove
        apt-get -qqy install '~n^linux-image'; apt-mark auto '~n^linux-image'""")
    doomed = "apt-get -s autoremove | grep ^Remv || true"
    before = host.run(doomed)
    assert releases[0] in before
    protect(tmp_path, fleet, apt, releases[:1])
    assert releases[0] not in host.run(doomed)
    restore(fleet)
    assert host.run(doomed) == before


def test_dnf_clears_no_kernel_away_until_the_host_is_restored(tmp_path, fleet, host):
    dnf = Dnf(host)
    for version in range(1, 6):
        dnf.offer("kernel-core", f"5.{version}", more="Provides: installonlypkg(kernel)\n")
    dnf.install("kernel-core-5.1 kernel-core-5.2 kernel-core-5.3")
    before = host.run(BOOT)
    protect(tmp_path, fleet, dnf, [])
    dnf.install("kernel-core-5.4")
    assert "kernel-core-5.1" in dnf.listing()
    restore(fleet)
    assert host.run(BOOT) == before
    dnf.install("kernel-core-5.5")
    assert "kernel-core-5.1" not in dnf.listing()


def test_a_kernel_installed_in_a_trial_gets_the_normal_command_line(tmp_path, fleet, host):
    def installed(release):
        host.run(f"echo x >/tmp/vmlinuz; MACHINE_ID={machine} kernel-install add {release} /tmp/vmlinuz")
        return options(release)

    def options(release):
        line = host.run(f"sed -n 's/^options *//p' /boot/loader/entries/*-{release}.conf")
        return line.strip().removesuffix(f" systemd.machine_id={machine}")

    machine = "a" * 32
    Apt(host)
    host.run(f"""mkdir -p /boot/loader/entries /boot/{machine}
        cd /usr/lib/kernel/install.d; rm -f $(ls | grep -v loaderentry)""")
    running(host, TRIAL)
    assert installed("1.0") == TRIAL
    assert "1.0.conf holds a trial's command line" in restore(fleet)

    running(host, f"BOOT_IMAGE=/vmlinuz {NORMAL}")
    timer = script("boot/install-timer.sh", TIMER="", UNIT="", INIT="", WATCHDOG_MODULE="")
    play(fleet.inventory, playbook(tmp_path, script("boot/keep-cmdline.sh", NORMAL_LINE=NORMAL), timer))
    running(host, TRIAL)
    assert installed("2.0") == NORMAL
    assert "1.0.conf had a trial's command line, and has the normal one again" in restore(fleet)
    assert (options("1.0"), options("2.0")) == (NORMAL, NORMAL)
    assert not host.path("/etc/kernel").exists()
