"""The answer in sentences: what costs how much, how sure that is, and what to do."""

from dataclasses import dataclass

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.comparison.attribution import Cost
from patchcost_analysis.comparison.gate import summary_rows
from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.comparison.wording import MOST_NAMED, movement
from patchcost_analysis.report import why
from patchcost_analysis.report.findings.advice import advice
from patchcost_analysis.report.findings.details import details
from patchcost_analysis.report.findings.headline import headline
from patchcost_analysis.report.findings.outcomes import VariantOutcomes
from patchcost_analysis.report.microbenchmarks import leading
from patchcost_analysis.stats.metrics import in_words
from patchcost_analysis.study.model import case_label


@dataclass(frozen=True)
class Finding:
    host_class: str
    variant: str
    outcome: str  # the worst among its guarded metrics
    headline: str
    details: tuple[str, ...]
    advice: str


def findings(analysis: Analysis) -> list[Finding]:
    """One for each host class and variant. Those that answer the question come first."""
    classes, controls = analysis.host_classes, analysis.study.controls
    return sorted(
        (_finding(analysis, group) for group in analysis.by_variant),
        key=lambda f: (classes.index(f.host_class), f.outcome == "skipped", f.variant in controls),
    )


def shown_findings(analysis: Analysis) -> list[Finding]:
    """Remedies have their own sentences."""
    remedies = {remedy.variant for remedy in analysis.remedies}
    return [finding for finding in findings(analysis) if finding.variant not in remedies]


def _finding(analysis: Analysis, group: list[Comparison]) -> Finding:
    whole = v = VariantOutcomes(analysis, group)
    if len(main := leading(analysis, group)) < len(group):
        labels = {c.label for c in main}
        v = VariantOutcomes(analysis, main, [c for c in summary_rows(group) if c.label not in labels])
    causes = why.of_finding(analysis, v.host_class, v.name) if whole.outcome == "worse" else ()
    return Finding(v.host_class, v.name, whole.outcome, headline(v), (*details(v), *causes), advice(v))


def lead(analysis: Analysis) -> list[str]:
    """Sentences that stand before the findings, where the findings alone do not give the answer."""
    if not (analysis.comparisons or analysis.bisection or analysis.screening):
        variant = next(iter(analysis.study.baselines))
        if not analysis.levels:
            return [f"No run of {variant} was valid, so there is no figure."]
        if analysis.study.smoke:
            return [f"Only {variant} ran. Run the campaign without --smoke to measure it."]
        if analysis.study.baseline_only:
            return [
                f"Only {variant} was measured: one side of a one-way change. If the change is still to be "
                "made, make it on some hosts, spare the others, and run the campaign again with "
                "--baseline-only. Then run `patchcost compare BEFORE AFTER --control HOST`, with a --control "
                "for each host that was spared."
            ]
        return [
            f"Only {variant} was measured, so these are absolute figures. "
            "`patchcost compare` sets two results folders side by side."
        ]
    lines = []
    for host_class in analysis.host_classes:
        if costs := [_cost(c) for c in analysis.ranking if c.rank and c.host_class == host_class]:
            where, ranked = analysis.on_class(host_class), ", then ".join(costs[:MOST_NAMED])
            lines.append(f"The most expensive protections{where} are those switched off by {ranked}.")
    return lines


def _cost(cost: Cost) -> str:
    where = case_label(cost.workload, cost.case)
    return f"{cost.variant} (with them on, {in_words(cost.metric)} in {where} {movement(cost.change_pct)})"
