"""Preflight on a mixed fleet: kernels by group, `latest`, traffic, managers, firewalls, tuning."""

import os

import pytest
from markdown_it import MarkdownIt

from patchcost.campaign import Kernel, load
from patchcost.kernels import bootable
from patchcost.preflight import Findings, Host
from patchcost.preflight.inspection import judge
from patchcost.runner import change_plan, plan
from patchcost.runner.estimate import TimeEstimate
from patchcost.workloads.site import Site
from patchcost_analysis.results.events import Step
from patchcost_analysis.results.replay import Replay
from support.cli import write_campaign
from support.probes import RELEASE, cpuinfo, facts
from support.rig import PTI

SITE = {
    "state_dir": "/var/lib/patchcost",
    "bind": "192.0.2.10",
    "port": 18080,
    "address": "192.0.2.10",
    "dial_port": 18080,
}
UPDATE = {"today": {}, "pending": {"kernel": "latest"}}
UNITS = """Id=puppet.service\nActiveState=active\nUnitFileState=enabled

Id=salt-minion.service\nActiveState=inactive\nUnitFileState=disabled

Id=apt-daily-upgrade.timer\nActiveState=active\nUnitFileState=enabled"""


def latest(*releases):
    metas = (
        f"linux-image-meta{n}\n  Depends: linux-image-{one}\nlinux-image-{one}\n"
        for n, one in enumerate(releases)
    )
    return {"package latest": "".join(metas)}


def host(name, *, groups=(), site=None, settings=None, **probe):
    where = Site(**SITE, source="192.0.2.20", quiet_ports=[22], quiet_peers=["192.0.2.20"], **(site or {}))
    found = facts(**{"boot_id": name, "commands": "timeout\nsetsid\nflock\ndd\nnginx\nwrk\ncurl", **probe})
    return Host(
        name,
        name != "load",
        name == "load",
        found,
        where,
        "load" * (name != "load"),
        groups=list(groups),
        **(settings or {}),
    )


@pytest.fixture
def look(tmp_path):
    def look(variants, *hosts, pinned=None, workloads=("http",), **keys):
        findings = Findings({one.name: one for one in (*hosts, host("load"))})
        look.loaded = load(write_campaign(tmp_path, variants, workloads, **keys))
        judge(look.loaded, findings, pinned=pinned)
        return findings

    return look


def test_latest_is_the_newest_of_the_running_flavour_and_is_pinned(look):
    offered = latest("6.1.0-10-amd64", "6.1.0-12-cloud-amd64", "6.1.0-11-amd64")
    done = host("done", cpu_count="4", **latest(RELEASE))
    findings = look(UPDATE, host("a", **offered), done)
    assert findings.problems == []
    assert findings.hosts["a"].kernels == {"pending": Kernel(package="linux-image-6.1.0-11-amd64")}
    assert done.skipped == {"pending": f"it runs the latest kernel already, {RELEASE}"}

    pin = {"pending": Kernel(package="linux-image-6.1.0-10-amd64")}
    assert look(UPDATE, host("a", **offered), pinned={"a": pin}).hosts["a"].kernels == pin


def test_hosts_of_a_class_must_agree_on_latest(look):
    behind = host("b", lists_age="40", **latest("6.1.0-10-amd64"))
    [(name, problem)] = look(UPDATE, host("a", **latest("6.1.0-11-amd64")), behind).problems
    assert (name, "that of a, of its class, is 6.1.0-11-amd64" in problem) == ("b", True)
    assert "40 days old" in behind.warnings[0]


def test_latest_on_ubuntu_keeps_its_drivers_and_leaves_microcode_out_and_on_red_hat_is_dnf_s(look):
    new, old = "6.8.0-50-generic", "6.8.0-45-generic"
    listing = f"linux-image-generic\n  Depends: linux-image-{new}\n"
    listing += f"  Depends: linux-modules-extra-{new}\n  Depends: intel-microcode\n"
    ubuntu = host("u", kernel=old, os_release="ID=ubuntu\nPRETTY_NAME=U", **{"package latest": listing})
    rhel = host(
        "r",
        kernel="5.14.0-427.el9.x86_64",
        os_release="ID=rhel",
        **{"package latest": "kernel 5.14.0-503.el9.x86_64"},
    )
    look(UPDATE, ubuntu, rhel)
    assert ubuntu.kernels["pending"] == Kernel(
        package=f"linux-image-{new}", also=[f"linux-modules-extra-{new}"]
    )
    assert rhel.kernels["pending"] == Kernel(package="kernel-5.14.0-503.el9.x86_64")


def test_a_kernel_for_each_group_is_never_pooled_with_another(look):
    variants = {"today": {}, "next": {"kernel": {"groups": {"web": "linux-image-a", "db": "linux-image-b"}}}}
    hosts = [
        host("w1", groups=["web", "db"]),
        host("w2", groups=["web"]),
        host("d", groups=["db"]),
        host("x"),
    ]
    findings = look(variants, *hosts, blocks=4)
    assert ["".join(one.host_class.kernels) for one in hosts] == ["next = linux-image-a"] * 2 + [
        "next = linux-image-b",
        "",
    ]
    assert "no kernel for any of this host's groups" in hosts[3].skipped["next"]
    dealt = plan.make_schedule(look.loaded, findings).hosts
    assert {name: len(blocks) for name, blocks in dealt.items()} == {"w1": 2, "w2": 2, "d": 4}


def test_microcode_is_refused_on_a_virtual_machine(look):
    variants = {"today": {}, "new": {"microcode": "intel-microcode"}}
    intel = cpuinfo("pti") + "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t: 85\nstepping\t: 4\n"
    [(name, problem)] = look(
        variants, host("metal", cpuinfo=intel), host("vm", cpuinfo=intel, virt="kvm")
    ).problems
    assert (name, "it is a virtual machine" in problem) == ("vm", True)


@pytest.mark.parametrize(
    ("probe", "evidence"),
    [
        ({"serving": "01BB 01 630200C0 3"}, "3 open connections on port 443"),
        ({"serving": "0050 06 0000000000000000FFFF0000630200C0 500"}, "500 connections to port 80"),
        ({"packets_sent": "9000"}, "9000 packets"),
        (
            {"serving": "0016 01 630200C0 1\n01BB 01 140200C0 9\n1538 01 0100007F 9\n0050 06 630200C0 30"},
            None,
        ),
    ],
)
def test_a_host_that_serves_others_is_refused_unless_allowed_or_about_to_be_drained(look, probe, evidence):
    problems = look(PTI, host("a", **probe)).problems
    assert [evidence in problem for _, problem in problems] == [True] * bool(evidence)
    drained = host("b", settings={"task_files": {"drain": __file__}}, pythons="3.11", **probe)
    assert look(PTI, host("a", site={"allow_busy": True}, **probe), drained).problems == []


def test_other_managers_are_named_and_held_only_with_consent(look):
    found = {
        "manager_units": UNITS,
        "manager_jobs": "chef-client",
        "unattended": 'APT::Periodic::Unattended-Upgrade "1";',
    }
    asked, held = host("a", **found), host("b", settings={"hold_managers": True}, **found)
    timers_only = host(
        "c", manager_units=UNITS.split("\n\n")[2], unattended='APT::Periodic::Unattended-Upgrade "0";'
    )
    look(PTI, asked, held, timers_only)
    assert [warning.split()[0] for warning in asked.warnings] == ["Puppet", "unattended-upgrades", "Chef"]
    assert (asked.held_units, held.held_units) == ([], ["puppet.service", "apt-daily-upgrade.timer"])
    assert (held.warnings, timers_only.warnings) == (
        ["Chef runs from cron, where patchcost cannot hold it."],
        [],
    )


def test_an_old_python_matters_only_to_drain_tasks(look):
    old = {"os_release": "ID=rhel", "pythons": "3.6"}
    drain = {"task_files": {"drain": __file__}}
    hosts = [host("plain", **old), host("offered", settings=drain, **old)]
    hosts += [
        host("agreed", settings=drain | {"install_python": True}, **old),
        host("new", settings=drain, pythons="3.6\n3.12"),
    ]
    look(PTI, *hosts)
    assert [(len(one.warnings), one.python) for one in hosts] == [
        (0, []),
        (1, []),
        (0, ["python3.11"]),
        (0, []),
    ]


def test_tuning_that_the_host_cannot_do(look):
    tuning = {"governor": "performance", "turbo": False, "pin": "2-8"}
    able = host("b", governors="performance powersave", no_turbo="0", cpu_count="16")
    assert [name for name, _ in look(PTI, host("a"), able, tuning=tuning).problems] == ["a"] * 3


def test_a_dkms_module_that_did_not_build():
    status = f"zfs/2.1.11, {RELEASE}, x86_64: installed\nice, 1.9, {RELEASE}, x86_64: installed\n"
    status += "ice, 1.9, 6.12.1, x86_64: installed (original_module exists)\n"
    status += "zfs/2.1.11, 6.12.1, x86_64: built\nidle/1: added"
    assert bootable.missing_modules(facts(dkms=status), "6.12.1") == ["zfs"]


def test_the_change_plan_has_what_a_board_asks_for(look):
    walled = {
        "dial": "no answer in 5 s",
        "firewalls": "ufw",
        "manager_units": UNITS,
        "commands": "timeout\nsetsid\nflock",
    }
    assert "--open-firewall opens it in ufw" in look(PTI, host("web1", **walled)).problems[0][1]
    web = host(
        "web1",
        site={"open_firewall": True},
        settings={"hold_managers": True},
        **walled,
        **latest("6.1.0-11-amd64"),
    )
    findings = look({**PTI, "pending": {"kernel": "latest"}}, web, blocks=4)
    assert findings.problems == []
    planned = plan.Plan.of(look.loaded, findings, plan.make_schedule(look.loaded, findings).hosts)
    text = change_plan.render(planned, "patchcost restore -i hosts")
    for wanted in (
        *("web1 (14 times)", "`nginx`", "`linux-image-6.1.0-11-amd64` | removed", "`/boot/grub/custom.cfg`"),
        *("read kernel memory", "in `nopti`", "Puppet is held", "lets 192.0.2.20 reach TCP port 18080"),
        *("patchcost restore -i hosts", "no `power_cycle` for web1", "--rehearse"),
    ):
        assert wanted in text


def test_the_estimate_learns_from_a_host_and_lends_that_to_its_class(look, tmp_path, monkeypatch):
    monkeypatch.setenv("PATCHCOST_CACHE", str(tmp_path / "cache"))
    findings = look(PTI, host("a"), host("b"), host("c", cpu_count="64"), workloads=["syscall"])

    def ran(name, seconds):
        boots = Replay([Step(host=name, step="boot", seconds=seconds)])
        TimeEstimate.of(look.loaded, findings.hosts[name], boots.host(name)).remember()

    def paces():
        return [TimeEstimate.of(look.loaded, findings.hosts[name]).pace.boot for name in "abc"]

    untimed = TimeEstimate.of(look.loaded, findings.hosts["a"]).whole(trials=4)
    ran("a", 300)
    assert paces() == [300, 300, 60]
    # Four trials, the rehearsal and the way back.
    assert TimeEstimate.of(look.loaded, findings.hosts["a"]).whole(trials=4) == pytest.approx(
        untimed + 6 * 240
    )
    ran("b", 200)
    assert paces() == [300, 200, 60]


def test_the_estimate_for_many_hosts_allows_for_the_controllers_cpus(look, tmp_path, monkeypatch):
    monkeypatch.setenv("PATCHCOST_CACHE", str(tmp_path / "cache"))
    findings = look(PTI, *(host(f"web{n}") for n in range(300)), workloads=["syscall"], each_host=True)
    planned = plan.Plan.of(look.loaded, findings, plan.make_schedule(look.loaded, findings).hosts)

    def seconds(cpus):
        monkeypatch.setattr(os, "cpu_count", lambda: cpus)
        return planned.seconds

    estimate, trials = planned.work[0]
    assert seconds(64) == estimate.whole(trials)
    assert seconds(1) == 2 * seconds(2) > 2 * seconds(64)


def test_names_in_the_change_plan_are_only_text(look):
    hostile = "a](http://x) **b** <img src=x> `c` | @d"
    findings = look(PTI, host(hostile, product=hostile), workloads=["syscall"], name=hostile)
    planned = plan.Plan.of(look.loaded, findings, plan.make_schedule(look.loaded, findings).hosts)
    text = change_plan.render(planned, f"patchcost restore -i '{hostile}'")
    inline = [part for token in MarkdownIt().enable("table").parse(text) for part in token.children or ()]
    holding = [part.content for part in inline if "http" in part.content]
    assert len(holding) > 6
    assert [content for content in holding if hostile not in content] == []
