"""Run patchcost as a user does."""

import csv
import io
import json
import subprocess
import sys
import time
from collections import Counter

import yaml

from patchcost_analysis.results import read_journal

PATCHCOST = [sys.executable, "-m", "patchcost"]
BRIEF = {"seconds": 1, "warmup_seconds": 1}
SYSCALL = {"use": "syscall", "params": BRIEF}


def patchcost(*words, status=0, **options):
    done = subprocess.run(
        [*PATCHCOST, *map(str, words)], capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def write_yaml(path, data):
    path.write_text(yaml.safe_dump(data, sort_keys=False))
    return path


def write_campaign(folder, variants, workloads=(SYSCALL,), **keys):
    """The first variant is the baseline."""
    campaign = {
        "name": "test",
        "baseline": next(iter(variants)),
        "variants": variants,
        "workloads": list(workloads),
    }
    return write_yaml(folder / "campaign.yml", {**campaign, "blocks": 1, "runs": 1, "seed": 1, **keys})


def events(out, name, **keys):
    found = read_journal(out) if (out / "journal.jsonl").exists() else []
    return [event for event in found if event["event"] == name and keys.items() <= event.items()]


def primaries(out):
    rows = json.loads(patchcost("report", out, "--format", "json").stdout)["comparisons"]
    return {(row["variant"], row["workload"], row["case"]): row for row in rows if row["primary"]}


def saved_runs(out):
    return {path: path.read_bytes() for path in out.glob("trials/*/*/*/*/*.json")}


def valid_runs(out):
    """(variant, workload) → how many runs count, having checked that none counts twice."""
    rows = csv.DictReader(io.StringIO(patchcost("report", out, "--format", "csv").stdout))
    counted = [row for row in rows if row["metric"] == "throughput" and row["valid"].lower() == "true"]
    keys = [
        tuple(row[key] for key in ("host", "block", "variant", "workload", "case", "run")) for row in counted
    ]
    assert len(keys) == len(set(keys))
    return Counter((row["variant"], row["workload"]) for row in counted)


class Background:
    """A patchcost command to interfere with."""

    def __init__(self, out, *words, log, **options):
        self.out, self.log = out, log
        self._seen = len(self.ansible_log())
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [*PATCHCOST, *map(str, words)], stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options
            )

    def ansible_log(self):
        path = self.out / "ansible.log"
        return path.read_text() if path.exists() else ""

    def until(self, condition, seconds=1500):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None, f"it ended first:\n{self.log.read_text()}"
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.1)

    def until_event(self, name, count=1, **keys):
        self.until(lambda: len(events(self.out, name, **keys)) >= count)
        self._seen = len(self.ansible_log())

    def until_task(self, name):
        """Until a task of that name starts, after whatever was last waited for."""
        self.until(lambda: f": {name}" in self.ansible_log()[self._seen :])
        self._seen = len(self.ansible_log())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def finish(self, status=0):
        self.process.wait(2400)
        text = self.log.read_text()
        assert self.process.returncode == status, text
        assert "Traceback" not in text
        return text
