"""Distributions' own names and habits, with real apt, dnf and zypper on made-up packages."""

import os

import pytest

from patchcost.ansible import inspection
from patchcost.ansible.running import Playbooks
from patchcost.campaign import Kernel, load
from patchcost.platforms import FAMILIES
from patchcost.search import candidates
from support.cli import patchcost, valid_runs, write_campaign
from support.fleet import own, words
from support.packages import Apt, Dnf, Zypper, playbook
from support.rig import play

pytestmark = pytest.mark.slow
KERNEL = "Provides: installonlypkg(kernel)\n"
INSTALL_IMAGE = "%posttrans\ntouch /boot/vmlinuz-{0} /boot/do_purge_kernels\n%preun\nrm /boot/vmlinuz-{0}\n"


def runs_kernel(host, release):
    machine = os.uname().machine
    host.run(f"""echo {release} >/tmp/osrelease; mount --bind /tmp/osrelease /proc/sys/kernel/osrelease
        printf '#!/bin/sh\\ncase $1 in -r) echo {release};; *) echo {machine};; esac\\n' >/tmp/uname
        install /tmp/uname /usr/bin/uname""")


def offer_rpm_kernel(packages, name, version, release, boots_as):
    image, scripts = {f"lib/modules/{boots_as}/vmlinuz": "x"}, INSTALL_IMAGE.format(boots_as)
    packages.offer(name, version, files=image, more=KERNEL, scripts=scripts, release=release)


def pending(folder, fleet):
    """What `kernel: latest` comes to."""
    loaded = load(write_campaign(folder, {"today": {}, "pending": {"kernel": "latest"}}))
    with Playbooks([str(fleet.inventory)]) as playbooks:
        outcome = inspection.gather(playbooks, inspection.variables(loaded))
    return inspection.findings_of(loaded, outcome).hosts["target-1"].kernels["pending"]


def install(folder, fleet, package):
    task = {"ansible.builtin.include_role": {"name": "patchcost_kernel"}}
    play(fleet.inventory, playbook(folder, {**task, "vars": {"kernel_spec": {"package": package}}}))


def assert_installed_and_removed(folder, fleet, packages, kernel, wanted):
    before, files = packages.listing(), packages.host.run("ls /boot")
    install(folder, fleet, kernel.package)
    assert set(packages.listing().splitlines()) - set(before.splitlines()) == wanted
    patchcost("restore", "-i", fleet.inventory)
    assert (packages.listing(), packages.host.run("ls /boot")) == (before, files)


@pytest.mark.parametrize("manager", [Apt, Dnf, Zypper])
def test_a_tool_comes_from_the_first_package_offered_under_any_of_its_names(tmp_path, fleet, host, manager):
    packages = manager(host)
    tool = {"host": "target", "aliases": ["gauge"], "packages": {one: ["meter", "gauge"] for one in FAMILIES}}
    command = words(tmp_path, fleet, {"now": {}}, own(tmp_path, "meter", tools={"meter": tool}))
    refused = " ".join(patchcost(*command, status=1).stderr.split())
    assert (
        "changed nothing: target-1: it lacks `meter`, and its repositories offer no meter or gauge" in refused
    )

    packages.offer("gauge", files={"usr/bin/gauge": "#!/bin/sh\necho rate 5\n"})
    before = packages.listing()
    patchcost(*command)
    assert (valid_runs(tmp_path / "out"), packages.listing()) == ({("now", "mine"): 1}, before)


def test_rpm_says_which_kernel_is_newer_and_it_gets_the_normal_ones_extra_modules(tmp_path, fleet, host):
    dnf = Dnf(host)
    for release in ("553.el8_10", "553.5.1.el8_10"):
        offer_rpm_kernel(dnf, "kernel", "4.18.0", release, f"4.18.0-{release}.x86_64")
        for modules in ("extra", "internal"):
            dnf.offer(f"kernel-modules-{modules}", "4.18.0", more=KERNEL, release=release)
    dnf.install("kernel-4.18.0-553.el8_10 kernel-modules-extra-4.18.0-553.el8_10")
    runs_kernel(host, "4.18.0-553.el8_10.x86_64")
    wanted = {f"{name}-4.18.0-553.5.1.el8_10.x86_64" for name in ("kernel", "kernel-modules-extra")}
    assert_installed_and_removed(tmp_path, fleet, dnf, pending(tmp_path, fleet), wanted)


def test_amazon_linux_finds_its_own_kind_of_kernel_beyond_its_locked_release(tmp_path, fleet, host):
    dnf = Dnf(host)
    offer_rpm_kernel(dnf, "kernel6.12", "6.12.1", "1.amzn2023", "6.12.1-1.amzn2023.x86_64")
    dnf.install("kernel6.12")
    host.run("mkdir /srv/al; cp -r /srv/repo /srv/al/9; ln -s ../repo /srv/al/latest")
    offer_rpm_kernel(dnf, "kernel6.12", "6.12.2", "1.amzn2023", "6.12.2-1.amzn2023.x86_64")
    offer_rpm_kernel(dnf, "kernel", "6.1.9", "1.amzn2023", "6.1.9-1.amzn2023.x86_64")
    host.run("""sed -i 's,/srv/repo,/srv/al/$releasever,' /etc/dnf/repos/test.repo
        printf 'ID="amzn"\\nID_LIKE="fedora"\\n' >/etc/os-release""")
    runs_kernel(host, "6.12.1-1.amzn2023.x86_64")
    assert "6.12.2" not in host.run("dnf -q repoquery kernel6.12")
    wanted = {"kernel6.12-6.12.2-1.amzn2023.x86_64"}
    assert_installed_and_removed(tmp_path, fleet, dnf, pending(tmp_path, fleet), wanted)


def test_zypper_installs_the_pending_kernel_beside_the_normal_one(tmp_path, fleet, host):
    zypper = Zypper(host)
    for number in (9, 25):
        release = f"150600.23.{number}"
        offer_rpm_kernel(zypper, "kernel-default", "6.4.0", f"{release}.1", f"6.4.0-{release}-default")
        zypper.offer("kernel-default-extra", "6.4.0", more=KERNEL, release=f"{release}.1")
    zypper.install("kernel-default=6.4.0-150600.23.9.1 kernel-default-extra=6.4.0-150600.23.9.1")
    host.run("rm /boot/do_purge_kernels")
    runs_kernel(host, "6.4.0-150600.23.9-default")
    wanted = {f"kernel-default{part}-6.4.0-150600.23.25.1.x86_64" for part in ("", "-extra")}
    assert_installed_and_removed(tmp_path, fleet, zypper, pending(tmp_path, fleet), wanted)


def test_an_ubuntu_kernel_gets_the_normal_ones_extra_modules(tmp_path, fleet, host):
    apt = Apt(host)
    for release in ("6.8.0-9-aws", "6.8.0-10-aws"):
        apt.offer(f"linux-image-{release}", files={f"boot/vmlinuz-{release}": "x"})
        apt.offer(f"linux-modules-extra-{release}")
    apt.offer("linux-image-aws", needs="linux-image-6.8.0-10-aws")
    apt.install("linux-image-6.8.0-9-aws linux-modules-extra-6.8.0-9-aws")
    runs_kernel(host, "6.8.0-9-aws")
    wanted = {f"linux-{part}-6.8.0-10-aws-1 ii " for part in ("image", "modules-extra")}
    assert_installed_and_removed(tmp_path, fleet, apt, pending(tmp_path, fleet), wanted)


def offer_versions(packages, numbers):
    """The name to install the first by, and each one's release."""
    releases = []
    for number in numbers:
        if isinstance(packages, Apt):
            releases.append(f"6.1.0-{number}-amd64")
            packages.offer(f"linux-image-{releases[-1]}", files={f"boot/vmlinuz-{releases[-1]}": "x"})
        elif not isinstance(packages, Zypper):
            releases.append(f"6.1.0-{number}.el9.x86_64")
            offer_rpm_kernel(packages, "kernel", "6.1.0", f"{number}.el9", releases[-1])
        else:
            releases.append(f"6.1.0-{number}-default")
            offer_rpm_kernel(packages, "kernel-default", "6.1.0", f"{number}.1", releases[-1])
    first = {
        Apt: "linux-image-6.1.0-{}-amd64",
        Dnf: "kernel-6.1.0-{}.el9",
        Zypper: "kernel-default=6.1.0-{}.1",
    }
    return first[type(packages)].format(numbers[0]), releases


@pytest.mark.parametrize("manager", [Apt, Dnf, Zypper])
def test_a_bisection_finds_the_versions_between_its_ends_and_removes_those_it_is_done_with(
    tmp_path, fleet, host, manager
):
    packages = manager(host)
    normal, releases = offer_versions(packages, [8, 9, 10, 11, 12])
    packages.install(normal)
    host.run("rm -f /boot/do_purge_kernels")
    runs_kernel(host, releases[0])
    before = packages.listing()
    with Playbooks([str(fleet.inventory)]) as playbooks:
        own, *newer = candidates.packaged(playbooks, None, Kernel(release=releases[3]))
    assert (own, len(newer)) == (Kernel(release=releases[0]), 3)

    def images():
        return [release for release in releases if release in host.run("ls /boot")]

    for count, kernel in enumerate(newer[:2], 2):
        install(tmp_path, fleet, kernel.package)
        assert images() == releases[:count]
    play(fleet.inventory, "playbooks/prune.yml", kernel_keep=[releases[2]])
    assert images() == [releases[0], releases[2]]
    patchcost("restore", "-i", fleet.inventory)
    assert (packages.listing(), images()) == (before, releases[:1])
