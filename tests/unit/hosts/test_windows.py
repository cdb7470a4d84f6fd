"""What is decided about a Windows target. tests/integration/windows runs the scripts."""

import pytest

from patchcost import boot, workloads
from patchcost.ansible import powershell
from patchcost.campaign import Campaign, Tuning, Variant
from patchcost.host.facts import Facts
from patchcost.preflight import windows_checks
from patchcost.support import paths
from patchcost_analysis.inputs.errors import InputError, WorkError

ABSENT = "FeatureSettingsOverride=absent FeatureSettingsOverrideMask=absent"
# Classes 201 and 196, for a CPU that needs the shadow and for one that is immune to Meltdown and MDS.
SKYLAKE, ALL_OFF, IMMUNE = (0x4001319, 0x3D), (0x400131A, 0x30), (0x5001319, 0x20)


def host(flags=SKYLAKE, cmdline=ABSENT, **more):
    usual = {"kernel": "20348.1", "cmdline": cmdline, "cpuinfo": "vendor_id: GenuineIntel", "smt_active": "1"}
    return Facts({**usual, "kernel_flags": "speculation={}\nshadow={}".format(*flags), **more})


def campaign(variants, **keys):
    return Campaign(name="x", baseline=next(iter(variants)), variants=variants, workloads=["url"], **keys)


def test_the_kernels_bits_become_a_state():
    state = host().state
    assert (state.pti, state.pcid, state.vulnerabilities["spec_store_bypass"]) == (True, True, "Vulnerable")
    assert (host(ALL_OFF).state.pti, host(ALL_OFF).state.pcid) == (False, None)
    assert host(IMMUNE).state.vulnerabilities["meltdown"] == "Not affected"


@pytest.mark.parametrize(
    ("setting", "facts", "reason"),
    [
        ("none", {"flags": ALL_OFF}, ""),
        ("meltdown-spectre", {"flags": IMMUNE}, ""),
        ("none", {}, "`none` turns meltdown off"),
        ("meltdown", {"flags": ALL_OFF}, "`meltdown` turns meltdown on"),
        ("with-ssbd", {}, "turns spec_store_bypass on"),
        ("all-nosmt", {"flags": (0x6001719, 0x3D)}, "turns smt off"),
        ("none", {"flags": ALL_OFF, "kernel": "20348.2"}, "an update was installed"),
        ("none", {"flags": ALL_OFF, "cmdline": ABSENT}, "a group policy"),
    ],
)
def test_a_trial_is_proven(setting, facts, reason):
    variant = Variant(windows=setting)
    line = " ".join(f"{name}={value}" for name, value in variant.registry.items())
    system = boot.system_of(host(**{"cmdline": line, **facts}))
    found = "; ".join(system.mismatches(variant, Tuning(), "20348.1", []))
    assert reason in found if reason else not found


@pytest.mark.parametrize(
    ("flags", "baseline", "setting", "why"),
    [
        (SKYLAKE, None, "meltdown-spectre", "the same mitigations"),
        (SKYLAKE, None, "unchanged", "the same mitigations"),
        (IMMUNE, "none", "meltdown", "the same mitigations"),
        ((0x4001304, 0x3D), "none", "meltdown-spectre", "lacks the microcode"),
        ((0x1, 0x3D), None, "with-ssbd", "does not report on spec_store_bypass"),
        (SKYLAKE, None, "none", ""),
        (SKYLAKE, "none", "meltdown-spectre", ""),
    ],
)
def test_a_variant_that_would_say_nothing_is_skipped(flags, baseline, setting, why):
    found = windows_checks.skipped(
        campaign({"a": {"windows": baseline}, "b": {"windows": setting}}), host(flags)
    )
    assert why in found["b"] if why else not found


@pytest.mark.parametrize(
    ("variant", "keys", "facts", "problem"),
    [
        ({"sysctl": {"vm.swappiness": 1}}, {}, {}, "b has `sysctl`"),
        ({"kernel": "latest"}, {}, {}, "b has `kernel`"),
        ({}, {"boot": "kexec"}, {}, "`boot: kexec` is for Linux"),
        ({}, {"tuning": {"pin": "1"}}, {}, "`tuning` is for Linux"),
        ({}, {}, {"pending_reboot": "True"}, "a reboot pending"),
        ({}, {}, {"boot_needs_person": "True"}, "BitLocker"),
        ({}, {}, {"flags": ("", "")}, "reports on no mitigation"),
        ({}, {}, {"cmdline": "FeatureSettingsOverride=invalid"}, "not a DWORD"),
    ],
)
def test_what_is_refused(variant, keys, facts, problem):
    [found] = windows_checks.problems(campaign({"a": {}, "b": variant}, **keys), host(**facts))
    assert problem in found


def test_one_variant_can_say_what_it_is_on_each_system():
    both = campaign({"a": {}, "off": {"boot_args": ["mitigations=off"], "windows": "none"}})
    assert list(windows_checks.problems(both, host())) == []
    assert boot.choose("auto", host()).name == "windows"
    assert Variant(windows="none").exposes == Variant(boot_args=["nopti", "nospectre_v2"]).exposes


def test_which_workloads_run_where():
    where = {
        name: [workloads.choose(name, {}).runs_on(is_windows) for is_windows in (False, True)]
        for name in ("url", "diskspd", "fio", "http")
    }
    assert where == {
        "url": [True, True],
        "diskspd": [False, True],
        "fio": [True, False],
        "http": [True, False],
    }


def test_a_workload_in_powershell_cannot_have_a_server(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/workload.yml").write_text(
        "shell: powershell\nclient: target\nserver: x\nload: x\nreader: wrk"
    )
    with pytest.raises(InputError, match="line 3: server: this key does not go with `shell: powershell`"):
        workloads.choose("mine", {}, beside=tmp_path)


def test_a_script_without_a_twin_is_refused_and_not_passed_over():
    with pytest.raises(WorkError, match="cannot do this"):
        powershell.arguments([paths.role_file("packages/install.sh")], {}, powershell.CALLS)
