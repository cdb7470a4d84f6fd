"""Time a plan for 10,000 services from start to exit, and fail where it takes over 5 s.

.venv/bin/python benchmarks/capacity_speed.py [REPEATS]
"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import openpyxl

SERVICES, MOST_SECONDS = 10_000, 5
REPEATS = int(sys.argv[1]) if sys.argv[1:] else 3
CLASSES = ["Xeon Gold 6130, 32 CPUs", "EPYC 7543, 64 CPUs", "Xeon E5-2680 v4, 28 CPUs"]
CASES = [("http", "json"), ("http", "plaintext"), ("redis", "GET"), ("redis", "SET"), ("fio", "randread")]
METRICS = [("throughput", "req/s", "higher"), ("cpu_per_op", "us", "lower"), ("latency_p99", "ms", "lower")]
COLUMNS = (
    "service hosts peak_cpu_pct workload host_class spare_hosts cost_per_host watts_per_host "
    "busiest_core_pct disk_busy_pct latency_ms latency_limit_ms"
)
RUNS = [
    ("csv", "json"),
    ("csv", "csv"),
    ("csv", "text"),
    ("csv", "markdown"),
    ("csv", "html"),
    ("xlsx", "json"),
]


def write_samples(path: Path, host_class: str, noise: random.Random) -> None:
    with path.open("w", newline="") as file:
        file.write("host,block,variant,workload,case,metric,value,unit,better,host_class\n")
        for host, block, variant, case, (metric, unit, better) in product(
            range(3), range(6), ("nopti", "pti"), CASES, METRICS
        ):
            cost = 0.15 * (variant == "pti") * (1 if better == "lower" else -1)
            value = noise.lognormvariate(5 + cost, 0.03)
            csv.writer(file).writerow([host, block, variant, *case, metric, value, unit, better, host_class])


def service(number: int, noise: random.Random) -> list[str | float]:
    """With every optional check. A fifth of the services are mixes, and a tenth have no evidence."""
    share, peak = noise.randint(1, 99), round(noise.uniform(2, 80), 1)
    mixes = [f"{share}% http + {100 - share}% {other}" for other in ("redis/GET", "fio")]
    workload = noise.choice([*["http", "redis"] * 2, "http/json", "redis/SET", "fio", "", *mixes])
    return [
        f"service-{number}", noise.randint(2, 400), peak, workload, noise.choice(CLASSES),
        noise.randint(0, 1), round(noise.uniform(100, 2000), 2), noise.randint(150, 600),
        round(peak * 1.2, 1), noise.randint(2, 80), noise.randint(5, 80), 100,
    ]  # fmt: skip


def write_fleet(folder: Path, noise: random.Random) -> None:
    rows: list[list[str | float]] = [[*COLUMNS.split()], *(service(n, noise) for n in range(SERVICES))]
    with (folder / "fleet.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(folder / "fleet.xlsx")


def measure(command: list[str]) -> tuple[float, float, float]:
    """Seconds, seconds of CPU, and peak megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    noise = random.Random(1)
    missed = []
    print(f"{'fleet':<6} {'format':<9} {'time':>7} {'CPU':>7} {'memory':>8}   (the median of {REPEATS})")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_fleet(folder, noise)
        results = []
        for number, host_class in enumerate(CLASSES):
            write_samples(folder / f"{number}.csv", host_class, noise)
            results += ["--results", str(folder / f"{number}.csv")]
        for kind, shown in RUNS:
            out = folder / f"plan.{shown}"
            command = [sys.executable, "-m", "patchcost", "capacity", str(folder / f"fleet.{kind}"), *results]
            runs = [measure([*command, "--format", shown, "--out", str(out)]) for _ in range(REPEATS)]
            seconds, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
            print(f"{kind:<6} {shown:<9} {seconds:>5.1f} s {cpu:>5.1f} s {megabytes:>5.0f} MB", flush=True)
            if shown == "json" and len(json.loads(out.read_text())["services"]) != SERVICES:
                sys.exit("the plan lacks services")
            if seconds > MOST_SECONDS:
                missed.append(f"{kind} to {shown}")
    if missed:
        sys.exit(f"missed the target of {MOST_SECONDS} s: {', '.join(missed)}")


if __name__ == "__main__":
    main()
