"""A trial four ways in turn, on one guest: today, the release, a bare SSH loop, an admin's playbook."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import campaigns
import release

from patchcost.lab import guests, inventory, qemu

TARGET = 1.10
STEPS = ("Reboot", "Wait", "Read the state", "Start", "Check", "Warm up", "Run", "Read the target", "Stop")
RIVALS = Path(__file__).with_name("rivals")


def _workloads(seconds: int) -> list[dict[str, object]]:
    chosen = {
        "syscall": {},
        "http": {"cases": "plaintext", "connections": 16, "threads": 1},
        "redis": {"cases": "GET", "clients": 16, "threads": 1, "keys": 1000},
        "fio": {"cases": "randread", "size_mib": 32},
    }
    return [
        {"use": use, "params": {"seconds": seconds, "warmup_seconds": 1, **more}}
        for use, more in chosen.items()
    ]


def _timed(command: list[str], variables: dict[str, str]) -> float:
    began = time.monotonic()
    done = subprocess.run(
        command, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - began


def _rivals(lab: guests.Lab, scratch: Path, seconds: int, redis_seconds: float) -> dict[str, float]:
    guest = lab.guests[0]
    access = [*inventory.ssh_options(lab.folder), "-i", str(lab.folder / "key"), "-p", str(guest.ssh_port)]
    variables = {
        "SSH": shlex.join(["ssh", *access, "-o", f"ControlPath={scratch}/ssh", "root@127.0.0.1"]),
        "PORT": str(guest.service_port),
        "GUEST_PORT": str(qemu.SERVICE_PORT),
        "CLOCK": str(scratch / "clock"),
        "LENGTH": str(seconds),
        "REDIS_LENGTH": f"{redis_seconds:.2f}",
        "ANSIBLE_PIPELINING": "true",
        "ANSIBLE_CONFIG": str(RIVALS / "ansible.cfg"),
    }
    lab.run(f"GUEST_PORT={qemu.SERVICE_PORT}\n{(RIVALS / 'setup.sh').read_text()}")
    playbook = [
        sys.executable,
        "-m",
        "ansible.cli.playbook",
        "-i",
        str(lab.inventory),
        str(RIVALS / "admin.yml"),
    ]
    floor = _timed(["sh", str(RIVALS / "floor.sh")], variables)
    began, booted = map(float, (scratch / "clock").read_text().split())
    return {
        "floor": floor,
        "floor's boot": booted - began,
        "playbook": _timed(playbook, variables),
    }


def _redis_seconds(out: Path) -> float:
    """redis-benchmark takes a count, so the rivals are given the time that ours came to."""
    run = json.loads(next(out.glob("trials/*/*/redis/*/1.json")).read_text())
    return float(run["client_after"].split()[0]) - float(run["client_before"].split()[0])


def _profile(out: Path, events: list[dict[str, Any]]) -> Counter[str]:
    """The trial's seconds in each of STEPS, from the times in Ansible's log."""
    began, ended = (campaigns.times(events, name)[0] for name in ("trial-started", "trial-finished"))
    logged = re.findall(r"(?m)^(\S+) (?:PLAY|TASK \[\w+ : )(.*)", (out / "ansible.log").read_text())
    marks = [(datetime.fromisoformat(time), name) for time, name in logged]
    marks = [(began, ""), *(mark for mark in marks if began < mark[0] < ended), (ended, "")]
    spent: Counter[str] = Counter()
    for (start, name), (end, _) in pairwise(marks):
        step = next((step for step in STEPS if name.startswith(step)), "the controller alone")
        spent.update({step: (end - start).total_seconds()})
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=5, help="the length of each of a trial's four runs")
    given = parser.parse_args()
    rounds: list[dict[str, float]] = []
    profiles: dict[str, list[Counter[str]]] = {"today": [], "release": []}
    with (
        tempfile.TemporaryDirectory() as name,
        guests.temporary(guests.Shape(), print) as lab,
        release.environments() as environments,
    ):
        scratch = Path(name)
        file = campaigns.write(scratch, workloads=_workloads(given.seconds), blocks=1)

        def trial(version: str) -> tuple[Path, list[dict[str, Any]]]:
            out = scratch / f"{version}-{len(rounds)}"
            # The rivals need the tools too. The release leaves them anyway.
            flags = ["--baseline-only", *["--keep-packages"] * (version == "today")]
            _, events = campaigns.run(file, lab.inventory, out, *flags, environment=environments[version])
            profiles[version].append(_profile(out, events))
            return out, events

        for number in range(given.rounds):
            _, printed = campaigns.patchcost(
                "check", file, "-i", lab.inventory, "--baseline-only", "--format", "json"
            )
            out, events = trial("today")
            figures = _rivals(lab, scratch, given.seconds, _redis_seconds(out))
            # Its count of Redis requests came to another time than today's, which the rivals were given.
            longer = _redis_seconds(trial("release")[0]) - _redis_seconds(out)
            profiles["release"][-1].subtract({"Run": longer})
            rounds.append(
                {
                    **{version: own[-1].total() for version, own in profiles.items()},
                    **figures,
                    "prepare": campaigns.between(events, "campaign-started", "trial-started"),
                    "restore": campaigns.between(events, "trial-finished", "campaign-finished"),
                    "campaign": campaigns.between(events, "campaign-started", "campaign-finished"),
                    "estimate": json.loads(printed)["estimate_seconds"],
                }
            )
            shown = (f"{key} {value:.1f} s" for key, value in rounds[-1].items())
            print(f"round {number + 1}:", ", ".join(shown), flush=True)
    print(" today  release")
    for step in profiles["today"][0]:
        print(*(f"{statistics.median(one[step] for one in own):6.1f} s" for own in profiles.values()), step)
    ratios = {
        way: sorted(one[way] / one["floor"] for one in rounds) for way in ("playbook", "release", "today")
    }
    for way, own in ratios.items():
        print(f"{way}: {statistics.median(own):.2f} times the floor ({own[0]:.2f} to {own[-1]:.2f})")
    sys.exit(statistics.median(ratios["today"]) > TARGET)


if __name__ == "__main__":
    main()
