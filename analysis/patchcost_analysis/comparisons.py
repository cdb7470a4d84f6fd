"""Each variant against its baseline, for every case and metric."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from patchcost_analysis import checks, drift
from patchcost_analysis.metrics import CONTEXT, SET_BY_RATE, capacity_factor
from patchcost_analysis.series import Case, Dataset, Series, case_label
from patchcost_analysis.stats.diagnostics import group_means
from patchcost_analysis.stats.intervals import Estimate, Floats, paired, percent, welch
from patchcost_analysis.stats.verdicts import MIN_SAMPLES, Verdict, holm, samples_to_decide, verdict
from patchcost_analysis.status import Matched, Side, Status, match, obstacle
from patchcost_analysis.stops import Seen, Stops
from patchcost_analysis.study import DEFAULT_CONFIDENCE, Design, Study


@dataclass(frozen=True)
class Comparison:
    """docs/reports.md describes each field. What does not exist is None."""

    host_class: str
    workload: str
    case: str
    metric: str
    baseline: str
    variant: str
    primary: bool
    status: Status
    unit: str
    better: str
    reason: str = ""
    n: int = 0
    change_pct: float | None = None
    low_pct: float | None = None
    high_pct: float | None = None
    extra_capacity_pct: float | None = None
    extra_capacity_low_pct: float | None = None
    extra_capacity_high_pct: float | None = None
    verdict: Verdict | None = None
    adjusted_verdict: Verdict | None = None
    confidence: float = DEFAULT_CONFIDENCE
    p_value: float | None = None
    baseline_value: float | None = None
    variant_value: float | None = None
    baseline_invalid_runs: int = 0
    variant_invalid_runs: int = 0
    blocks_needed: int | None = None
    blocks_for_precision: int | None = None
    stopped_after: int | None = None
    hosts: int = 0
    host_low_pct: float | None = None
    host_high_pct: float | None = None
    control_hosts: int = 0
    drift_pct: float | None = None
    drift_low_pct: float | None = None
    drift_high_pct: float | None = None
    full_link: bool = False
    flags: tuple[str, ...] = ()
    estimate: Estimate | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        return case_label(self.workload, self.case)

    @property
    def outcome(self) -> str:
        """The one word for this comparison in a headline, a table or a gate."""
        return self.adjusted_verdict or self.verdict or self.status


def compare_all(study: Study, dataset: Dataset, precision_pct: float) -> list[Comparison]:
    stops = Stops(study)
    comparisons: list[Comparison] = []
    for case, (baseline, variant) in product(dataset.cases, study.pairs):
        if look := stops.look(case, baseline, variant):
            comparisons += _compare_at_look(study, look, case, baseline, variant, precision_pct)
        else:
            comparisons += _compare_case(study, dataset, case, baseline, variant, precision_pct)
    if study.smoke:
        return [_unjudged(comparison) for comparison in comparisons]
    families = defaultdict(list)
    for position, comparison in enumerate(comparisons):
        if comparison.primary and comparison.status == Status.MEASURED:
            families[comparison.host_class, comparison.variant].append(position)
    for family in families.values():
        p_values = [comparisons[position].p_value for position in family]
        for position, p_value in zip(family, holm([1 if p is None else p for p in p_values]), strict=True):
            comparisons[position] = _adjust(comparisons[position], p_value, len(family), study)
    return comparisons


def _unjudged(comparison: Comparison) -> Comparison:
    """A script that reads only verdicts must not take a smoke run for a result either."""
    if comparison.status != Status.MEASURED:
        return comparison
    return replace(
        comparison,
        verdict=Verdict.INCONCLUSIVE,
        adjusted_verdict=Verdict.INCONCLUSIVE if comparison.primary else None,
        reason="a smoke run, whose figures mean nothing",
        p_value=None,
        blocks_needed=None,
    )


def _adjust(comparison: Comparison, p_value: float, family: int, study: Study) -> Comparison:
    adjusted = comparison.verdict
    if adjusted in (Verdict.WORSE, Verdict.BETTER) and p_value >= 1 - comparison.confidence:
        adjusted = Verdict.INCONCLUSIVE
    needed = None
    if adjusted == Verdict.INCONCLUSIVE and comparison.estimate and study.design != Design.ONE_WAY:
        needed = samples_to_decide(comparison.estimate, study.margin_pct, comparison.confidence, family)
        needed = MIN_SAMPLES if comparison.n < 2 else needed
    return replace(comparison, adjusted_verdict=adjusted, blocks_needed=needed)


def _compare_at_look(
    study: Study, look: Seen, case: Case, baseline: str, variant: str, precision_pct: float
) -> Iterator[Comparison]:
    """The figures are those that stopped the comparison. Later blocks can only show that it breaks."""
    base, side = Side.of(case.primary, baseline), Side.of(case.primary, variant)
    later = side.invalid - Side.of(look.case.primary, variant).invalid
    broken = later and obstacle(base, side, match(study, base, side))
    seen = case if broken else look.case
    for c in _compare_case(study, look.dataset, seen, baseline, variant, precision_pct):
        flags = c.flags
        if later and c.primary and not broken:
            flags += (f"runs of {variant} that were invalid in later blocks, which are not used: {later}",)
        invalid = max(c.variant_invalid_runs, side.invalid)
        yield replace(c, stopped_after=look.blocks, flags=flags, variant_invalid_runs=invalid)


def _compare_case(
    study: Study, dataset: Dataset, case: Case, baseline: str, variant: str, precision_pct: float
) -> Iterator[Comparison]:
    sides = Side.of(case.primary, baseline), Side.of(case.primary, variant)
    primary_match = match(study, *sides)
    stop = obstacle(*sides, primary_match)
    for series in case.metrics.values():
        primary = series is case.primary
        fixed = series.metric in SET_BY_RATE and (case.workload, case.case) in study.rates
        if (series.metric in CONTEXT or fixed) and not primary:
            continue
        own = sides if primary else (Side.of(series, baseline), Side.of(series, variant))
        matched = primary_match if primary else match(study, *own)
        own_stop = stop or (None if primary else obstacle(*own, matched))
        if fixed and not own_stop:
            own_stop = Status.SKIPPED, f"the client fixed the rate, so {series.metric} is an input"
        figures: dict[str, Any] = {"status": Status.MEASURED}
        if own_stop:
            figures = {"status": own_stop[0], "reason": own_stop[1]}
        elif matched:
            figures |= _measure(study, series, matched, precision_pct)
            if primary:
                links = list(checks.full_links(case, baseline, variant))
                flags = [*links, *checks.flags(study, dataset, *own, matched, figures.get("estimate"))]
                if study.design == Design.ONE_WAY and "estimate" in figures:
                    flags += drift.flags(study, dataset, series, matched)
                figures |= {"flags": tuple(flags), "full_link": bool(links)}
        yield Comparison(
            case.host_class, case.workload, case.case, series.metric, baseline, variant, primary,
            unit=series.unit, better=series.better, **figures,
            baseline_invalid_runs=max(sides[0].invalid, own[0].invalid),
            variant_invalid_runs=max(sides[1].invalid, own[1].invalid),
        )  # fmt: skip


def _measure(study: Study, series: Series, matched: Matched, precision_pct: float) -> dict[str, Any]:
    a, b = matched.baseline, matched.variant
    before, after = a.mean[matched.in_baseline], b.mean[matched.in_variant]
    confidence = max(a.confidence, b.confidence)
    hosts = b.host[matched.in_variant]
    figures: dict[str, Any] = {
        "n": min(len(before), len(after)),
        "confidence": confidence,
        "hosts": len(set(hosts.tolist())),
    }
    if min(a.lowest, b.lowest) <= 0 and min(before.min(), after.min()) <= 0:
        return figures | _without_logarithms(before, after)

    logs = a.logs[matched.in_baseline], b.logs[matched.in_variant]
    one_way: dict[str, Any] = {}
    if study.design == Design.ONE_WAY:
        estimate, one_way = drift.net_change(series, matched, confidence)
    else:
        estimate = welch(*logs) if study.design == Design.UNPAIRED else paired(logs[1] - logs[0])

    def capacity(log_ratio: float) -> float | None:
        factor = capacity_factor(
            series.metric, series.unit, series.better, math.exp(max(-700, min(log_ratio, 700)))
        )
        return None if factor is None else 100 * (factor - 1)

    figures |= {
        "estimate": estimate,
        "n": estimate.n,
        # Geometric means, so that the change is exactly their ratio.
        "baseline_value": a.typical if len(before) == len(a.mean) else math.exp(logs[0].mean()),
        "variant_value": b.typical if len(after) == len(b.mean) else math.exp(logs[1].mean()),
        "change_pct": percent(estimate.mean),
        "extra_capacity_pct": capacity(estimate.mean),
        "verdict": verdict(estimate, series.better, study.margin_pct, confidence),
        "p_value": estimate.p_value,
        "blocks_for_precision": estimate.samples_for(math.log1p(precision_pct / 100), confidence),
    }
    if interval := estimate.interval(confidence):
        figures["low_pct"], figures["high_pct"] = map(percent, interval)
        if ends := sorted(end for end in map(capacity, interval) if end is not None):
            figures["extra_capacity_low_pct"], figures["extra_capacity_high_pct"] = ends
    if figures["verdict"] == Verdict.INCONCLUSIVE:
        figures["blocks_needed"] = samples_to_decide(estimate, study.margin_pct, confidence)
    if figures["hosts"] >= MIN_SAMPLES and not study.design.before_and_after:
        over_hosts = paired(group_means(logs[1] - logs[0], hosts)[1]).interval(confidence)
        if over_hosts:
            figures["host_low_pct"], figures["host_high_pct"] = map(percent, over_hosts)
    return figures | one_way


def _without_logarithms(before: Floats, after: Floats) -> dict[str, Any]:
    """Dropping the boots at zero would bias the rest, so give the plain means and claim nothing."""
    old, new = float(before.mean()), float(after.mean())
    return {
        "baseline_value": old,
        "variant_value": new,
        "change_pct": 100 * (new / old - 1) if old > 0 and new >= 0 else None,
        "verdict": Verdict.INCONCLUSIVE,
        "reason": "some values are zero or negative, so their ratios have no interval",
    }
