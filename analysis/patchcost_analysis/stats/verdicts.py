"""From an interval to a word."""

import math
from collections.abc import Sequence
from enum import StrEnum

from patchcost_analysis.stats.intervals import ROUNDING, Estimate, percent, quantile, share_below

MIN_SAMPLES = 3


class Verdict(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    WITHIN_MARGIN = "within-margin"
    INCONCLUSIVE = "inconclusive"


def verdict(estimate: Estimate, better: str, margin_pct: float, confidence: float) -> Verdict:
    interval = estimate.interval(confidence)
    if interval is None or estimate.n < MIN_SAMPLES:
        return Verdict.INCONCLUSIVE
    low, high = map(percent, interval)
    if max(-low, high) <= margin_pct + ROUNDING:
        return Verdict.WITHIN_MARGIN
    # The margin is a budget: a change that is real, but probably inside it, is not called worse.
    if (low > 0 or high < 0) and abs(percent(estimate.mean)) > margin_pct + ROUNDING:
        return Verdict.BETTER if (low > 0) == (better == "higher") else Verdict.WORSE
    return Verdict.INCONCLUSIVE


def hochberg(p_values: Sequence[float]) -> list[float]:
    """Hochberg's adjusted p-values, in the order given.

    The metrics of a boot move together, and unlike Holm's method this one lets them confirm each other.
    """
    adjusted = [1.0] * len(p_values)
    lowest = 1.0
    largest_first = sorted(range(len(p_values)), key=p_values.__getitem__, reverse=True)
    for rank, position in enumerate(largest_first, start=1):
        adjusted[position] = lowest = min(lowest, rank * p_values[position])
    return adjusted


def samples_to_decide(
    estimate: Estimate, margin_pct: float, confidence: float, family: int = 1
) -> int | None:
    """Samples a side after which there would be a verdict, if the estimate held."""
    room = min(math.log1p(margin_pct / 100) - estimate.mean, estimate.mean - math.log1p(-margin_pct / 100))
    if room >= 0:
        needed = estimate.samples_for(room, confidence)
    else:
        needed = estimate.samples_for(abs(estimate.mean), 1 - (1 - confidence) / family)
    return None if needed is None else max(needed, estimate.n + 1)


def chance_of_verdict(
    estimate: Estimate, samples: int, margin_pct: float, confidence: float, family: int
) -> float:
    """That there is a verdict once there are so many samples, in a family of so many metrics."""
    if not estimate.error or samples <= estimate.n:
        return 1
    error, margin = estimate.error * math.sqrt(estimate.n / samples), math.log1p(margin_pct / 100)
    still_moves = estimate.error * math.sqrt(1 - estimate.n / samples)

    def within(distance: float) -> float:
        low, high = ((end - estimate.mean) / still_moves for end in (-distance, distance))
        return share_below(high, estimate.freedom) - share_below(low, estimate.freedom)

    room = margin - quantile(samples - 1, confidence) * error
    clear = max(margin, quantile(samples - 1, 1 - (1 - confidence) / family) * error)
    return within(max(room, 0)) + 1 - within(clear)
