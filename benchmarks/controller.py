"""What a command costs the controller: the CPU time and memory of all that it starts."""

import contextlib
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mib: float  # at its peak; a page that several processes share counts once


def _family(process: int) -> Iterator[int]:
    yield process
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _family(int(child))


def _mib(process: int) -> float:
    with contextlib.suppress(OSError):
        text = Path(f"/proc/{process}/smaps_rollup").read_text()
        return sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", text))) / 1024
    return 0


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(*words: object, environment: Mapping[str, str] | None = None) -> Cost:
    began, used, peak = time.monotonic(), _cpu_seconds(), 0.0
    command = [sys.executable, "-m", "patchcost", *map(str, words)]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        ) as run:
            while run.poll() is None:
                peak = max(peak, sum(map(_mib, _family(run.pid))))
                time.sleep(1)
        if run.returncode:
            log.seek(0)
            sys.exit(log.read())
    return Cost(time.monotonic() - began, _cpu_seconds() - used, peak)
