"""`blocks: auto`: the points at which a campaign looks at its results, and the runs that each boot gets."""

import math
from collections.abc import Callable
from typing import NamedTuple

from patchcost_analysis.results.models import LookPlan

MOST_BLOCKS = 12
# Little of the 5% of false alarms is spent at the looks, and most at the end. The shares add up to more,
# since an alarm at one look is mostly one at the next too: benchmarks/early_stopping.py gives the total.
PLAN = LookPlan(blocks=list(range(3, 11)), confidence=0.992, last_confidence=0.972)
# The blocks are limited, so verdicts are lost if less effort multiplies a block's variance by more.
_MOST_VARIANCE = 1.15
_LENGTHS = (2 / 3, 1 / 2, 1 / 3)


class Effort(NamedTuple):
    """What each case gets in a trial."""

    runs: int
    length: float = 1  # of a run, as a share of the workload's own


class RunNoise(NamedTuple):
    variance: float  # a run's, as a multiple of a boot's
    has_blocks_to_spare: bool  # every change is clear, so that only the time counts


def first_effort(plan: LookPlan | None, most_runs: int) -> Effort:
    """Until a look has chosen. Two of three runs show how runs differ, and the steepest part of a warm-up."""
    return Effort(math.ceil(most_runs * 2 / 3) if plan and plan.last_confidence else most_runs)


def best_effort(noise: RunNoise | None, most_runs: int, trial_seconds: Callable[[Effort], float]) -> Effort:
    """The one that narrows the interval most in a given time."""
    if noise is None:
        return Effort(most_runs)
    efforts = [*map(Effort, range(most_runs, 0, -1)), *(Effort(1, length) for length in _LENGTHS)]
    # At worst, half a run has twice the variance of a whole one.
    variances = {one: 1 + noise.variance / (one.runs * one.length) for one in efforts}
    most = _MOST_VARIANCE * variances[efforts[0]]
    allowed = (one for one in efforts if noise.has_blocks_to_spare or variances[one] <= most)
    return min(allowed, key=lambda one: variances[one] * trial_seconds(one))
