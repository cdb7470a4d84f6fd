"""Why it is slower, which kernel did it, and what wins it back: on guests, with real kernels."""

import json
import subprocess
from itertools import pairwise

import pytest

from patchcost.lab.profiles import Profile
from patchcost.platforms.family import release_order
from support.cli import BRIEF, events, patchcost, write_campaign, write_yaml

pytestmark = [pytest.mark.lab, pytest.mark.slow]
CLOCK = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
READS_THE_CLOCK = {
    "client": "target",
    "self_contained": True,
    "params": {"seconds": {"default": 1}},
    "artifacts": {"program": {"host": "client", "c": "clock.c"}},
    "warmup": "",
    "load": "program/clock",
    "extract": {"metrics": {"throughput": {"regex": r"(\d+) a second"}}, "operations": {"regex": r"(\d+) a"}},
}
PROGRAM = r"""#include <stdio.h>
#include <time.h>
int main(void) {
    struct timespec start, now;
    long count = 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do clock_gettime(CLOCK_MONOTONIC, &now), count++;
    while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < 1000000000L);
    printf("%ld a second\n", count);
}
"""


def report(folder):
    return json.loads(patchcost("report", folder, "--format", "json").stdout)


def plant_slow_clock(rig, condition):
    """In the guest's own start-up, where patchcost is told nothing of it."""
    rig.lab.run(f"""cat >/etc/slow-clock <<'END'
if {condition}; then echo hpet >{CLOCK}; fi
END
        echo '::once:/bin/sh /etc/slow-clock' >>/etc/inittab; sync""")
    (rig.folder / "workloads/time").mkdir(parents=True)
    write_yaml(rig.folder / "workloads/time/workload.yml", READS_THE_CLOCK)
    (rig.folder / "workloads/time/clock.c").write_text(PROGRAM)


def test_two_series_differ_in_their_real_defaults_and_a_control_in_nothing(start):
    rig = start(profile=Profile.SERVER)
    new = {"kernel": "linux-image-6.12-cloud-amd64"}
    lagless = {**new, "debugfs": {"sched/features": "NO_PLACE_LAG NO_RUN_TO_PARITY"}}
    refused = {"sysfs": {"kernel/mm/transparent_hugepage/enabled": "sometimes"}}
    variants = {"old": {}, "again": {"control": True}, "new": new, "lagless": lagless, "refused": refused}
    rig.run(variants, blocks=2, workloads=[{"use": "syscall", "params": BRIEF}])

    rig.assert_as_it_was()
    found = {
        one["variant"]: {row["name"]: (row["baseline"], row["variant"]) for row in one["settings"]}
        for one in report(rig.out)["differences"]
    }
    assert found["again"] == {}
    assert found["new"]["scheduler feature PLACE_LAG"] == (None, "on")
    assert found["lagless"]["scheduler feature PLACE_LAG"] == (None, "off")
    assert found["new"]["CONFIG_MITIGATION_PAGE_TABLE_ISOLATION"] == (None, "y")
    assert any(name.startswith("sysctl ") and None not in values for name, values in found["new"].items())
    assert "not sometimes" in events(rig.out, "trial-failed", variant="refused")[0]["reason"]


def test_a_planted_cause_is_the_first_suspect_and_its_remedy_wins_the_loss_back(rig):
    plant_slow_clock(rig, "grep -q image=2 /proc/cmdline")
    variants = {"before": {}, "after": {"boot_args": ["fleet.image=2"]}}
    rig.run(variants, workloads=["time"], blocks=3)
    (found,) = report(rig.out)["differences"]
    assert found["settings"][0].items() >= {"name": CLOCK, "variant": "hpet", "suspect": True}.items()

    patchcost("tune", rig.out, cwd=rig.folder)
    patchcost("run", rig.folder / "remedies.yml", *rig.inventory, "--yes", "--out", rig.folder / "tuned")
    rig.assert_as_it_was()
    best = report(rig.folder / "tuned")["remedies"][0]
    assert (best["variant"], best["recommended"]) == ("old-clock-source", True)
    assert best["lines"][1] == f"echo {found['settings'][0]['baseline']} > {CLOCK}"
    assert 0 < best["shares"][0]["low_pct"] < 100 < best["shares"][0]["high_pct"]


def test_settings_take_turns_in_one_boot_and_one_that_does_not_go_back_costs_a_reboot(rig):
    variants = {
        "today": {},
        "small": {
            "sysfs": {"kernel/mm/transparent_hugepage/enabled": "never"},
            "sysctl": {"vm.swappiness": 1},
        },
        "ticks": {"debugfs": {"sched/features": "HRTICK"}, "sysfs": {CLOCK: "hpet"}},
        # Writing this clears vm.dirty_ratio, and the kernel refuses its old value of 0.
        "dirty": {"sysctl": {"vm.dirty_bytes": 50_000_000}},
    }
    rig.run(variants, blocks=3, seed=1, workloads=[{"use": "syscall", "params": BRIEF}])

    rig.assert_as_it_was()
    assert not events(rig.out, "trial-failed")
    turns = [(a, b) for a, b in pairwise(events(rig.out, "trial-booted")) if a["block"] == b["block"]]
    assert {a["variant"] for a, b in turns if a["boot_id"] == b["boot_id"]} == {"today", "small", "ticks"}
    assert {a["variant"] for a, b in turns if a["boot_id"] != b["boot_id"]} == {"dirty"}
    found = {
        one["variant"]: {row["name"] for row in one["settings"]} for one in report(rig.out)["differences"]
    }
    # The kernel keeps less memory free without huge pages.
    reserve = "sysctl vm.min_free_kbytes"
    assert found["small"] == {"/sys/kernel/mm/transparent_hugepage/enabled", "sysctl vm.swappiness", reserve}
    assert found["ticks"] == {"scheduler feature HRTICK", CLOCK}
    assert found["dirty"] == {"sysctl vm.dirty_bytes", "sysctl vm.dirty_ratio"}


def test_a_screening_proves_each_pair_and_finds_that_pti_costs_most(rig):
    words = ["nopti", "nospectre_v2", "nokaslr", "init_on_alloc=0", "randomize_kstack_offset=off", "audit=0"]
    singles = {word.partition("=")[0]: {"boot_args": [word]} for word in words}
    variants = {"stock": {}, "all-off": {"boot_args": ["mitigations=off"]}, **singles}
    rig.run(
        variants, attribution=True, screen=True, blocks=1, workloads=[{"use": "syscall", "params": BRIEF}]
    )

    rig.assert_as_it_was()
    assert len(events(rig.out, "trial-finished")) == 2 + 14 + 3
    found = report(rig.out)
    assert (found["ranking"][0]["variant"], found["ranking"][0]["rank"]) == ("nopti", 1)
    assert "nopti" in {row["variant"] for row in found["comparisons"]}


def debians_kernels(folder, running):
    """The package files of the eight cloud kernels before the running one, from this machine's mirror."""
    names = subprocess.run(
        ["apt-cache", "pkgnames", "linux-image-6.1.0"], capture_output=True, text=True
    ).stdout
    chosen = sorted(
        (name for name in names.split() if name.endswith("-cloud-amd64") and running not in name),
        key=release_order,
    )[-8:]
    assert len(chosen) == 8, "this test needs a Debian mirror with eight cloud kernels"
    subprocess.run(["apt-get", "download", "-qq", *chosen], cwd=folder, check=True)
    return [next(folder.glob(f"{name}_*.deb")) for name in chosen]


def test_a_bisection_of_eight_kernels_skips_one_that_does_not_boot_and_survives_a_killed_controller(rig):
    files = debians_kernels(rig.folder, rig.lab.run("uname -r").strip())
    releases = [file.name.removeprefix("linux-image-").partition("_")[0] for file in files]
    plant_slow_clock(rig, f"echo {' '.join(releases[6:])} | grep -qF $(uname -r)")
    # The two in the middle, since either may be the first that is tried.
    rig.lab.run(f"""cat >/etc/kernel/postinst.d/break <<'END'
#!/bin/sh
case $1 in {releases[3]} | {releases[4]}) echo rubbish >"$2" ;; esac
END
        chmod 755 /etc/kernel/postinst.d/break""")
    rig.remember()
    campaign = write_campaign(rig.folder, {"any": {}}, ["time"])
    run = rig.spawn(["bisect", campaign, *files, *rig.inventory, "--yes", "--out", rig.out])
    run.until_event("trial-finished", count=7)
    run.until_task("Wait for the boot")
    run.kill()
    said = rig.resume().finish()

    rig.assert_as_it_was()
    found = report(rig.out)["bisection"]
    assert (found["outcome"], found["last_good"], found["culprit"]) == ("found", *releases[5:7])
    assert f"came with {releases[6]}" in said
    assert {event["variant"] for event in events(rig.out, "trial-failed", kind="boot")} & set(releases[3:5])
    assert events(rig.out, "kernel-removed")
