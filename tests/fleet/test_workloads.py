"""Workloads between test hosts."""

import json

import pytest

from support.cli import BRIEF, SYSCALL, patchcost, valid_runs
from support.fleet import words

pytestmark = pytest.mark.slow


def test_a_load_host_drives_fio_on_the_target(tmp_path, start):
    fleet, out = start(1, 1), tmp_path / "out"
    params = {**BRIEF, "cases": "randread", "size_mib": 8, "from_load_host": True, "directory": "/var/tmp"}
    done = patchcost(*words(tmp_path, fleet, {"now": {}}, [{"use": "fio", "params": params}]))

    assert "so fio does not measure a real disk" in " ".join((done.stdout + done.stderr).split())
    assert valid_runs(out) == {("now", "fio"): 1}
    [saved] = out.glob("trials/*/*/fio/randread/1.json")
    assert f'"hostname" : "{fleet.hosts["target-1"].address}"' in json.loads(saved.read_text())["stdout"]
    assert fleet.hosts["target-1"].run("cat /proc/[0-9]*/comm | grep -c fio || true") == "0\n"


def test_a_campaign_goes_on_where_perf_cannot_record(tmp_path, start):
    fleet = start(1)
    refuses = '#!/bin/sh\n[ "$1" = --version ] || { echo Access is limited >&2; exit 255; }\n'
    fleet.hosts["target-1"].path("/usr/bin/perf").write_text(refuses)
    done = patchcost(*words(tmp_path, fleet, {"now": {}}, [SYSCALL], blocks=2, profile=True))

    assert "perf cannot record here: Access is limited" in " ".join(done.stdout.split())
    assert valid_runs(tmp_path / "out") == {("now", "syscall"): 2}
