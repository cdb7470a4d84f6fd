"""The sentences under a finding's headline."""

from collections import defaultdict
from collections.abc import Iterator

from patchcost_analysis.comparison import wording
from patchcost_analysis.comparison.attribution import gain
from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.comparison.wording import MOST_NAMED, case_names
from patchcost_analysis.document import words
from patchcost_analysis.document.words import amount, count, listing, sentence
from patchcost_analysis.report.findings.outcomes import VariantOutcomes
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.metrics import in_words
from patchcost_analysis.stats.verdicts import MIN_SAMPLES


def details(v: VariantOutcomes) -> Iterator[str]:
    for outcome in ("failed", "skipped"):
        yield from _reasons(v, outcome)
    for outcome, noun in (("worse", "cost"), ("better", "gain")):
        if ranked := v.by[outcome]:
            opening = f"The largest {noun} is in" if len(ranked) > 1 else f"The {noun} is in"
            opening = f"One {noun} is in" if v.other_costs and outcome == "worse" else opening
            yield f"{opening} {ranked[0].label}: {_effect(ranked[0])}."
            if others := [f"{c.label} ({words.change(c.change_pct)})" for c in ranked[1:]]:
                yield f"Also {outcome}: {listing(others, 2)}."
    for c in v.other_costs[:MOST_NAMED]:
        yield f"In {c.label}, {_effect(c)}."
    for c in v.other_failures[:MOST_NAMED]:
        yield sentence(f"In {c.label}, {in_words(c.metric)} failed: {c.reason}")
    if (calm := v.by["within-margin"]) and v.outcome != "within-margin":
        metrics = listing(list(dict.fromkeys(in_words(c.metric) for c in calm)))
        yield f"Within {wording.margins(calm)} in {metrics}: {case_names(calm)}."
    if v.by["inconclusive"] and (not v.control or v.rig_faults) and not v.study.smoke:
        yield _doubt(v, v.by["inconclusive"])
    if v.other_doubts and not v.control:
        c = v.other_doubts[0]
        yield f"In {c.label}, {_seen(v, c)}, against a margin of {c.margin_pct:g}%."
    if v.on_cpu:
        c = v.on_cpu[0]
        yield (
            f"The target was not the bottleneck in {case_names(v.on_cpu)}, so the answer there rests on "
            f"CPU for each operation: {f'in {c.label}, ' * (len(v.on_cpu) > 1)}{c.paced_by}."
        )
    if shown := [c for c in v.rig_faults if c.status == "measured" and not c.reason]:
        yield f"The cost in {case_names(shown)} may be higher: {shown[0].rig_fault}."
    if drifted := [c for c in v.measured if c.drift_pct is not None]:
        most = max(drifted, key=lambda c: abs(c.drift_pct or 0))
        moved = f"{'up to ' * (len(drifted) > 1)}{words.change(most.drift_pct)} in {most.label}"
        yield f"The control hosts drifted by {moved}. That has been taken out."
    if v.microbenchmarks and not v.study.smoke:
        rows = [
            f"{c.label} ({in_words(c.metric)} {words.change(c.change_pct)}, {c.outcome})"
            for c in v.microbenchmarks
        ]
        yield f"Not counted above, since no service works like a microbenchmark: {listing(rows, 2)}."
    yield from _stops(v)
    if v.broke:
        own = count(sum(c.variant_invalid_runs for c in v.measured), "invalid run")
        theirs = sum(c.baseline_invalid_runs for c in v.measured)
        yield f"These figures leave out {own} of {v.name}, and {theirs or 'none'} of {v.baseline}."
    if exposes := v.study.exposes.get(v.name):
        yield "What it exposes: " + " ".join(map(sentence, exposes))


def _stops(v: VariantOutcomes) -> Iterator[str]:
    stops: dict[tuple[int, str], list[Comparison]] = defaultdict(list)
    for c in v.primaries:
        if c.stopped_after and c.status != "skipped":
            why = "once the answer was known" if c.status == "measured" else "and it failed"
            if c.outcome == "inconclusive":
                why = "since the blocks that were left would hardly have brought a verdict"
            stops[c.stopped_after, why].append(c)
    for (blocks, why), group in sorted(stops.items(), key=lambda stop: stop[0]):
        workloads = listing(list(dict.fromkeys(c.workload for c in group)))
        what = "Measuring" if len(group) == len(v.primaries) else f"Measuring {workloads}"
        yield f"{what} stopped after {blocks} blocks, {why}."


def _reasons(v: VariantOutcomes, outcome: str) -> Iterator[str]:
    reasons = grouped((c.reason, c) for c in v.by[outcome])
    for reason, group in list(reasons.items())[:MOST_NAMED]:
        whole = len(group) == len(v.primaries)
        what = "Not measured" if group[0].not_judged else outcome.capitalize()
        opening = "Reason" if whole else f"{what} in {listing([c.label for c in group])}"
        yield sentence(f"{opening}: {reason}")
    if rest := [comparison for group in list(reasons.values())[MOST_NAMED:] for comparison in group]:
        yield f"Also {outcome}: {case_names(rest)}."


def _doubt(v: VariantOutcomes, doubtful: list[Comparison]) -> str:
    """Says what was seen in the case that looks worst, and claims no more."""
    c = min(doubtful, key=gain)
    opening = f"Inconclusive, which does not mean free: {case_names(doubtful)}."
    return f"{opening} {f'In {c.label},' if len(doubtful) > 1 else 'So far,'} {_seen(v, c)}."


def _seen(v: VariantOutcomes, c: Comparison) -> str:
    if c.change_pct is None:
        return c.reason
    sureness = "no interval" if c.low_pct is None else f"interval {words.span(*c.interval)}"
    if c.low_pct is not None and c.n < MIN_SAMPLES:
        sureness += f", from too few {wording.sample_noun(v.study)}s"
    seen = f"{in_words(c.metric)} changed by {words.change(c.change_pct)} ({c.reason or sureness})"
    if c.extra_capacity_pct and c.extra_capacity_pct > 0 and v.outcome != "worse":
        seen += f", which would take {amount(c.extra_capacity_pct)} more capacity"
    return seen


def _bounds(low: float | None, high: float | None) -> str:
    """For an interval that excludes zero, after a verb that has given the sign."""
    near, far = sorted([abs(low or 0), abs(high or 0)])
    return f"{amount(near).removesuffix('%')} to {amount(far)}"


def _effect(c: Comparison) -> str:
    """For a comparison that came out worse or better."""
    interval = f"{wording.confidence_level([c])} interval {_bounds(c.low_pct, c.high_pct)}"
    text = f"{in_words(c.metric)} {wording.movement(c.change_pct)} ({interval})"
    if extra := c.extra_capacity_pct:
        text += f", so the same work needs {amount(extra)} {'more' if extra > 0 else 'less'} capacity"
    return text
