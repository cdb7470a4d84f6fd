"""Campaigns without reboots on test hosts: real SSH to real sshd, in namespaces."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
import time

import pexpect
import pytest

from patchcost.lab import namespaces
from support.cli import (
    BRIEF,
    PATCHCOST,
    SYSCALL,
    Background,
    events,
    patchcost,
    primaries,
    write_campaign,
    write_yaml,
)
from support.local import sound_samples

pytestmark = pytest.mark.slow
TWINS = {"now": {}, "again": {"control": True}}


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *counts: stack.enter_context(namespaces.start(tmp_path / "hosts", *counts))


def own(folder, load, **keys):
    (folder / "mine").mkdir(exist_ok=True)
    extract = {"metrics": {"throughput": {"regex": r"rate (\d+)"}}}
    write_yaml(
        folder / "mine/workload.yml",
        {"client": "target", "warmup": "", "limit_seconds": 60, "load": load, "extract": extract, **keys},
    )
    return [{"use": "mine", "params": BRIEF}]


def words(folder, fleet, variants, workloads, *flags, **keys):
    campaign = write_campaign(folder, variants, workloads, boot="none", **keys)
    return ["run", campaign, "-i", fleet.inventory, "--out", folder / "out", *flags]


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
    steady = own(tmp_path, "echo rate $((100000 + $(od -An -N1 -tu1 /dev/urandom)))")
    command = words(tmp_path, fleet, TWINS, steady, blocks="auto")
    assert "not even one block fits" in patchcost(*command, "--deadline", "1s", status=1).stderr
    patchcost(*command)

    [look] = events(out, "look")
    row = primaries(out)["again", "mine", "default"]
    assert (look["variants"], row["n"], row["verdict"]) == (["again"], look["blocks"], "within-margin")
    assert len(events(out, "trial-started")) == 2 * look["blocks"] < 24
    assert json.loads(patchcost("status", out, "--format", "json").stdout)["state"] == "finished"

    took = sum(event["seconds"] for event in events(out, "step"))
    shutil.rmtree(out)
    done = patchcost(*words(tmp_path, fleet, TWINS, steady, blocks=200), "--deadline", f"{took:.0f}s")
    assert "The deadline left" in done.stderr
    assert 0 < len(events(out, "trial-finished")) < 400
    assert fleet.hosts["target-1"].run("ls /var/lib | grep -c patchcost || true") == "0\n"


def test_a_busy_host_is_refused_and_a_change_or_traffic_during_a_trial_spoils_the_run(tmp_path, start):
    fleet = start(2)
    target = fleet.hosts["target-1"]
    serve = "import socket, time; s = socket.create_server(('', 8443)); print(flush=True); time.sleep(900)"
    with subprocess.Popen(target.command("/usr/bin/python3", "-c", serve), stdout=subprocess.PIPE) as service:
        service.stdout.readline()
        command = words(tmp_path, fleet, {"now": {}}, [SYSCALL], "--limit", "target-1")
        with socket.create_connection((target.address, 8443)):
            assert "1 open connection on port 8443" in patchcost(*command, status=1).stderr
            patchcost("check", *command[1:4], "--allow-busy")

        waits = own(
            tmp_path,
            "touch /var/lib/dpkg/status /run/measuring\n"
            "while [ -e /run/measuring ]; do sleep 0.1; done; echo rate 5",
        )
        run = Background(
            tmp_path / "out",
            *words(tmp_path, fleet, {"now": {}}, waits, "--limit", "target-1"),
            log=tmp_path / "log",
        )
        run.until(target.path("/run/measuring").exists)
        with socket.create_connection((target.address, 8443)):
            target.path("/run/measuring").unlink()
            run.finish()
        target.stop()
    [failed] = events(tmp_path / "out", "workload-failed")
    assert "packages were installed or removed; the target was serving others" in failed["reason"]
    assert list(json.loads((tmp_path / "out/schedule.json").read_text())["hosts"]) == ["target-1"]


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


def test_a_vault_is_asked_for_once_and_wrk_is_pushed_to_a_host_whose_repositories_lack_it(tmp_path, start):
    fleet = start(1, 1)
    fleet.hosts["loadgen-1"].run(
        "rm /usr/bin/wrk /usr/lib/*/libluajit* /etc/os-release; echo ID=rhel >/etc/os-release"
    )
    vault = fleet.folder / "group_vars/targets.yml"
    vault.parent.mkdir()
    vault.write_text("patchcost_port: 18181\n")
    (tmp_path / "key").write_text("open sesame")
    encrypt = [
        sys.executable,
        "-m",
        "ansible.cli.vault",
        "encrypt",
        "--vault-password-file",
        tmp_path / "key",
        vault,
    ]
    subprocess.run(encrypt, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert "--ask-vault-pass" in patchcost("init", tmp_path, "-i", fleet.inventory, status=2).stderr
    patchcost(
        "init",
        tmp_path,
        "--workload",
        "shop",
        "-i",
        fleet.inventory,
        "--vault-password-file",
        tmp_path / "key",
    )

    command = [
        "run",
        tmp_path / "campaign.yml",
        "-i",
        fleet.inventory,
        "--out",
        tmp_path / "out",
        "--smoke",
        "--as-is",
        "-J",
    ]
    assert "no terminal" in patchcost(*command, status=2).stderr
    with pexpect.spawn(
        PATCHCOST[0], [*PATCHCOST[1:], *map(str, command)], timeout=900, encoding="utf-8"
    ) as run:
        run.expect("Vault password: ")
        time.sleep(0.2)
        run.sendline("open sesame")
        shown = run.read()
    assert run.exitstatus == 0, shown
    assert "password" not in shown
    sound_samples(tmp_path / "out")
    assert ":18181/" in next((tmp_path / "out").glob("trials/*/*/shop/*/1.json")).read_text()
    assert not [
        file for file in (tmp_path / "out").rglob("*.*") if file.is_file() and "sesame" in file.read_text()
    ]
