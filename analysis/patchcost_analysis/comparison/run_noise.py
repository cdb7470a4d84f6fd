"""How much of a campaign's noise is between the runs of a boot, where more runs could average it away."""

import math
from collections.abc import Iterator

import numpy as np

from patchcost_analysis.stats.metrics import CPU_PER_OP, guarded_tails, margin_of
from patchcost_analysis.stats.verdicts import MIN_SAMPLES
from patchcost_analysis.study.model import RunOutcome, Study
from patchcost_analysis.study.samples.warming import LEAST_CLIMB
from patchcost_analysis.study.series import Series, gather

# Runs that scatter less than this cannot be hiding the climb of a workload that is still warming up.
_STEADY = 0.4 * LEAST_CLIMB
# Noise of this share of a change, or of half the margin, hardly moves a verdict or a plan.
_SHARE_OF_CHANGE = 0.1


def _tolerated_variances(study: Study, series: Series, of_runs: float) -> Iterator[float]:
    """For each variant: a boot's own, as far as its blocks show it, and at least what is of no account."""
    margin_pct = margin_of(series.metric, series.better, study.margin_pct, study.tail_margin_pct)
    for pair in (pair for pair in study.pairs if series.boots.keys() >= set(pair)):
        a, b = (series.boots[name] for name in pair)
        _, in_a, in_b = np.intersect1d(a.slot, b.slot, return_indices=True)
        ratios = b.logs[in_b] - a.logs[in_a]
        found = [(margin_pct / 200) ** 2]
        if len(ratios):
            found.append(float(ratios.mean() * _SHARE_OF_CHANGE) ** 2)
        if len(ratios) >= MIN_SAMPLES:
            found.append(float(ratios.var(ddof=1) / 2 - of_runs * (1 / b.runs[in_b]).mean()))
        yield max(found)


def run_variance(study: Study) -> float | None:
    """As a multiple of a boot's: the mean over the guarded metrics. None where every run is needed."""
    ratios = []
    for case in gather(study.samples).cases:
        # Runs that were left out, as cold ones are, are not in the scatter.
        if any(losses.rig or losses.reasons.get(RunOutcome.RUN) for losses in case.primary.losses.values()):
            return None
        tails = guarded_tails(name for name, one in case.metrics.items() if one.better == "lower")
        for series in (
            case.metrics[name] for name in case.metrics.keys() & {case.primary.metric, CPU_PER_OP, *tails}
        ):
            if not (
                repeats := sum(int(boots.runs.sum()) - len(boots.runs) for boots in series.boots.values())
            ):
                continue
            of_runs = sum(float(boots.scatter.sum()) for boots in series.boots.values()) / repeats
            if math.sqrt(of_runs) > _STEADY and (series is case.primary or series.metric == CPU_PER_OP):
                return None
            if not (of_boots := min(_tolerated_variances(study, series, of_runs), default=0)):
                return None
            ratios.append(of_runs / of_boots)
    return sum(ratios) / len(ratios) if ratios else None
