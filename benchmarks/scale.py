"""The controller's cost for each target, on test hosts in namespaces, without reboots. It takes root."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

import campaigns
import yaml

from patchcost.lab import namespaces

FLAT = 1.25
# It costs the hosts nothing, since they share the controller's cores.
IDLE = {
    "client": "target",
    "load": "echo 1",
    "limit_seconds": 60,
    "extract": {"metrics": {"throughput": {"regex": r"(\d)"}}},
}


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _cost(count: int) -> float:
    with tempfile.TemporaryDirectory() as name, namespaces.start(Path(name, "hosts"), count) as fleet:
        scratch = Path(name)
        (scratch / "idle").mkdir()
        (scratch / "idle/workload.yml").write_text(yaml.safe_dump(IDLE))
        file = campaigns.write(scratch, workloads=["idle"], blocks=1)
        before = _cpu_seconds()
        seconds, events = campaigns.run(file, fleet.inventory, scratch / "out", "--as-is")
        each = (_cpu_seconds() - before) / count
        size = sum(path.stat().st_size for path in (scratch / "out").rglob("*")) / count / 1024
    done = sum(event["event"] == "trial-finished" for event in events)
    print(
        f"{done} targets in {seconds:.0f} s; for each, {each:.2f} s of CPU and {size:.0f} KiB of results",
        flush=True,
    )
    return each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10, 100])
    costs = [_cost(count) for count in parser.parse_args().counts]
    print(f"cost for each target, largest against smallest: {costs[-1] / costs[0]:.2f}")
    sys.exit(costs[-1] / costs[0] > FLAT)


if __name__ == "__main__":
    main()
