"""Many hosts, without reboots: real SSH to real sshd, in namespaces."""

import json
import re
import shutil

import pytest

from patchcost_analysis.inputs.durations import read_duration
from support.cli import Background, events, patchcost, primaries
from support.fleet import own, words

pytestmark = pytest.mark.slow
TWINS = {"now": {}, "again": {"control": True}}


def test_a_dead_host_s_blocks_move_and_no_more_hosts_are_out_than_allowed(tmp_path, start):
    fleet, out = start(4), tmp_path / "out"
    command = words(tmp_path, fleet, TWINS, own(tmp_path, "echo rate 5"), blocks=3, max_parallel=2)
    run = Background(out, *command, "-e", "patchcost_reboot_timeout=2", log=tmp_path / "log")
    run.until_event("trial-finished", host="target-1")
    fleet.hosts["target-1"].stop()
    assert "target-1" in run.finish(1).split("patchcost: ")[1]

    assert primaries(out)["again", "mine", "default"]["n"] == 3
    held, most = set(), 0
    for event in map(json.loads, (out / "journal.jsonl").read_text().splitlines()):
        if event["event"] in ("host-preparing", "host-restored"):
            held ^= {event["host"]}
            most = max(most, len(held))
    assert (most, held) == (2, {"target-1"})


def test_auto_stops_at_the_first_look_and_a_deadline_leaves_the_rest_for_resume(tmp_path, start):
    fleet, out = start(1), tmp_path / "out"
    # Time that this machine's hypervisor steals would count as a fault of the rig.
    fleet.hosts["target-1"].run("cat /proc/stat >/run/stat; mount --bind /run/stat /proc/stat")
    steady = own(tmp_path, "echo rate $((100000 + $(od -An -N1 -tu1 /dev/urandom)))")
    command = words(tmp_path, fleet, TWINS, steady, blocks="auto")
    assert "not even one block fits" in patchcost(*command, "--deadline", "1s", status=1).stderr
    patchcost(*command)

    look = events(out, "look")[-1]
    row = primaries(out)["again", "mine", "default"]
    assert (look["variants"], row["n"], row["verdict"]) == (["again"], look["blocks"], "within-margin")
    assert len(events(out, "trial-started")) == 2 * look["blocks"] < 24
    assert json.loads(patchcost("status", out, "--format", "json").stdout)["state"] == "finished"

    # Time for a few blocks, and for preflight, which is no step.
    spent = sum(event["seconds"] for event in events(out, "step"))
    shutil.rmtree(out)
    refusal = " ".join(patchcost(*command, "--deadline", "1s", status=1).stderr.split())
    window = 15 + spent + read_duration(re.search(r"it takes (.*?)\.", refusal)[1].replace(" ", ""), "")
    done = patchcost(*words(tmp_path, fleet, TWINS, steady, blocks=200), "--deadline", f"{window:.0f}s")
    assert "The deadline left" in done.stderr
    assert 0 < len(events(out, "trial-finished")) < 400
    assert fleet.hosts["target-1"].run("ls /var/lib | grep -c patchcost || true") == "0\n"


def test_tuning_is_applied_recorded_and_undone(tmp_path, start):
    fleet = start(1)
    target, cpu = fleet.hosts["target-1"], "/sys/devices/system/cpu"
    # No test host has frequency control, so this one is given the files of one that does.
    target.run(f"""mount -t tmpfs none {cpu}; cd {cpu}
        mkdir -p cpu0 cpufreq/policy0; ln -s ../cpufreq/policy0 cpu0/cpufreq
        echo 1 >cpufreq/boost; cd cpufreq/policy0; echo powersave >scaling_governor
        echo performance powersave >scaling_available_governors""")
    show = f"cat {cpu}/cpufreq/policy0/scaling_governor {cpu}/cpufreq/boost"
    seen = own(tmp_path, f"{show}; grep allowed_list /proc/self/status; echo rate 5")
    patchcost(
        *words(
            tmp_path, fleet, {"now": {}}, seen, tuning={"governor": "performance", "turbo": False, "pin": "0"}
        )
    )

    saved = json.loads(next((tmp_path / "out").glob("trials/*/*/mine/*/1.json")).read_text())
    assert saved["stdout"].split()[:4] == ["performance", "0", "Cpus_allowed_list:", "0"]
    state = json.loads(next((tmp_path / "out").glob("trials/*/*/state.json")).read_text())
    assert (state["governor"], state["turbo"]) == ("performance", False)
    assert target.run(show).split() == ["powersave", "1"]


def test_a_one_way_change_is_measured_net_of_the_controls_drift(tmp_path, start):
    fleet = start(4)
    reads = own(tmp_path, "echo rate $(($(cat /rate) + $(od -An -N1 -tu1 /dev/urandom)))")
    # Every host drifts by -10%, and the change takes a further 20% off two of them.
    for side, rates in (("before", [100, 200, 100, 300]), ("after", [72, 144, 90, 270])):
        for host, rate in zip(fleet.hosts.values(), rates, strict=True):
            host.run(f"echo {rate}000 >/rate")
        patchcost(*words(tmp_path, fleet, TWINS, reads, "--baseline-only", out=side, blocks=3))
        assert len(events(tmp_path / side, "trial-finished", variant="now")) == 12

    controls = ["--control", "target-3", "--control", "target-4"]
    done = patchcost("compare", tmp_path / "before", tmp_path / "after", *controls, "--format", "json")
    [row] = [row for row in json.loads(done.stdout)["comparisons"] if row["primary"]]
    assert (row["change_pct"], row["verdict"]) == (pytest.approx(-20, abs=0.5), "worse")
