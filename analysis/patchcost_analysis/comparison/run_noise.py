"""How much of a campaign's noise is between the runs of a boot, where more runs could average it away."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from patchcost_analysis.comparison.auto_plan import RunNoise
from patchcost_analysis.stats.intervals import Floats
from patchcost_analysis.stats.metrics import CPU_PER_OP, guarded_tails, margin_of
from patchcost_analysis.stats.verdicts import MIN_SAMPLES
from patchcost_analysis.study.model import RunOutcome, Study
from patchcost_analysis.study.samples.warming import LEAST_CLIMB
from patchcost_analysis.study.series import MeasuredCase, Series, gather

# Runs that scatter less than this cannot be hiding the climb of a workload that is still warming up.
_STEADY = 0.4 * LEAST_CLIMB
# Noise of this share of a change, or of half the margin, hardly moves a verdict or a plan.
_SHARE_OF_CHANGE = 0.15
# A change of so many margins, and so many times a boot's noise, gets its verdict well before the last block.
_CLEAR_MARGINS, _CLEAR_DEVIATIONS = 1.5, 2
# Fewer repeated runs often agree by chance, and boots of one run could never correct that.
_LEAST_REPEATS = 8


class _Paired:
    """One variant's log ratios in one metric."""

    def __init__(self, study: Study, series: Series, pair: tuple[str, str]) -> None:
        a, b = (series.boots[name] for name in pair)
        _, in_a, in_b = np.intersect1d(a.slot, b.slot, return_indices=True)
        ratios: Floats = b.logs[in_b] - a.logs[in_a]
        self._margin = margin_of(series.metric, series.better, study.margin_pct, study.tail_margin_pct) / 100
        self._change = abs(float(ratios.mean())) if len(ratios) else 0
        self._variance = float(ratios.var(ddof=1)) / 2 if len(ratios) >= MIN_SAMPLES else 0
        self._share_of_runs = float((1 / b.runs[in_b]).mean()) if len(ratios) else 0

    def boot_variance(self, of_runs: float) -> float:
        """As far as the blocks show it, and at least what is of no account."""
        of_boots = self._variance - of_runs * self._share_of_runs
        return max(of_boots, (self._margin / 2) ** 2, (self._change * _SHARE_OF_CHANGE) ** 2)

    @property
    def is_clear(self) -> bool:
        return self._change > max(
            _CLEAR_MARGINS * self._margin, _CLEAR_DEVIATIONS * math.sqrt(self._variance)
        )


def _guarded(case: MeasuredCase) -> Iterator[Series]:
    tails = guarded_tails(name for name, one in case.metrics.items() if one.better == "lower")
    return (case.metrics[name] for name in case.metrics.keys() & {case.primary.metric, CPU_PER_OP, *tails})


def _repeats(series: Series) -> int:
    return sum(int(boots.runs.sum()) - len(boots.runs) for boots in series.boots.values())


def measure(study: Study, decided: Collection[tuple[str, str]]) -> RunNoise | None:
    """Over the guarded metrics of what is not decided. None where every run is needed."""
    ratios, are_clear, cases = [], [], gather(study.samples).cases
    for case in cases:
        pairs = [pair for pair in study.pairs if (pair[1], case.workload) not in decided]
        # Runs that were left out, as cold ones are, are not in the scatter.
        if pairs and any(one.rig or one.reasons.get(RunOutcome.RUN) for one in case.primary.losses.values()):
            return None
        for series in _guarded(case):
            paired = [_Paired(study, series, pair) for pair in pairs if series.boots.keys() >= set(pair)]
            if not paired or not (repeats := _repeats(series)):
                continue
            of_runs = sum(float(boots.scatter.sum()) for boots in series.boots.values()) / repeats
            if math.sqrt(of_runs) > _STEADY and (series is case.primary or series.metric == CPU_PER_OP):
                return None
            if not (of_boots := min(one.boot_variance(of_runs) for one in paired)):
                return None
            ratios.append(of_runs / of_boots)
            are_clear += [one.is_clear for one in paired if series is case.primary]
    is_known = all(are_clear) or sum(_repeats(case.primary) for case in cases) >= _LEAST_REPEATS
    return RunNoise(sum(ratios) / len(ratios), all(are_clear)) if ratios and is_known else None
