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


def make(variants: Mapping[str, Sequence[str]], blocks: int, seed: int) -> Schedule:
    """`variants` gives each host's own. A host's order depends on no other host."""
    schedule = {}
    for host, names in variants.items():
        shuffler = random.Random(f"{seed}/{host}")
        schedule[host] = [shuffler.sample(names, len(names)) for _ in range(blocks)]
    return schedule


def trials(schedule: Schedule, host: str) -> list[Trial]:
    return [
        Trial(host, number, variant) for number, block in enumerate(schedule[host], 1) for variant in block
    ]
