"""Each variant against its baseline, for every case and metric."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from patchcost_analysis.comparison import checks, drift
from patchcost_analysis.comparison.adjustment import adjust
from patchcost_analysis.comparison.model import Comparison, Status
from patchcost_analysis.comparison.status import Matched, Side, far_more, match, reason_for_no_figure
from patchcost_analysis.stats.allowances import BOOT, HOST_SPEED, allow_for_hosts, host_cost
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.intervals import Estimate, Floats, Ints, paired, percent, welch
from patchcost_analysis.stats.metrics import (
    CONTEXT,
    CPU_PER_OP,
    HOST_TIME_PER_OP,
    SET_BY_RATE,
    extra_capacity_pct,
    guarded_tails,
    margin_of,
)
from patchcost_analysis.stats.verdicts import MIN_SAMPLES, Verdict, samples_to_decide, verdict
from patchcost_analysis.study.model import Design, Study
from patchcost_analysis.study.samples.table import first_blocks
from patchcost_analysis.study.series import Boots, Dataset, MeasuredCase, Series, gather, per_host

UNFINISHED = "the campaign is unfinished"


def compare_all(study: Study, dataset: Dataset) -> list[Comparison]:
    comparisons = list(_unadjusted(study, dataset))
    if study.smoke:
        return [_unjudged(comparison) for comparison in comparisons]
    judged = (n for n, c in enumerate(comparisons) if c.guarded and c.status == Status.MEASURED)
    for family in grouped(((comparisons[n].host_class, comparisons[n].variant), n) for n in judged).values():
        for position, c in zip(family, adjust([comparisons[position] for position in family]), strict=True):
            comparisons[position] = _concluded(c, len(family), study)
    return comparisons


def _unadjusted(study: Study, dataset: Dataset) -> Iterator[Comparison]:
    """A comparison that a look stopped is judged on the blocks that it saw, in every later report too."""
    samples = study.samples
    stopped = samples.loc[
        samples["stopped_after"] > 0, ["host_class", "workload", "variant", "stopped_after"]
    ]
    stops = {tuple(key): blocks for *key, blocks in stopped.drop_duplicates().itertuples(index=False)}
    seen = {n: gather(rows) for n in set(stops.values()) if not (rows := first_blocks(samples, n)).empty}
    for case, pair in product(dataset.cases, study.pairs):
        blocks = min(filter(None, (stops.get((case.host_class, case.workload, v)) for v in pair)), default=0)
        if blocks in seen and case.key in seen[blocks].by_key:
            yield from _compare_at_look(study, seen[blocks], case, *pair, blocks)
        else:
            yield from _compare_case(study, dataset, case, *pair)


def _unjudged(comparison: Comparison) -> Comparison:
    """A script that reads only verdicts must not take a smoke run for a result either."""
    if comparison.status != Status.MEASURED:
        return comparison
    return replace(
        comparison,
        verdict=Verdict.INCONCLUSIVE,
        adjusted_verdict=Verdict.INCONCLUSIVE if comparison.guarded else None,
        reason="a smoke run, whose figures mean nothing",
        p_value=None,
        blocks_needed=None,
    )


def _concluded(c: Comparison, family: int, study: Study) -> Comparison:
    if c.variant in study.controls and c.outcome == Verdict.BETTER:
        c = replace(c, not_judged="a control should not differ")
    elif study.unfinished and c.primary and c.outcome != Verdict.WORSE:
        c = replace(c, not_judged=UNFINISHED)
    if c.outcome == Verdict.INCONCLUSIVE and c.estimate and study.repeatable and not c.reason:
        needed = samples_to_decide(c.estimate, c.margin_pct, c.confidence, family)
        c = replace(c, blocks_needed=MIN_SAMPLES if c.n < 2 else needed)
    return c


def _compare_at_look(
    study: Study, at_look: Dataset, case: MeasuredCase, baseline: str, variant: str, blocks: int
) -> Iterator[Comparison]:
    """The figures are those that stopped the comparison. Later blocks can only show that it breaks."""
    base, side = Side.of(case.primary, baseline), Side.of(case.primary, variant)
    then = at_look.by_key[case.key]
    later = side.invalid - Side.of(then.primary, variant).invalid
    broken = later and reason_for_no_figure(base, side, match(study, base, side))
    for c in _compare_case(study, at_look, case if broken else then, baseline, variant):
        flags = c.flags
        if later and c.primary and not broken:
            flags += (f"runs of {variant} that were invalid in later blocks, which are not used: {later}",)
        invalid = max(c.variant_invalid_runs, side.invalid)
        yield replace(c, stopped_after=blocks, flags=flags, variant_invalid_runs=invalid)


def _compare_case(
    study: Study, dataset: Dataset, case: MeasuredCase, baseline: str, variant: str
) -> Iterator[Comparison]:
    sides = Side.of(case.primary, baseline), Side.of(case.primary, variant)
    primary_match = match(study, *sides)
    stop = reason_for_no_figure(*sides, primary_match)
    cpus = _cpu_counts(*sides)
    metrics = dict(case.metrics)
    has_cpu_time = CPU_PER_OP in metrics and {baseline, variant} <= metrics[CPU_PER_OP].boots.keys()
    if cpus[0] != cpus[1] and has_cpu_time:
        metrics[HOST_TIME_PER_OP] = per_host(metrics[CPU_PER_OP])
    cpu_metric = HOST_TIME_PER_OP if HOST_TIME_PER_OP in metrics else CPU_PER_OP
    guarded = {cpu_metric, *guarded_tails(name for name, s in metrics.items() if s.better == "lower")}
    main = cpu_metric if case.primary.metric == CPU_PER_OP else case.primary.metric
    paced_by = "" if (case.workload, case.case) in study.rates else case.paced_by
    if paced_by:
        guarded.add("throughput" if "throughput" in metrics else "bandwidth")
    hidden_by_rig = _hidden_by_rig(case, baseline, variant, paced_by)
    for series in metrics.values():
        primary = series.metric == main
        fixed = series.metric in SET_BY_RATE and (case.workload, case.case) in study.rates
        if (series.metric in CONTEXT or fixed) and not primary:
            continue
        own = Side.of(series, baseline), Side.of(series, variant)
        matched = primary_match if series is case.primary else match(study, *own)
        own_stop = stop or (None if primary else reason_for_no_figure(*own, matched))
        if fixed and not own_stop:
            own_stop = Status.SKIPPED, f"the client fixed the rate, so {series.metric} is an input"
        margin_pct = margin_of(series.metric, series.better, study.margin_pct, study.tail_margin_pct)
        figures: dict[str, Any] = {"status": Status.MEASURED}
        if own_stop:
            figures = {"status": own_stop[0], "reason": own_stop[1]}
            if primary and own_stop[0] == Status.SKIPPED and not any(side.skipped for side in sides):
                figures["not_judged"] = own_stop[1]
                if own_stop[1] in [side.spoilt_in_words() for side in sides if side.spoilt]:
                    figures["rig_fault"] = own_stop[1]
        elif matched:
            figures |= _measure(study, series, matched, margin_pct)
            # The capacity is then that of `host_time_per_op`, or of `cpu_per_op`.
            not_the_limit = paced_by and series.metric in SET_BY_RATE and not primary
            if series.metric == CPU_PER_OP != cpu_metric or not_the_limit:
                figures = {key: value for key, value in figures.items() if "extra_capacity" not in key}
            if primary:
                flags = list(checks.flags(study, dataset, series, own, matched, figures.get("estimate")))
                if study.design == Design.ONE_WAY and "estimate" in figures:
                    flags += drift.flags(study, dataset, series, matched)
                figures |= {
                    "flags": tuple(flags),
                    "full_link": any(checks.full_links(case, baseline, variant)),
                    "paced_by": paced_by,
                    "rig_fault": hidden_by_rig,
                    "not_judged": hidden_by_rig or _blind_spot(study, matched, cpus, has_cpu_time),
                }
            if hidden_by_rig and figures["verdict"] == Verdict.WITHIN_MARGIN:
                figures |= {"verdict": Verdict.INCONCLUSIVE, "reason": hidden_by_rig}
        yield Comparison(
            *case.key, series.metric, baseline, variant, primary,
            unit=series.unit, better=series.better, guarded=primary or series.metric in guarded,
            margin_pct=margin_pct, baseline_cpus=cpus[0] or None, variant_cpus=cpus[1] or None, **figures,
            baseline_invalid_runs=max(sides[0].invalid, own[0].invalid),
            variant_invalid_runs=max(sides[1].invalid, own[1].invalid),
        )  # fmt: skip


def _hidden_by_rig(case: MeasuredCase, baseline: str, variant: str, paced_by: str) -> str:
    """Why a figure inside the margin would not show that there is no cost."""
    if fault := next(checks.rig_faults(case, baseline, variant), ""):
        return fault
    if paced_by and case.primary.metric in SET_BY_RATE:
        return f"{paced_by}, and CPU for each operation was not measured"
    pace = case.metrics.get("throughput")
    # The variant may then be slower by any amount, and the baseline has no throughput to show it.
    if paced_by and pace and far_more(Side.of(pace, baseline), Side.of(pace, variant), "spoilt"):
        return f"the load host was saturated under {baseline} and not under {variant}, which may be slower"
    return ""


def _cpu_counts(baseline: Side, variant: Side) -> tuple[int, int]:
    """Both are 0 unless both are known. Where the hosts of a side differ, it is their mean."""
    if baseline.boots and variant.boots and baseline.boots.cpus.all() and variant.boots.cpus.all():
        return round(float(baseline.boots.cpus.mean())), round(float(variant.boots.cpus.mean()))
    return 0, 0


def _blind_spot(study: Study, matched: Matched, cpus: tuple[int, int], has_cpu_time: bool) -> str:
    """Why a primary metric that shows no loss would not show that there is none."""
    if cpus[1] < cpus[0] and not has_cpu_time:
        return f"it runs on {cpus[1]} CPUs instead of {cpus[0]}, and CPU for each operation was not measured"
    if study.design == Design.UNPAIRED:
        states = {*matched.baseline.state.tolist(), *matched.variant.state.tolist()}
        if len(states) == 1 and min(states) >= 0:
            return "both sides ran in the same state"
    return ""


def _estimates(
    study: Study, series: Series, matched: Matched, confidence: float
) -> tuple[Estimate, Estimate, dict[str, Any]]:
    """For the hosts measured and for a fleet of their class, with any fields that only this design fills."""
    a, b, in_a, in_b = matched.baseline, matched.variant, matched.in_baseline, matched.in_variant
    if not study.design.before_and_after:
        ratios = b.logs[in_b] - a.logs[in_a]
        estimate = paired(ratios)
        return estimate, allow_for_hosts(estimate, host_cost(estimate.mean), ratios, b.host[in_b]), {}
    if set(a.host[in_a].tolist()) == set(b.host[in_b].tolist()):
        return drift.net_change(study, series, matched, confidence)
    # Other hosts on each side: what sets them apart looks like the change.
    estimate = welch(a.logs, b.logs)
    unseen = math.hypot(HOST_SPEED, BOOT * (not study.rebooted))
    estimate = allow_for_hosts(estimate, unseen, a.logs, a.host)
    with_cost = math.hypot(unseen, host_cost(estimate.mean))
    estimate, fleet = (allow_for_hosts(estimate, x, b.logs, b.host) for x in (unseen, with_cost))
    return estimate, fleet, {}


def _measure(study: Study, series: Series, matched: Matched, margin_pct: float) -> dict[str, Any]:
    a, b = matched.baseline, matched.variant
    before, after = a.mean[matched.in_baseline], b.mean[matched.in_variant]
    confidence = max(a.confidence, b.confidence)
    figures: dict[str, Any] = {
        "n": min(len(before), len(after)),
        "confidence": confidence,
        "hosts": len(set(b.host[matched.in_variant].tolist())),
    }
    if min(a.lowest, b.lowest) <= 0 and min(before.min(), after.min()) <= 0:
        return figures | _without_logarithms(before, after)
    estimate, fleet, own_fields = _estimates(study, series, matched, confidence)

    def capacity(log_ratio: float) -> float | None:
        ratio = math.exp(max(-700, min(log_ratio, 700)))
        return extra_capacity_pct(series.metric, series.unit, series.better, ratio)

    def typical(boots: Boots, used: Ints) -> float:
        """Geometric means, so that the change is exactly their ratio."""
        return boots.typical if len(used) == len(boots.mean) else math.exp(boots.logs[used].mean())

    figures |= {
        "estimate": estimate,
        "n": estimate.n,
        "baseline_value": typical(a, matched.in_baseline),
        "variant_value": typical(b, matched.in_variant),
        "change_pct": percent(estimate.mean),
        "extra_capacity_pct": capacity(estimate.mean),
        "verdict": verdict(estimate, series.better, margin_pct, confidence),
        "p_value": estimate.p_value,
    }
    figures["low_pct"], figures["high_pct"] = estimate.interval_pct(confidence)
    figures["host_low_pct"], figures["host_high_pct"] = fleet.interval_pct(confidence)
    if ends := sorted(end for end in map(capacity, estimate.interval(confidence) or ()) if end is not None):
        figures["extra_capacity_low_pct"], figures["extra_capacity_high_pct"] = ends
    if study.repeatable:
        half_width = math.log1p(study.precision_pct / 100)
        figures["blocks_for_precision"] = estimate.samples_for(half_width, confidence)
        if figures["verdict"] == Verdict.INCONCLUSIVE:
            figures["blocks_needed"] = samples_to_decide(estimate, margin_pct, confidence)
    return figures | own_fields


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
