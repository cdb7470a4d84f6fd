"""Run a campaign as a user does, and read from its journal where the time went."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from patchcost_analysis.results import read_journal


def write(folder: Path, **keys: object) -> Path:
    """The same boot twice, unless `keys` say otherwise."""
    twins = {"baseline": "stock", "variants": {"stock": {}, "again": {"control": True}}}
    path = folder / "campaign.yml"
    path.write_text(yaml.safe_dump({"name": "benchmark", **twins, "runs": 1, **keys}, sort_keys=False))
    return path


def patchcost(*words: object, environment: Mapping[str, str] | None = None) -> tuple[float, str]:
    """The seconds that it took, and what it printed."""
    began = time.monotonic()
    command = [sys.executable, "-m", "patchcost", *map(str, words)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - began, done.stdout


def run(
    campaign: Path, inventory: Path, out: Path, *flags: str, environment: Mapping[str, str] | None = None
) -> tuple[float, list[dict[str, Any]]]:
    seconds, _ = patchcost(
        "run", campaign, "-i", inventory, "--out", out, "--yes", *flags, environment=environment
    )
    events = read_journal(out)
    if failed := [event for event in events if event["event"].endswith("-failed")]:
        sys.exit(f"the campaign did not run cleanly: {failed[0]}")
    return seconds, events


def times(events: list[dict[str, Any]], name: str) -> list[datetime]:
    return [datetime.fromisoformat(event["time"]) for event in events if event["event"] == name]


def between(events: list[dict[str, Any]], first: str, last: str) -> float:
    """Seconds from the first event of one name to the last of another."""
    return (times(events, last)[-1] - times(events, first)[0]).total_seconds()


def simulate(
    environment: Mapping[str, str], described: Iterable[Mapping[str, object]]
) -> list[dict[str, Any]]:
    """Each as simulated_host.py takes it."""
    command = [sys.executable, str(Path(__file__).with_name("simulated_host.py"))]
    lines = "".join(f"{json.dumps(one)}\n" for one in described)
    done = subprocess.run(
        command, input=lines, env=environment, stdout=subprocess.PIPE, text=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]
