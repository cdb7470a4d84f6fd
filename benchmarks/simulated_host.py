"""Run whole campaigns with either version's command line, on a simulated host in place of the playbooks.

Each line of standard input describes a campaign in JSON, and gets a line that says what came of it.
"""

import contextlib
import importlib
import io
import json
import math
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

import patchcost.cli
from patchcost_analysis import report

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
probes, results = (importlib.import_module(f"support.{name}") for name in ("probes", "results"))
# The release has its playbooks in another package.
package = "playbooks" if (Path(patchcost.__path__[0]) / "playbooks").is_dir() else "ansible"
running = importlib.import_module(f"patchcost.{package}.running")

BOOT_SECONDS = 240
# Between runs of this length. Shorter ones are noisier, as if their seconds were independent.
RUN_NOISE, RUN_SECONDS = 0.01, 30
_SITE = {"state_dir": "/var/lib/patchcost", "bind": "", "port": 80, "address": "192.0.2.10", "dial_port": 80}
_USUAL = {"probe_error": "", "task_files": {}, "safety_seconds": 600, "groups": [], "drives": 1, "power": {}}
_NOT_GIVEN = dict.fromkeys(["hold_managers", "install_python", "keep_packages", "has_power_cycle"], False)


def _spectre_v2(arguments: list[str]) -> str:
    if {"nospectre_v2", "mitigations=off"}.intersection(arguments):
        return "Vulnerable; BHI: Vulnerable"
    return f"Mitigation: Retpolines; BHI: {'Vulnerable' if 'spectre_bhi=off' in arguments else 'SW loop'}"


class Host:
    def __init__(self, speeds: list[float], gains: list[tuple[list[str], float]], seed: int) -> None:
        """`speeds` are its boots', in turn. A gain is a log ratio, for boots with all its arguments."""
        self.speeds, self.gains, self.chance = speeds, gains, random.Random(seed)
        self.seconds, self.boots = 0.0, 0
        self.arguments: list[str] = []

    def preflight(self, _: dict[str, Any], name: str) -> dict[str, Any]:
        place = {"target": name == "web", "loadgen": name != "web", "load_host": "load" * (name == "web")}
        facts = probes.probe(boot_id=name)
        facts["vulnerabilities"] += f"\nspectre_v2:{_spectre_v2([])}"
        return {"facts": facts, "site": _SITE, **place, **_USUAL, **_NOT_GIVEN}

    def boot(self, variables: dict[str, Any], name: str) -> dict[str, Any]:
        self.seconds, self.boots = self.seconds + BOOT_SECONDS, self.boots + 1
        self.arguments = variables.get("boot_variant", {}).get("boot_args", [])
        state = results.state("nopti" if "nopti" in self.arguments else "pti", args=self.arguments)
        state["vulnerabilities"]["spectre_v2"] = _spectre_v2(self.arguments)
        nothing: dict[str, Any] = {
            "kind": "",
            "reason": "",
            "serving": None,
            "unsettled": False,
            "unrecognised": [],
        }
        return {"proof": {"state": state, **nothing}}

    def measure(self, variables: dict[str, Any], name: str) -> dict[str, Any]:
        plan, everything = variables["workload_plan"], "mitigations=off" in self.arguments
        gain = sum(size for words, size in self.gains if everything or set(words) <= set(self.arguments))
        for case in plan["cases"]:
            folder = Path(variables["workload_output"], plan["name"], case["name"])
            folder.mkdir(parents=True)
            self.seconds += plan["warmup_seconds"] + variables["workload_runs"] * plan["seconds"]
            for run in range(1, variables["workload_runs"] + 1):
                noise = self.chance.gauss(0, RUN_NOISE * math.sqrt(RUN_SECONDS / plan["seconds"]))
                keys = results.Campaign.run(self.speeds[self.boots] * math.exp(gain + noise))
                (folder / f"{run}.json").write_text(json.dumps(keys))
        return {}

    def restore(self, _: dict[str, Any], name: str) -> dict[str, Any]:
        self.seconds += BOOT_SECONDS * (name == "web")
        return {"restored": True, "left": []}

    def play(self, playbook: str, variables: dict[str, Any], hosts: list[str], **_: object) -> object:
        act: Any = getattr(self, playbook, lambda *_: {})
        return running.Outcome({name: act(variables, name) for name in hosts or ["web", "load"]})


def _command(*words: object) -> str:
    printed, said = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["patchcost", *map(str, words)]),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(said),
    ):
        try:
            patchcost.cli.main()
        except SystemExit as ending:
            assert not ending.code, said.getvalue()
    return printed.getvalue()


def simulate(campaign: dict[str, Any], **host_keys: Any) -> dict[str, Any]:
    host, render = Host(seed=campaign["seed"], **host_keys), report.render
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, PATCHCOST_CACHE=folder),
        mock.patch.object(running.Playbooks, "run", host.play),
        mock.patch.object(time, "monotonic", lambda: host.seconds),
        mock.patch.object(os, "fsync"),
        # The page would take longer than the campaign.
        mock.patch.object(
            report, "render", lambda found, form: "" if form == "html" else render(found, form)
        ),
    ):
        file = Path(folder, "campaign.yml")
        file.write_text(yaml.safe_dump({"name": "simulated", **campaign}, sort_keys=False))
        printed = _command(
            "run", file, "-i", os.devnull, "--out", f"{folder}/out", "--yes", "--format", "json"
        )
    return {"minutes": host.seconds / 60, "boots": host.boots - 1, "report": json.loads(printed)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(simulate(**json.loads(line))), flush=True)
