"""The order of trials: blocks of every variant, shuffled so that drift favours none."""

import random
from collections.abc import Mapping, Sequence

from patchcost_analysis.results.events import Trial
from patchcost_analysis.results.models import Schedule
from patchcost_analysis.results.replay import Replay


def _shuffled(boots: Sequence[Sequence[str]], shuffler: random.Random) -> list[str]:
    block = []
    for turns in map(list, shuffler.sample(boots, len(boots))):
        shuffler.shuffle(turns)
        block += turns
    return block


def make(
    boots: Mapping[str, Sequence[Sequence[str]]], pools: Sequence[Sequence[str]], blocks: int, seed: int
) -> Schedule:
    """`boots` gives each host's variants, boot by boot. Each pool's blocks are dealt to its hosts in turn."""
    schedule = {}
    for pool in pools:
        for place, host in enumerate(pool):
            shuffler = random.Random(f"{seed}/{host}")
            schedule[host] = [_shuffled(boots[host], shuffler) for _ in range(place, blocks, len(pool))]
    return schedule


def trials(schedule: Schedule, host: str) -> list[Trial]:
    blocks = enumerate(schedule.get(host, ()), 1)
    return [Trial(host, number, variant) for number, block in blocks for variant in block]


def left(schedule: Schedule, host: str, replay: Replay) -> list[Trial]:
    return [trial for trial in trials(schedule, host) if not replay.trial(trial).ending]
