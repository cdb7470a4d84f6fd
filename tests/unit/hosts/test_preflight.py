import pytest

from patchcost.campaign import load
from patchcost.host.facts import controller_boot_id
from patchcost.preflight import Findings, Host
from patchcost.preflight.inspection import judge
from patchcost.workloads.site import Site
from support.cli import write_campaign
from support.probes import CMDLINE, RELEASE, cpuinfo, facts, space
from support.rig import PTI

SITE = Site("/var/lib/patchcost", "192.0.2.10", 18080, "192.0.2.10", 18080)
UNAFFECTED = {"cpuinfo": cpuinfo("pcid"), "vulnerabilities": "meltdown:Not affected\nmds:Not affected"}


@pytest.fixture
def look(tmp_path):
    def look(variants=PTI, workloads=("http", "fio"), load_host=None, **target):
        loadgen = facts(**{"boot_id": "load-boot", **(load_host or {})})
        hosts = {
            "web": Host("web", True, False, facts(**target), SITE, load_host="load"),
            "load": Host("load", False, True, loadgen, SITE),
        }
        findings = Findings(hosts)
        judge(load(write_campaign(tmp_path, variants, workloads)), findings)
        return findings

    return look


def test_a_sound_pair_passes(look):
    findings = look(dial="bash: connect: Connection refused")
    web = findings.hosts["web"]
    assert (findings.problems, web.skipped, web.warnings, web.boot_method) == ([], {}, [], "grub")
    assert ["--rehearse" in notice for notice in findings.notices()] == [False, True]
    assert findings.notices()[0] == (
        "web: A panic or lock-up reboots. There is no usable watchdog, so any other hang needs someone to "
        "cut the power."
    )


def test_every_problem_is_reported_at_once(look, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")  # or the controller's own wrk would be pushed
    findings = look(
        {**PTI, "old": {"kernel": "5.10.0"}, "tuned": {"sysctl": {"vm.swapiness": 1}}},
        load_host={"login_open_files": "100", "os_release": "ID=rhel"},
        sockets="0: 00000000:46A0 00000000:0000 0A 0",
        dial="no answer in 5 s",
        grub_env_layers="lvm",
        undo="format\t1\ncampaign\tother\nowner\tthe night shift",
        **{"space /boot": space(0), "space /var/lib/patchcost": space(100)},
    )
    expected = [
        ("web", "locked by the night shift"),
        ("web", "grubenv is on lvm"),
        ("web", "kernel 5.10.0 is not in /boot"),
        ("web", "/boot has 0 MiB free"),
        ("web", "no sysctl vm.swapiness"),
        ("web", "has 100 MiB free, and the workloads need 1325 MiB"),
        ("web", "port 18080 is in use"),
        ("web", "load cannot reach it at 192.0.2.10 port 18080 (no answer in 5 s)"),
        ("load", "it lacks `wrk`"),
        ("load", "its limit is 100 open files"),
    ]
    assert len(findings.problems) == len(expected)
    for (host, problem), (wanted_host, wanted) in zip(findings.problems, expected, strict=True):
        assert (host, wanted in problem) == (wanted_host, True), problem


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"boot_id": controller_boot_id()}, "the boot id of the controller"),
        ({"boot_id": "load-boot"}, "the boot id of the load host load"),
        ({"uid": "1000"}, "rebooting takes root"),
        ({"grub_dir": ""}, "does not boot through GRUB or systemd-boot"),
        ({"kexec_on_reboot": "LOAD_KEXEC=true"}, "skip the boot loader"),
        ({"addresses": "127.0.0.1"}, "192.0.2.10 is not one of its addresses"),
    ],
)
def test_refusals(look, target, message):
    assert message in look(**target).problems[0][1]


@pytest.mark.parametrize(
    ("baseline", "variant", "target", "reason"),
    [
        ("nopti", {"boot_args": "pti=on nopcid"}, {"cpuinfo": cpuinfo("pti")}, "no PCID"),
        ("nopti", {"boot_args": "pti=on nopcid"}, {}, None),
        ("", {"boot_args": "nopti"}, UNAFFECTED, "Meltdown does not affect this CPU"),
        ("nopti", {}, UNAFFECTED, "Meltdown does not affect this CPU"),
        ("nopti", {"boot_args": "pti=on"}, UNAFFECTED, None),
        ("", {"boot_args": "pti=on"}, {}, "PTI is on in the baseline too"),
        ("", {"boot_args": "pti=on"}, {"cmdline": f"{CMDLINE} nopti", "cpuinfo": cpuinfo("pcid")}, None),
        ("nopti", {"boot_args": "pti=on"}, {"xen_guest_type": "PV"}, "Xen PV"),
        ("nopti", {"boot_args": "pti=on"}, {"arch": "aarch64"}, "not a switch on aarch64"),
        ("", {"boot_args": "mds=off"}, {}, "not affected by mds"),
        ("", {"boot_args": "spectre_bhi=off"}, {}, "does not report on spectre_bhi"),
        ("", {"kernel": RELEASE}, {}, "already has these settings"),
        ("", {"sysctl": {"vm.swappiness": 60}}, {"sysctl vm.swappiness": "60"}, "already has these settings"),
        ("", {"control": True}, {}, None),
    ],
)
def test_a_variant_that_cannot_differ_is_skipped(look, baseline, variant, target, reason):
    findings = look({"base": {"boot_args": baseline}, "it": variant}, **target)
    skipped = findings.hosts["web"].skipped
    assert [reason in why for why in skipped.values()] == ([True] if reason else [])
    assert ["no variant can differ" in problem for _, problem in findings.problems] == (
        [True] if reason else []
    )


def test_stripping_an_inherited_switch_is_said(look):
    assert (
        "without the host's own `mitigations=off`" in look(cmdline=f"{CMDLINE} mitigations=off").notices()[0]
    )


@pytest.mark.parametrize(
    ("filesystem", "words"), [("tmpfs", "which is memory"), ("nfs4", "another machine's")]
)
def test_a_folder_that_is_no_real_disk_is_warned_of(look, filesystem, words):
    [warning] = look(**{"space /var/lib/patchcost": space(9000, filesystem)}).hosts["web"].warnings
    assert words in warning
