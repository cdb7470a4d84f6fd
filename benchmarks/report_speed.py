"""Time `patchcost report --format json` from start to exit, and fail where a target is missed.

.venv/bin/python benchmarks/report_speed.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 10, 1000, 12
HEADER = (
    "host,block,variant,workload,case,metric,value,unit,better,run,valid,reason,emulated,host_class,primary"
)
METRICS = [
    ("throughput", "req/s", "higher"),
    ("cpu_per_op", "us", "lower"),
    ("latency_mean", "ms", "lower"),
    ("latency_p50", "ms", "lower"),
    ("latency_p99", "ms", "lower"),
]
# Hosts, blocks, cases and runs for a million samples of five variants, and which of them a tenth cuts.
SHAPES = {
    "many hosts": ({"hosts": 100, "blocks": 10, "cases": 10, "runs": 4}, "hosts"),
    "a boot a sample": ({"hosts": 200, "blocks": 20, "cases": 10, "runs": 1}, "hosts"),
    "many cases": ({"hosts": 2, "blocks": 5, "cases": 1000, "runs": 4}, "cases"),
}


def write_samples(path: Path, hosts: int, blocks: int, cases: int, runs: int) -> None:
    noise = random.Random(1)
    with path.open("w") as file:
        print(HEADER, file=file)
        for host, block, variant, case, run, (metric, unit, better) in product(
            range(hosts), range(blocks), range(5), range(cases), range(runs), METRICS
        ):
            value = noise.lognormvariate(9 - variant / 50, 0.03)
            print(
                f"web{host},{block + 1},variant{variant},http,/page{case},{metric},{value},{unit},{better},"
                f"{run + 1},true,,false,32 x Xeon Gold 6130,{metric == 'throughput'}",
                file=file,
            )


def measure(path: Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "patchcost", "report", str(path), "--format", "json"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    missed = []
    print(f"{'shape':<16} {'100,000':>8} {'1,000,000':>10} {'growth':>7} {'memory':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.csv")
        for name, (sizes, cut) in SHAPES.items():
            write_samples(path, **sizes | {cut: sizes[cut] // 10})
            small, _ = measure(path)
            write_samples(path, **sizes)
            seconds, megabytes = measure(path)
            print(
                f"{name:<16} {small:>6.1f} s {seconds:>8.1f} s {seconds / small:>6.1f}x {megabytes:>5.0f} MB"
            )
            if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES or seconds > MOST_GROWTH * small:
                missed.append(name)
    if missed:
        sys.exit(f"missed a target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
