"""Variants that differ only in settings take turns in one boot."""

from dataclasses import replace
from itertools import pairwise

import pytest

from patchcost.campaign import load
from patchcost.platforms import sysfs
from patchcost_analysis.comparison import analyse
from patchcost_analysis.results import events, settings
from patchcost_analysis.results.folder import ResultsFolder
from support.cli import write_campaign
from support.fake_hosts import AGREED, FakeHosts, rack
from support.results import Campaign

HUGE, FEATURES = "/sys/kernel/mm/transparent_hugepage/enabled", "/sys/kernel/debug/sched/features"
SWAP = "/proc/sys/vm/swappiness"
ONE_CASE = [{"use": "http", "params": {"cases": "json"}}]
VARIANTS = {
    "today": {},
    "small-pages": {"sysfs": {HUGE: "never"}},
    "nopti": {"boot_args": ["nopti"]},
    "no-swap": {"sysctl": {"vm.swappiness": 1}},
}


pytestmark = pytest.mark.usefixtures("scratch_controller")


def slower_without_huge_pages(machine, workload):
    """By a twentieth, on boots that differ by far more."""
    return Campaign.run((0.95 if machine.sys_files.get(HUGE) == "never" else 1) * (1 + machine.boots % 3 / 5))


def boots(tmp_path, variants, workloads=ONE_CASE, **keys):
    return load(write_campaign(tmp_path, variants, workloads, **keys)).boots(variants)


def test_each_block_boots_them_once_and_their_comparison_is_free_of_boot_noise(tmp_path):
    hosts, plans = FakeHosts(rack(1, tunable=(HUGE, SWAP)), slower_without_huge_pages), []
    assert hosts.start(tmp_path, VARIANTS, ONE_CASE, replace(AGREED, consent=plans.append), blocks=6) == []
    assert hosts.machines["web1"].boots == 6 * 2 + 2
    assert "web1 (14 times)" in plans[0]
    found = {one.variant: one for one in analyse(tmp_path / "out").primaries}
    assert (found["small-pages"].verdict, found["no-swap"].verdict) == ("worse", "within-margin")
    assert found["small-pages"].change_pct == pytest.approx(-5, abs=0.01)


def test_the_plan_counts_the_reboots_after_profiled_trials(tmp_path):
    hosts, plans = FakeHosts(rack(1, tunable=(HUGE, SWAP))), []
    options = replace(AGREED, consent=plans.append)
    assert hosts.start(tmp_path, VARIANTS, ONE_CASE, options, blocks=3, profile=True) == []
    assert hosts.machines["web1"].boots == 4 + 2 * 2 + 2
    assert "web1 (10 times)" in plans[0]


def test_any_of_them_may_come_first_in_its_boot(tmp_path):
    assert (
        FakeHosts(rack(1, tunable=(HUGE, SWAP))).start(tmp_path, VARIANTS, ONE_CASE, blocks=9, runs=1, seed=1)
        == []
    )
    blocks = ResultsFolder(tmp_path / "out").schedule.hosts["web1"]
    assert {block[block[0] == "nopti"] for block in blocks} == {"today", "small-pages", "no-swap"}


def test_a_setting_that_does_not_go_back_costs_a_reboot_and_no_figure(tmp_path):
    hosts = FakeHosts(rack(1, tunable=(HUGE, SWAP)))
    hosts.stuck = [SWAP]
    assert hosts.start(tmp_path, VARIANTS, ONE_CASE, blocks=6, seed=1) == []
    analysis, booted = (
        analyse(tmp_path / "out"),
        ResultsFolder(tmp_path / "out").replay().of(events.TrialBooted),
    )
    assert [one.n for one in analysis.primaries] == [6, 6, 6]
    assert all(a.boot_id != b.boot_id for a, b in pairwise(booted) if a.variant == "no-swap")
    assert any(f"{SWAP} could not be put back" in note for note in analysis.study.notes)


@pytest.mark.parametrize("step", ["put_back", "boot"])
def test_a_reboot_between_two_turns_is_not_held_against_a_variant(tmp_path, step):
    calls = []

    def before(operation, machine, detail):
        calls.append(operation)
        if operation == step and calls.count("put_back") == 1 and "rebooted" not in calls:
            calls.append("rebooted")
            machine.reboot(None)

    assert (
        FakeHosts(rack(1, tunable=(HUGE, SWAP)), before=before).start(tmp_path, VARIANTS, ONE_CASE, blocks=3)
        == []
    )
    assert "rebooted" in calls
    assert [(one.status, one.n) for one in analyse(tmp_path / "out").primaries] == [("measured", 3)] * 3


@pytest.mark.parametrize(
    "other",
    [
        {"control": True},
        {"sysctl": {"vm.nr_hugepages": 64}},
        {"sysfs": {"devices/system/cpu/smt/control": "off"}},
        {"sysctl": {"vm.swappiness": 1}, "kernel": "latest"},
    ],
)
def test_a_control_and_what_leaves_traces_get_a_boot_of_their_own(tmp_path, other):
    assert boots(tmp_path, {"today": {}, "other": other}) == [["today"], ["other"]]


def test_nothing_is_shared_with_a_service_that_keeps_running_or_when_the_campaign_says_so(tmp_path):
    assert len(boots(tmp_path, VARIANTS)) == 2
    assert len(boots(tmp_path, VARIANTS, [*ONE_CASE, {"use": "url", "params": {"service_port": 80}}])) == 4
    assert len(boots(tmp_path, VARIANTS, share_boots=False)) == 4


def test_each_file_gets_its_own_earlier_value():
    before = {
        HUGE: "always [madvise] never",
        FEATURES: "PLACE_LAG NO_HRTICK NEXT_BUDDY",
        "/sys/block/a/queue/scheduler": "[none] bfq",
        "/sys/block/b/queue/scheduler": "none [bfq]",
        "/proc/sys/net/ipv4/tcp_rmem": "4096 131072 6291456",
    }
    written = {
        HUGE: "never",
        FEATURES: "HRTICK NO_PLACE_LAG",
        "/sys/block/*/queue/scheduler": "kyber",
        "/proc/sys/net/ipv4/tcp_rmem": "1 2 3",
    }
    assert sysfs.writes(sysfs.earlier_values(written, before)) == [
        "/proc/sys/net/ipv4/tcp_rmem 4096 131072 6291456",
        "/sys/block/a/queue/scheduler none",
        "/sys/block/b/queue/scheduler bfq",
        f"{FEATURES} PLACE_LAG",
        f"{FEATURES} NO_HRTICK",
        f"{HUGE} madvise",
    ]


def test_a_side_effect_is_a_change_and_a_counter_is_not():
    before = {"/proc/sys/vm/dirty_ratio": "20", "/proc/sys/fs/file-nr": "96 0 100", SWAP: "60"}
    now = before | {
        "/proc/sys/vm/dirty_ratio": "0",
        "/proc/sys/fs/file-nr": "128 0 100",
        "/proc/sys/new": "1",
    }
    assert settings.changed(before, now) == ["/proc/sys/vm/dirty_ratio"]
