"""How often the costliest of eight mitigations is found: the release's single boots beside a screening."""

import argparse
import math
import random
import statistics
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import campaigns
import release

NOISE = 0.03
NAMES = [f"m{number}-off" for number in range(8)]
WHOLE = {"stock": {}, "all-off": {"boot_args": ["mitigations=off"]}}
WORKLOADS = [{"use": "http", "params": {"threads": 1, "connections": 1, "cases": "json"}}]
PLANS = {"release": {"blocks": 6}, "today": {"screen": True, "blocks": 3}}
INCLUDES_BHI = "10% for Spectre v2, which includes 6% for BHI; then 7%"
# What each gains when it alone is off, the costliest first; then two of them, and what they add together.
SETTINGS: dict[str, tuple[list[float], tuple[int, int], float]] = {
    "10%, then 4%": ([10, 4, 3, 2, 1, 1, 0, 0], (0, 1), 0),
    "6%, then 4%": ([6, 4, 3, 2, 1, 1, 0, 0], (0, 1), 0),
    "7%, and two of 2% share 12% more": ([7, 2, 2, 2, 1, 1, 0, 0], (1, 2), 12),
    "8%, which shares 6% more with one of 3%; then 5%": ([8, 3, 5, 2, 1, 1, 0, 0], (0, 1), 6),
    INCLUDES_BHI: ([10, 6, 7, 2, 1, 1, 0, 0], (0, 1), -6),
    "the same, with switches that patchcost does not know": ([10, 6, 7, 2, 1, 1, 0, 0], (0, 1), -6),
    "no costs": ([0] * 8, (0, 1), 0),
}


def _figures(ending: dict[str, Any], gains: Mapping[str, float]) -> list[float]:
    """Its boots, whether it ranks the costliest first, its intervals that hold the truth, and any overlap."""
    costs = [cost for cost in ending["report"]["ranking"] if cost["variant"] in gains]
    first = next((cost["variant"] for cost in costs if cost["rank"]), None)
    truths = {name: 100 * math.expm1(-gain / 100) for name, gain in gains.items()}
    return [
        ending["boots"],
        100 * (first == (max(gains, key=gains.__getitem__) if any(gains.values()) else None)),
        100 * statistics.mean(c["low_pct"] <= truths[c["variant"]] <= c["high_pct"] for c in costs),
        100 * any(overlap["differs"] for overlap in ending["report"].get("overlaps", ())),
    ]


def _campaigns(
    setting: str, plan: str, count: int, noise: float
) -> Iterator[tuple[dict[str, Any], dict[str, float]]]:
    sizes, pair, shared = SETTINGS[setting]
    keys = {"attribution": True, "baseline": "stock", "workloads": WORKLOADS, "runs": 1, **PLANS[plan]}
    for seed in range(count):
        chance = random.Random(f"boots {seed}")
        alone = dict(zip(chance.sample(NAMES, 8), sizes, strict=True))
        words = {name: f"guard.{name[:2]}=off" for name in NAMES}
        if setting == INCLUDES_BHI:
            words |= zip(alone, ("nospectre_v2", "spectre_bhi=off"), strict=False)
        variants = WHOLE | {name: {"boot_args": [word]} for name, word in words.items()}
        gains = [([words[name]], size / 100) for name, size in alone.items()]
        gains.append(([words[list(alone)[place]] for place in pair], shared / 100))
        speeds = [chance.lognormvariate(0, noise) for _ in range(62)]
        yield (
            {"campaign": {**keys, "variants": variants, "seed": seed}, "speeds": speeds, "gains": gains},
            alone,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=200)
    parser.add_argument("--noise", type=float, default=NOISE, help="between boots")
    given, found = parser.parse_args(), []
    print(
        "| costs | boots | the costliest is first | intervals that hold the truth | an overlap is reported |"
    )
    with release.environments() as environments:
        for setting in SETTINGS:
            means = []
            for plan, environment in environments.items():
                described, truths = zip(*_campaigns(setting, plan, given.campaigns, given.noise), strict=True)
                rows = map(_figures, campaigns.simulate(environment, described), truths)
                means.append([statistics.mean(column) for column in zip(*rows, strict=True)])
            cells = " | ".join(f"{old:.0f} / {new:.0f}" for old, new in zip(*means, strict=True))
            print(f"| {setting} | {cells} |", flush=True)
            found.append((means[0][1], means[1][1]))
    old, new = map(statistics.mean, zip(*found, strict=True))
    print(f"The first rank is right in {new:.0f}% of the screenings, and the release's in {old:.0f}%.")
    sys.exit(new < old)


if __name__ == "__main__":
    main()
