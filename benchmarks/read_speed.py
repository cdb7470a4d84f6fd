"""Time `patchcost read` from start to exit, and fail if it misses its target.

Run it with the project's Python, on an idle machine: .venv/bin/python benchmarks/read_speed.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS = 0.5
REPEATS = 7

WRK = """Running 15s test @ http://web1:8080/json
  8 threads and 256 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency     2.00ms    1.00ms  30.00ms   80.00%
    Req/Sec    15.00k     1.00k   18.00k    70.00%
  1800000 requests in 15.00s, 300.00MB read
Requests/sec: 120000.00
Transfer/sec:     20.00MB
"""


def fio_output(folder: Path, jobs: int) -> str:
    """Real json+, the bulkiest output that the readers take."""
    options = ["--name=disk", "--rw=randrw", "--size=1m", "--thread", f"--numjobs={jobs}"]
    command = ["fio", f"--filename={folder / 'data'}", "--output-format=json+", *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds_to_read(path: Path) -> float:
    started = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("patchcost"), "read", path], check=True, capture_output=True
    )
    return time.perf_counter() - started


def main() -> int:
    slowest = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {"wrk, 1 run": WRK, "wrk, 200 runs": WRK * 200, "fio json+, 32 jobs": fio_output(folder, 32)}
        for label, text in inputs.items():
            path = folder / "output"
            path.write_text(text)
            median = statistics.median(seconds_to_read(path) for _ in range(REPEATS))
            slowest = max(slowest, median)
            print(f"{label:<20} {len(text) / 1024:7.1f} KiB  {median:.2f} s")
    met = slowest <= TARGET_SECONDS
    print(f"medians of {REPEATS}; the target of {TARGET_SECONDS} s is {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
