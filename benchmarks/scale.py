"""The controller's cost for each target, on test hosts in namespaces, without reboots. It takes root."""

import argparse
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import campaigns
import controller
import release
import yaml

from patchcost.lab import namespaces
from patchcost_analysis.results import read_journal

FLAT, MOST_SHARE = 1.25, 0.5
# It costs the hosts nothing, since they share the controller's cores.
IDLE = {
    "client": "target",
    "load": "echo 1",
    "limit_seconds": 60,
    "extract": {"metrics": {"throughput": {"regex": r"(\d)"}}},
}


def _campaign(count: int, environment: Mapping[str, str]) -> controller.Cost:
    with tempfile.TemporaryDirectory() as name, namespaces.start(Path(name, "hosts"), count) as fleet:
        scratch, out = Path(name), Path(name, "out")
        (scratch / "idle").mkdir()
        (scratch / "idle/workload.yml").write_text(yaml.safe_dump(IDLE))
        file = campaigns.write(scratch, workloads=["idle"], blocks=1)
        words = "run", file, "-i", fleet.inventory, "--out", out, "--yes", "--as-is"
        cost = controller.cost_of(*words, environment=environment)
        assert sum(event["event"] == "workload-finished" for event in read_journal(out)) == count
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10, 100])
    counts, each = parser.parse_args().counts, {}
    with release.environments() as environments:
        for count in counts:
            for version, environment in environments.items():
                cost = _campaign(count, environment)
                cpu, mib = each[version, count] = cost.cpu_seconds / count, cost.mib / count
                print(
                    f"{version}, {count} hosts in {cost.seconds:.0f} s: each {cpu:.2f} CPU s, {mib:.0f} MiB",
                    flush=True,
                )
    share = each["today", counts[-1]][0] / each["release", counts[-1]][0]
    growth = [
        last / first for first, last in zip(each["today", counts[0]], each["today", counts[-1]], strict=True)
    ]
    print(f"CPU is {share:.2f} of the release's.")
    print(f"For each target, the most against the fewest: CPU {growth[0]:.2f}, memory {growth[1]:.2f}")
    sys.exit(share > MOST_SHARE or growth[0] > FLAT or growth[1] > 1)


if __name__ == "__main__":
    main()
