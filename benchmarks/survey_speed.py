"""Time `patchcost survey` of 200 test hosts, each a real sshd in its own namespaces; fail past 3 minutes.

Run it as root with the project's Python, on an idle machine: .venv/bin/python benchmarks/survey_speed.py
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from patchcost.lab import namespaces
from patchcost_analysis.results.counters import cpu_use

TARGET_SECONDS = 180


def counters() -> str:
    return Path("/proc/uptime").read_text() + Path("/proc/stat").read_text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=200)
    count = parser.parse_args().hosts
    with tempfile.TemporaryDirectory() as name, namespaces.start(Path(name), count) as fleet:
        fleet.inventory.write_text(yaml.safe_dump(fleet.describe(namespaces.USER)))
        command = ["survey", "-i", fleet.inventory, "--out", fleet.folder / "survey", "--format", "json"]
        before, used, started = counters(), os.times(), time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "patchcost", *map(str, command)], check=True, stdout=subprocess.PIPE
        )
        seconds, now, machine = time.perf_counter() - started, os.times(), cpu_use(before, counters())
    surveyed = len(json.loads(done.stdout)["hosts"])
    own = now.children_user + now.children_system - used.children_user - used.children_system
    print(f"{surveyed} of {count} hosts in {seconds:.1f} s, with the default window and forks, without root")
    print(f"CPU of patchcost and Ansible: {own:.1f} s")
    if machine:
        whole = machine.busy / os.sysconf("SC_CLK_TCK")
        print(f"CPU of all {os.cpu_count()} cores, the hosts and anything else included: {whole:.1f} s")
    met = surveyed == count and seconds <= TARGET_SECONDS
    print(f"the target of {TARGET_SECONDS} s is {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
