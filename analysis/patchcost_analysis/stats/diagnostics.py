"""Checks on the rig: noise, outliers, drift and hosts that disagree. They flag, and never drop a sample."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from patchcost_analysis.stats.intervals import ROUNDING, Floats, two_sided_p

Ints = NDArray[np.int64]

# Stricter than the verdicts' 5%: a report runs these checks on every case, and a flag should be rare.
FLAG_BELOW_P = 0.01


def centred(values: Floats, groups: Ints) -> tuple[Floats, int]:
    """The values less their group's mean, and the degrees of freedom that are left."""
    counts = np.bincount(groups)
    means = np.bincount(groups, values) / np.maximum(counts, 1)
    return values - means[groups], len(values) - int(np.count_nonzero(counts))


def pooled_spread(values: Floats, groups: Ints) -> float | None:
    residuals, freedom = centred(values, groups)
    return math.sqrt(float(residuals @ residuals) / freedom) if freedom else None


def outliers(values: Floats, least: float) -> list[int]:
    """Positions of values that stand further than `least` from the rest, by Grubbs's test, repeated."""
    left = np.arange(len(values))
    found: list[int] = []
    while len(left) >= 4 and len(found) < 10:
        worst = int(np.abs(values[left] - values[left].mean()).argmax())
        rest = np.delete(left, worst)
        distance = abs(float(values[left[worst]] - values[rest].mean()))
        error = max(float(values[rest].std(ddof=1)) * math.sqrt(1 + 1 / len(rest)), ROUNDING)
        if (
            distance <= max(least, ROUNDING)
            or len(left) * two_sided_p(distance / error, len(rest) - 1) >= FLAG_BELOW_P
        ):
            break
        found.append(int(left[worst]))
        left = rest
    return found


def drift(values: Floats, times: Floats, groups: Ints) -> float | None:
    """The change from the first time to the last, along a line shared by the groups; None if it is not clear."""
    (y, freedom), (x, _) = centred(values, groups), centred(times, groups)
    spread = float(x @ x)
    if freedom < 3 or spread == 0:
        return None
    slope = float(x @ y) / spread
    residuals = y - slope * x
    error = max(math.sqrt(float(residuals @ residuals) / (freedom - 1) / spread), ROUNDING)
    return slope * float(np.ptp(times)) if two_sided_p(slope / error, freedom - 1) < FLAG_BELOW_P else None


def groups_differ(values: Floats, groups: Ints) -> bool:
    """One-way analysis of variance."""
    residuals, freedom = centred(values, groups)
    between_freedom = len(values) - freedom - 1
    if freedom < 2 or between_freedom < 1:
        return False
    fitted = values - residuals - values.mean()
    ratio = (float(fitted @ fitted) / between_freedom) / max(
        float(residuals @ residuals) / freedom, ROUNDING**2
    )
    return float(special.fdtrc(between_freedom, freedom, ratio)) < FLAG_BELOW_P


def group_means(values: Floats, groups: Ints) -> tuple[Ints, Floats]:
    counts = np.bincount(groups)
    present = np.flatnonzero(counts)
    return present, np.bincount(groups, values)[present] / counts[present]
