"""From a loss to a campaign of remedies, and from its results to the lines to roll out."""

import json
import random

import numpy as np
import pytest

from patchcost.campaign import load
from patchcost.runner import running
from patchcost.search import catalogue
from patchcost.search.catalogue import SlowHost
from patchcost_analysis.causes.settings import Difference
from patchcost_analysis.comparison import analyse
from patchcost_analysis.stats.intervals import ratio_interval
from support.fake_hosts import AGREED, FakeHosts, rack
from support.in_process import command, flowed
from support.results import Campaign
from support.rig import PTI

pytestmark = pytest.mark.usefixtures("scratch_controller")

HTTP = {"use": "http", "params": {"cases": "json"}}
WORKLOADS = [HTTP, {**HTTP, "name": "cache"}]
UPDATE = {"old": {}, "new": {"kernel": "linux-image-6.12.0-1-amd64"}}
CLOCK = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
HUGE, FEATURES = "/sys/kernel/mm/transparent_hugepage/", "/sys/kernel/debug/sched/features"


def settings(machine):
    new = machine.facts.state.kernel.startswith("6.12")
    files = {
        CLOCK: "hpet" if new else "tsc",
        CLOCK.replace("current", "available"): "tsc hpet",
        f"{HUGE}enabled": "always [madvise] never" if new else "[always] madvise never",
        FEATURES: "PLACE_LAG RUN_TO_PARITY" if new else "GENTLE_FAIR_SLEEPERS",
    }
    config = "CONFIG_HZ=250" + "\nCONFIG_INIT_ON_ALLOC_DEFAULT_ON=y" * new
    return {"settings": "\n".join(f"{path}:{text}" for path, text in files.items()), "kernel_config": config}


def run(machine, workload):
    """The new kernel costs http a fifth. The old clock wins half back; the scheduler all, at cache's cost."""
    new, done = machine.facts.state.kernel.startswith("6.12"), machine.sys_files
    if workload.name == "cache":
        speed = 0.85 if FEATURES in done else 1
    else:
        speed = 1 if not new or FEATURES in done else 0.9 if CLOCK in done else 0.8
    # Remedies share a boot, and two runs of a real one never agree exactly.
    return Campaign.run(speed + random.Random(f"{machine.boots}/{done}").gauss(0, 0.002))


@pytest.fixture
def hosts(tmp_path):
    machines = FakeHosts(rack(1), run, settings=settings)
    assert machines.start(tmp_path, UPDATE, WORKLOADS, blocks=3) == []
    return machines


def test_remedies_are_measured_and_the_best_that_harms_nothing_is_rolled_out(tmp_path, hosts, capsys):
    said = command(capsys, "tune", "out")
    assert "Left out, since they weaken a protection: no-init-on-alloc." in said
    loaded = load(tmp_path / "remedies.yml")
    assert list(loaded.campaign.variants) == [
        "old",
        "new",
        "old-clock-source",
        "old-huge-pages",
        "eevdf-without-lag",
    ]
    assert running.start(loaded, tmp_path / "tuned", hosts, AGREED) == []

    best, harmful, useless = json.loads(command(capsys, "report", "tuned", "--format", "json"))["remedies"]
    assert [one["recommended"] for one in (best, harmful, useless)] == [True, False, False]
    assert (best["variant"], best["lines"]) == (
        "old-clock-source",
        ["# Run as root at each boot", f"echo tsc > {CLOCK}"],
    )
    for remedy, truth in ((best, 50), (harmful, 100), (useless, 0)):
        (share,) = remedy["shares"]
        assert share["low_pct"] < truth < share["high_pct"] < share["low_pct"] + 10
        assert share["confidence"] == pytest.approx(1 - 0.05 / 3)
    assert [(harm["workload"], harm["metric"]) for harm in harmful["harms"]][:1] == [("cache", "throughput")]
    text = flowed(command(capsys, "report", "tuned"))
    assert (
        text.index("clock source, from tsc to hpet")
        < text.index("old-clock-source wins back")
        < text.index("Changes")
    )

    (tmp_path / "fleet.csv").write_text("service,hosts,peak_cpu_pct,workload\nweb,100,70,http\n")
    plans = {
        variant: json.loads(
            command(
                capsys,
                "capacity",
                "fleet.csv",
                "--results",
                "tuned",
                "--variant",
                variant,
                "--format",
                "json",
            )
        )
        for variant in ("new", "old-clock-source")
    }
    extra = {variant: plan["services"][0]["extra_hosts"] for variant, plan in plans.items()}
    assert extra == {"new": pytest.approx(25, abs=1), "old-clock-source": pytest.approx(11, abs=1)}


def test_what_weakens_a_protection_is_proposed_only_when_asked_and_is_marked(tmp_path, hosts, capsys):
    said = json.loads(command(capsys, "tune", "out", "--allow-weaker", "--format", "json"))
    assert [one["variant"] for one in said["remedies"] if one["weakens"]] == ["no-init-on-alloc"]
    weaker = load(tmp_path / "remedies.yml").campaign.variants["no-init-on-alloc"]
    assert weaker.description.startswith("WEAKENS A PROTECTION: Memory is not cleared")


def test_no_file_is_overwritten(tmp_path, hosts, capsys):
    (tmp_path / "remedies.yml").write_text("mine")
    assert "exists" in command(capsys, "tune", "out", status=2)
    assert (tmp_path / "remedies.yml").read_text() == "mine"
    assert "part of the record" in command(capsys, "tune", "out", "--out", "out/trials/x.yml", status=2)


def test_turning_the_patch_off_again_is_no_remedy(tmp_path, capsys):
    FakeHosts(rack(1)).start(tmp_path, PTI, [HTTP], blocks=3)
    assert "no remedy in the catalogue fits" in command(capsys, "tune", "out", status=1)
    assert not (tmp_path / "remedies.yml").exists()
    assert "meltdown-off" not in command(capsys, "tune", "out", "--allow-weaker")


def test_without_a_loss_there_is_nothing_to_tune_and_no_share_to_give(tmp_path, capsys):
    variants = {**UPDATE, "remedy": {**UPDATE["new"], "sysfs": {CLOCK: "tsc"}}}
    flat = FakeHosts(rack(1), lambda machine, _: Campaign.run(1 + machine.boots % 4 / 1e3))
    flat.start(tmp_path, variants, [HTTP], blocks=3, remedies_for="new")
    assert "new was not shown to be worse" in command(capsys, "tune", "out", status=2)
    assert [(one.shares, one.recommended) for one in analyse(tmp_path / "out").remedies] == [((), False)]
    assert "No loss of new was shown this time" in command(capsys, "report", "out")


def test_the_best_of_five_useless_remedies_is_seldom_said_to_work():
    chance, claimed = np.random.default_rng(1), 0
    for _ in range(1000):
        good, slow, *remedies = chance.normal(0, 0.02, (7, 6))
        intervals = [ratio_interval(one - slow, good + 0.2 - slow, 1 - 0.05 / 5) for one in remedies]
        claimed += any(low > 0 for low, _ in intervals)
    assert 5 <= claimed <= 40


def proposed(changes, **more):
    differences = [Difference(name, old, new, True, name, "") for name, (old, new) in changes.items()]
    known = {name: new for name, (_, new) in changes.items() if new} | more.get("settings", {})
    found = catalogue.proposals(differences, [SlowHost("x86_64", known, more.get("choices", {}))])
    return {
        one.name: [*one.change.boot_args, *one.change.sys_files.values(), *one.change.sysctl.values()]
        for one in found
    }


def test_retbleed_on_skylake_gets_stuffing_where_the_kernel_has_it():
    ibrs = {"mitigation retbleed": (None, "Mitigation: IBRS")}
    assert proposed(ibrs, settings={"kernel": "6.8.0-45-generic"}) == {
        "retbleed-stuff": ["retbleed=stuff"],
        "retbleed-off": ["retbleed=off"],
    }
    assert list(proposed(ibrs, settings={"kernel": "5.19.0"})) == ["retbleed-off"]
    assert "retbleed-stuff" not in proposed(
        {"mitigation retbleed": (None, "Mitigation: Enhanced IBRS")}, settings={"kernel": "6.8.0"}
    )


def test_the_scheduler_of_6_6_gets_its_two_features():
    features = {"scheduler feature PLACE_LAG": (None, "on"), "scheduler feature RUN_TO_PARITY": (None, "on")}
    assert proposed(features) == {"eevdf-without-lag": ["NO_PLACE_LAG NO_RUN_TO_PARITY"]}


def test_a_kernel_that_has_lost_preempt_none_gets_huge_pages_and_not_the_old_mode():
    preempt = "/sys/kernel/debug/sched/preempt"
    changes = {preempt: ("none", "lazy"), "CONFIG_PREEMPT_NONE": ("y", None)}
    known = {"kernel": "7.0.0", "CONFIG_PREEMPT_DYNAMIC": "y", f"{HUGE}shmem_enabled": "never"}
    assert list(proposed(changes, settings=known, choices={preempt: ["full", "lazy"]})) == ["huge-pages"]
    assert proposed(changes, settings=known, choices={preempt: ["none", "lazy"]})["old-preemption"] == [
        "none"
    ]


def test_a_new_mitigation_on_zen_3_has_only_a_remedy_that_weakens():
    (only,) = catalogue.proposals(
        [Difference("mitigation spec_rstack_overflow", None, "Mitigation: Safe RET", True, "", "")],
        [SlowHost("x86_64", {}, {})],
    )
    assert only.change.boot_args == ["spec_rstack_overflow=off"]
    assert only.change.exposes


def test_a_changed_default_gets_its_old_value_unless_it_is_a_protection():
    changes = {"sysctl net.ipv4.tcp_rmem": ("1 2 3", "1 2 9"), "sysctl net.core.bpf_jit_harden": ("0", "2")}
    assert proposed(changes) == {"old-network": ["1 2 3"]}


def test_each_entry_that_gives_up_a_protection_is_known_to_weaken_it():
    fixed = [entry for entry in catalogue.entries().values() if not isinstance(entry.action, str)]
    assert [bool(entry.action.exposes) for entry in fixed] == [
        entry.gives_up == "that protection." for entry in fixed
    ]


def test_a_setting_of_the_first_cpu_is_put_back_on_all():
    name = "/sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference"
    (only,) = catalogue.proposals(
        [Difference(name, "performance", "power", True, "", "")], [SlowHost("x86_64", {}, {})]
    )
    assert only.change.sys_files == {name.replace("cpu0", "cpu*"): "performance"}
