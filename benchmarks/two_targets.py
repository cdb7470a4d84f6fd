"""One campaign on one lab target, then on two, which share its blocks."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import campaigns

from patchcost.lab import guests

TARGET = 1.5


def main() -> None:
    with tempfile.TemporaryDirectory() as name, guests.temporary(guests.Shape(targets=2), print) as lab:
        scratch, took = Path(name), []
        file = campaigns.write(scratch, workloads=["syscall"], blocks=4, runs=3)
        for limit in ("target1", "targets"):
            _, printed = campaigns.patchcost(
                "check", file, "-i", lab.inventory, "--limit", limit, "--format", "json"
            )
            seconds, events = campaigns.run(file, lab.inventory, scratch / limit, "--limit", limit)
            trials = sum(event["event"] == "trial-finished" for event in events)
            estimate = json.loads(printed)["estimate_seconds"]
            boot = statistics.median(event["seconds"] for event in events if event.get("step") == "boot")
            print(
                f"{limit}: {trials} trials in {seconds:.0f} s, a boot {boot:.0f} s; estimate {estimate} s",
                flush=True,
            )
            took.append(seconds)
    print(f"two targets against one: {took[0] / took[1]:.2f} times as fast")
    sys.exit(took[0] / took[1] < TARGET)


if __name__ == "__main__":
    main()
