"""One metric on the patched hosts against what it would have been without the patch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from patchcost_analysis.canary.panel import ENOUGH, Panel
from patchcost_analysis.canary.serial import mean_error
from patchcost_analysis.stats.intervals import Estimate, Floats

# A product of means, as metric → power. CPU for each request is {cpu: 1, requests: -1}.
Quantity = Mapping[str, int]
MIN_FREEDOM = 2


@dataclass(frozen=True)
class Group:
    """The patched hosts or the control hosts: in the patched window, and perhaps in an earlier one."""

    panels: Sequence[Panel]

    @property
    def paired(self) -> bool:
        return len(self.panels) == 2 and self.panels[0].hosts == self.panels[1].hosts


@dataclass(frozen=True)
class Contrast:
    patched: float
    expected: float  # NaN where it cannot be had, as when the control hosts' figure was zero
    steps: int
    # The log ratio, once for each source of error that could be judged: "steps", "hosts", "windows".
    estimates: dict[str, Estimate]


def contrast(
    groups: Sequence[Group], quantity: Quantity, *, peak: bool = False, errors: bool = True
) -> Contrast | None:
    """None when less than half of the window has figures on every side.

    With two groups and two windows it is the patched hosts' change over the control hosts' change.
    """
    arms = _arms(groups, quantity)
    if arms is None:
        return None
    known = np.all([np.isfinite(cells[0]).any(axis=0) for group in arms for cells in group], axis=0)
    if known.mean() < ENOUGH:
        return None
    steps, powers = np.flatnonzero(known), np.array(list(quantity.values()), dtype=float)
    sizes, signs, swings = [], [], np.zeros(len(steps))
    host_samples: list[Floats] = []
    with np.errstate(all="ignore"):
        for group_sign, group, windows in zip((1, -1), groups, arms, strict=False):
            host_logs = []
            for window_sign, cells in zip((1, -1), (cells[:, :, steps] for cells in windows), strict=False):
                series = _mean(cells, axis=1)
                means = _mean(np.fmax.reduce(cells, axis=2), axis=1) if peak else series.mean(axis=1)
                sizes.append(np.prod(means**powers))
                signs.append(group_sign * window_sign)
                # To first order, the log of a ratio of means moves as the mean of this does.
                swings += signs[-1] * powers @ (series / means[:, None])
                host_logs.append(powers @ np.log(_mean(cells, axis=2)))
            host_samples += [host_logs[0] - host_logs[1]] if group.paired else host_logs
        patched, expected = (
            float(sizes[0]),
            float(np.prod(np.array(sizes[1:]) ** -np.array(signs[1:], float))),
        )
    if not math.isfinite(patched):
        return None
    if not (patched > 0 and 0 < expected < math.inf):
        return Contrast(patched, expected if math.isfinite(expected) else math.nan, len(steps), {})
    log_ratio = math.log(patched / expected)
    if peak or not errors:
        return Contrast(patched, expected, len(steps), {"steps": Estimate(log_ratio, len(steps))})
    estimates = {"steps": mean_error(log_ratio, steps.astype(float), swings)}
    if between_hosts := _between_hosts(log_ratio, len(steps), host_samples):
        estimates["hosts"] = between_hosts
    return Contrast(patched, expected, len(steps), estimates)


def between_windows(estimate: Estimate, offsets: Sequence[float]) -> Estimate | None:
    """As uncertain as two unpatched windows differ. `offsets` are log ratios of older ones to the earlier."""
    if len(offsets) < MIN_FREEDOM:
        return None
    error = math.sqrt(2) * float(np.std([0, *offsets], ddof=1))
    return Estimate(estimate.mean, estimate.n, error, len(offsets))


def _arms(groups: Sequence[Group], quantity: Quantity) -> list[list[Floats]] | None:
    """For each group and window, cells by metric, host and step. A gap in one is a gap in its partners."""
    if any(metric not in panel.cells for group in groups for panel in group.panels for metric in quantity):
        return None
    arms = []
    for group in groups:
        stacks = [np.array([panel.cells[metric] for metric in quantity]) for panel in group.panels]
        masks = [np.isfinite(stack).all(axis=0) for stack in stacks]
        if group.paired:
            masks = [masks[0] & masks[1]] * 2
        arms.append([np.where(mask, stack, np.nan) for mask, stack in zip(masks, stacks, strict=True)])
    return arms


def _mean(cells: Floats, axis: int) -> Floats:
    return np.asarray(np.nansum(cells, axis=axis) / np.isfinite(cells).sum(axis=axis), dtype=float)


def _between_hosts(log_ratio: float, n: int, samples: Sequence[Floats]) -> Estimate | None:
    """The variance is pooled, so that a single patched host is judged by how its controls differ."""
    samples = [sample[np.isfinite(sample)] for sample in samples]
    freedom = sum(len(sample) - 1 for sample in samples)
    if freedom < MIN_FREEDOM or not all(map(len, samples)):
        return None
    variance = sum(float(((sample - sample.mean()) ** 2).sum()) for sample in samples) / freedom
    return Estimate(log_ratio, n, math.sqrt(variance * sum(1 / len(sample) for sample in samples)), freedom)
