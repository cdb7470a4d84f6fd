"""The order of trials: blocks of every variant, shuffled so that drift favours none."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Schedule = dict[str, list[list[str]]]


@dataclass(frozen=True)
class Trial:
    host: str
    block: int
    variant: str


def make(
    variants: Mapping[str, Sequence[str]], pools: Sequence[Sequence[str]], blocks: int, seed: int
) -> Schedule:
    """`variants` gives each host's own. Each pool's blocks are dealt to its hosts in turn."""
    schedule = {}
    for pool in pools:
        for place, host in enumerate(pool):
            shuffler, names = random.Random(f"{seed}/{host}"), variants[host]
            schedule[host] = [shuffler.sample(names, len(names)) for _ in range(place, blocks, len(pool))]
    return schedule


def trials(schedule: Schedule, host: str) -> list[Trial]:
    return [
        Trial(host, number, variant) for number, block in enumerate(schedule[host], 1) for variant in block
    ]
