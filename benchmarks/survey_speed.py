"""`patchcost survey` of test hosts, each a real sshd in its own namespaces. It takes root."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import controller
import yaml

from patchcost.lab import namespaces

# 200 hosts in three minutes.
MOST_SECONDS_EACH = 0.9


def _survey(count: int) -> controller.Cost:
    with tempfile.TemporaryDirectory() as name, namespaces.start(Path(name), count) as fleet:
        fleet.inventory.write_text(yaml.safe_dump(fleet.describe(namespaces.USER)))
        cost = controller.cost_of("survey", "-i", fleet.inventory, "--out", fleet.folder / "survey")
        assert len(json.loads((fleet.folder / "survey/survey.json").read_text())["hosts"]) == count
    print(
        f"{count} hosts: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.mib:.0f} MiB",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100, 500])
    counts = parser.parse_args().counts
    costs = list(map(_survey, counts))
    grows_faster = costs[-1].mib / costs[0].mib > counts[-1] / counts[0]
    sys.exit(grows_faster or costs[-1].seconds > MOST_SECONDS_EACH * counts[-1])


if __name__ == "__main__":
    main()
