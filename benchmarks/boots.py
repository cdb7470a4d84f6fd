"""The time to an answer under `blocks: auto`: the release beside today's code, on a simulated host."""

import argparse
import csv
import itertools
import math
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import campaigns
import release

LOSSES, MOST_SHARE = (0, 0.05, 0.2), 0.6
VARIANTS = {"nopti": {"boot_args": ["nopti"]}, "pti": {"boot_args": ["pti=on"]}}
_LOAD = {"threads": 1, "connections": 1}
# By the number of cases. A usual campaign has eight.
WORKLOADS = {
    8: [{"use": "http", "name": name, "params": _LOAD} for name in "abcd"],
    1: [{"use": "http", "params": {**_LOAD, "cases": "json"}}],
}
Noise = Callable[[random.Random], Iterator[float]]


class Figures(NamedTuple):
    """A row of the table. All but the minutes are in percent."""

    minutes: float
    with_a_change: float
    cases_worse: float
    cases_within_margin: float
    cases_understated: float


def normal(deviation: float) -> Noise:
    return lambda chance: (chance.lognormvariate(0, deviation) for _ in itertools.count())


def replayed(file: Path) -> Noise:
    """A stretch of one machine's values, in their order."""
    machines = defaultdict(list)
    with file.open() as text:
        for row in sorted(csv.DictReader(text), key=lambda row: row["starttime"]):
            machines[row["VM_id"]].append(float(row["value"]))
    long = [values for values in machines.values() if len(values) > 40]

    def stretch(chance: random.Random) -> Iterator[float]:
        values = chance.choice(long)
        start = chance.randrange(len(values) - 30)
        return (value / statistics.median(values) for value in values[start:])

    return stretch


def figures(ending: dict[str, Any], loss: float) -> Figures:
    guarded = [c for c in ending["report"]["comparisons"] if c["adjusted_verdict"]]
    primaries = [c for c in guarded if c["primary"]]
    return Figures(
        ending["minutes"],
        100 * any(c["adjusted_verdict"] in ("worse", "better") for c in guarded),
        100 * statistics.mean(c["adjusted_verdict"] == "worse" for c in primaries),
        100 * statistics.mean(c["adjusted_verdict"] == "within-margin" for c in primaries),
        100 * statistics.mean(c["low_pct"] > -100 * loss for c in primaries),
    )


def means(environment: Mapping[str, str], cases: int, noise: Noise, loss: float, count: int) -> Figures:
    keys = {"baseline": "nopti", "variants": VARIANTS, "workloads": WORKLOADS[cases], "blocks": "auto"}
    described = (
        {
            "campaign": {**keys, "seed": seed},
            "speeds": list(itertools.islice(noise(random.Random(f"boots {seed}")), 30)),
            "gains": [(["pti=on"], math.log1p(-loss))],
        }
        for seed in range(count)
    )
    rows = [figures(ending, loss) for ending in campaigns.simulate(environment, described)]
    return Figures(*(statistics.mean(column) for column in zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "series", nargs="*", type=Path, help="files of Azure's VM noise, for the boots' noise"
    )
    parser.add_argument("--campaigns", type=int, default=50)
    parser.add_argument("--cases", type=int, choices=WORKLOADS, default=8)
    given, shares, weaker = parser.parse_args(), [], []
    noises = {file.stem: replayed(file) for file in given.series} or {
        f"{x:.0%}": normal(x) for x in (0.01, 0.03)
    }
    print("| noise | loss | minutes | a change | cases worse | within the margin | bound under the truth |")
    with release.environments() as environments:
        for (name, noise), loss in itertools.product(noises.items(), LOSSES):
            old, new = (
                means(one, given.cases, noise, loss, given.campaigns) for one in environments.values()
            )
            cells = " | ".join(f"{a:.0f} / {b:.0f}" for a, b in zip(old, new, strict=True))
            print(f"| {name} | {loss:.0%} | {cells} |", flush=True)
            shares.append(new.minutes / old.minutes)
            old_right, new_right = (
                one.cases_worse if loss else one.cases_within_margin for one in (old, new)
            )
            if new_right < old_right:
                weaker.append(f"{name}, a loss of {loss:.0%}: fewer cases get the right verdict.")
    print(f"It takes {statistics.geometric_mean(shares):.2f} of the release's time.", *weaker, sep="\n")
    sys.exit(statistics.geometric_mean(shares) > MOST_SHARE or bool(weaker))


if __name__ == "__main__":
    main()
