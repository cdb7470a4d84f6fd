"""`screen`: each mitigation's cost from boots that switch off two, and where the costs do not add up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patchcost_analysis.comparison import checks
from patchcost_analysis.comparison.adjustment import adjust
from patchcost_analysis.comparison.model import Comparison, Status
from patchcost_analysis.results.models import Manifest
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.intervals import Estimate, percent
from patchcost_analysis.stats.metrics import CPU_PER_OP, margin_of
from patchcost_analysis.stats.screening import FALSE_OVERLAP, Fit
from patchcost_analysis.stats.verdicts import Verdict, verdict
from patchcost_analysis.study.model import DEFAULT_CONFIDENCE, OfCase, Study
from patchcost_analysis.study.series import Dataset, MeasuredCase, Series, per_host


@dataclass(frozen=True)
class Overlap(OfCase):
    """docs/reference/outputs.md describes each field."""

    metric: str
    variant: str
    parts: tuple[str, ...]
    together_pct: float
    apart_pct: float
    low_pct: float | None
    high_pct: float | None
    differs: bool


@dataclass(frozen=True)
class Screening:
    comparisons: tuple[Comparison, ...]  # of each mitigation's own variant, in each case's primary metric
    overlaps: tuple[Overlap, ...]


class _FittedCase:
    def __init__(self, study: Study, manifest: Manifest, case: MeasuredCase, cases: int) -> None:
        self._manifest, self.case = manifest, case
        self._series = series = _per_host_if_cpus_differ(case.primary)
        self._margin_pct = margin_of(series.metric, series.better, study.margin_pct, study.tail_margin_pct)
        boots = {name: own for name, own in self._series.boots.items() if own.lowest > 0}
        names = np.array([name for name, own in boots.items() for _ in own.logs], dtype=str)
        parts = {name: manifest.variants[name].combines or [name] for name in boots}
        terms = {
            term: np.array([float(term in parts[name]) for name in names])
            for term in (*manifest.screened, *manifest.wholes)
        }
        blocks = np.array([slot for own in boots.values() for slot in own.slot], dtype=np.int64)
        logs = np.array([log for own in boots.values() for log in own.logs])
        pairs = {name: (names == name).astype(float) for name in boots if len(parts[name]) > 1}
        self._fit, self._overlapping = Fit(terms, blocks, logs).with_overlaps(pairs, cases)
        self._rig_fault = next(checks.rig_faults(case, *boots), "")

    def comparison(self, variant: str) -> Comparison:
        series, margin_pct, estimate = self._series, self._margin_pct, self._fit.estimate({variant: 1})
        blank = Comparison(
            *self.case.key, series.metric, self._manifest.baseline, variant, True, Status.SKIPPED,
            series.unit, series.better, guarded=True, margin_pct=margin_pct,
        )  # fmt: skip
        if not estimate:
            return blank
        found = verdict(estimate, series.better, margin_pct, DEFAULT_CONFIDENCE)
        low, high = estimate.interval_pct(DEFAULT_CONFIDENCE)
        return replace(
            blank, status=Status.MEASURED, estimate=estimate, n=estimate.n, p_value=estimate.p_value,
            change_pct=percent(estimate.mean), low_pct=low, high_pct=high,
            verdict=Verdict.INCONCLUSIVE if self._rig_fault and found == Verdict.WITHIN_MARGIN else found,
        )  # fmt: skip

    def _overlap(
        self, variant: str, parts: Sequence[str], extra: Estimate | None, level: float
    ) -> Iterator[Overlap]:
        if extra and (apart := self._fit.estimate(dict.fromkeys(parts, 1))):
            low, high = extra.interval_pct(level)
            differs = (low or 0) * (high or 0) > 0 and abs(percent(extra.mean)) > self._margin_pct
            yield Overlap(
                *self.case.key, self._series.metric, variant, tuple(parts), percent(apart.mean + extra.mean),
                percent(apart.mean), low, high, differs,
            )  # fmt: skip

    def overlaps(self, level: float) -> Iterator[Overlap]:
        singles = self._manifest.screened
        for pair in self._overlapping:
            yield from self._overlap(
                pair, self._manifest.variants[pair].combines, self._fit.estimate({pair: 1}), level
            )
        for whole in self._manifest.wholes:
            extra = self._fit.estimate({whole: 1, **dict.fromkeys(singles, -1)})
            yield from self._overlap(whole, singles, extra, level)


def _per_host_if_cpus_differ(series: Series) -> Series:
    counts = {int(count) for boots in series.boots.values() for count in boots.cpus}
    return per_host(series) if series.metric == CPU_PER_OP and len(counts) > 1 else series


def _of_variant(
    variant: str, cases: Sequence[_FittedCase], direct: Mapping[object, Comparison]
) -> Iterator[Comparison]:
    """What was skipped, or failed on its own, gets no figure from the pairs either."""
    found = [direct.get((one.case.key, variant)) or one.comparison(variant) for one in cases]
    yield from adjust([c for c in found if c.status == Status.MEASURED])
    yield from (c for c in found if c.status != Status.MEASURED)


def screening_of(study: Study, dataset: Dataset, comparisons: Sequence[Comparison]) -> Screening | None:
    if not study.record or not (manifest := study.record.manifest).screened:
        return None
    # One that is only still to be confirmed is skipped too, and then not judged.
    without_figure: dict[object, Comparison] = {
        (c.key, c.variant): c
        for c in comparisons
        if c.primary and c.status != Status.MEASURED and not c.not_judged
    }
    found: list[Comparison] = []
    overlaps: list[Overlap] = []
    for own in grouped((case.host_class, case) for case in dataset.cases).values():
        cases = [_FittedCase(study, manifest, case, len(own)) for case in own if case.primary.boots]
        found += [c for name in manifest.screened for c in _of_variant(name, cases, without_figure)]
        level = 1 - FALSE_OVERLAP / len(own)
        overlaps += [overlap for one in cases for overlap in one.overlaps(level)]
    return Screening(tuple(found), tuple(overlaps))
