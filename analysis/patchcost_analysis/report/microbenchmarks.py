"""A microbenchmark can lose 90% where a service loses 5%, so it never leads and never gives a capacity."""

from dataclasses import replace

from patchcost_analysis.comparison import attribution
from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.stats.grouping import grouped


def services_first(analysis: Analysis) -> Analysis:
    """The analysis as people are shown it. JSON keeps every figure, in the campaign's order."""
    study = analysis.study
    micro = {case.workload for case in analysis.dataset.cases if study.is_microbenchmark(case.workload)}
    if not micro:
        return analysis
    comparisons = [c for c in analysis.comparisons if c.workload not in micro]
    comparisons += [replace(c, extra_capacity_pct=None) for c in analysis.comparisons if c.workload in micro]
    cases = sorted(analysis.dataset.cases, key=lambda case: case.workload in micro)
    shown = replace(analysis, comparisons=tuple(comparisons), dataset=replace(analysis.dataset, cases=cases))
    if not analysis.ranking:
        return shown
    ranked = analysis.screening.comparisons if analysis.screening else comparisons
    groups = grouped(((c.host_class, c.variant), c) for c in ranked).values()
    ranking = attribution.rank(study, [c for group in groups for c in leading(shown, group)])
    costs = (replace(cost, extra_capacity_pct=None) if cost.workload in micro else cost for cost in ranking)
    return replace(shown, ranking=tuple(costs))


def leading(analysis: Analysis, group: list[Comparison]) -> list[Comparison]:
    """Of one variant's comparisons on one host class, those that its headline is about.

    A microbenchmark stays among them where nothing else was measured, and where it shows that something
    is broken: it failed, lost runs, or ran under an A/A control.
    """
    study = analysis.study
    micro = [c for c in group if study.is_microbenchmark(c.workload)]
    labels = {c.label for c in micro}
    measured = any(c.status == "measured" and c.label not in labels for c in group)
    if not measured or group[0].variant in study.controls:
        return group
    aside = labels - {c.label for c in micro if _is_broken(c)}
    return [c for c in group if c.label not in aside]


def _is_broken(c: Comparison) -> bool:
    missing = c.primary and c.status != "measured"
    return missing or c.status == "failed" or c.variant_invalid_runs > c.baseline_invalid_runs
