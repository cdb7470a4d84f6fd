"""The answer in sentences: what costs how much, how sure that is, and what to do."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from patchcost_analysis.analysis import Analysis
from patchcost_analysis.attribution import Cost, gain
from patchcost_analysis.comparisons import Comparison
from patchcost_analysis.metrics import in_words
from patchcost_analysis.report import words
from patchcost_analysis.report.words import amount, count, listing, sentence
from patchcost_analysis.series import case_label
from patchcost_analysis.stats.intervals import MAX_SAMPLES
from patchcost_analysis.stats.verdicts import MIN_SAMPLES
from patchcost_analysis.study import Design

WORST_FIRST = ("failed", "worse", "inconclusive", "better", "within-margin", "skipped")


@dataclass(frozen=True)
class Finding:
    host_class: str
    variant: str
    outcome: str
    headline: str
    details: tuple[str, ...]
    advice: str


def findings(analysis: Analysis) -> list[Finding]:
    groups: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for comparison in analysis.comparisons:
        groups[comparison.host_class, comparison.variant].append(comparison)
    return [_Variant(analysis, group).finding() for group in groups.values()]


def lead(analysis: Analysis) -> list[str]:
    """Sentences that stand before the findings, where the findings alone do not give the answer."""
    if not analysis.comparisons:
        return [
            f"Only {next(iter(analysis.study.baselines))} was measured, so these are absolute figures. "
            "`patchcost compare` sets two results folders side by side."
        ]
    several = len(analysis.host_classes) > 1
    return [_dearest(cost, several) for cost in analysis.ranking if cost.rank == 1]


def _dearest(cost: Cost, name_class: bool) -> str:
    return (
        f"{f'On {cost.host_class}, the' if name_class else 'The'} largest cost is that of what {cost.variant} "
        f"switches off. With it on, {in_words(cost.metric)} in {case_label(cost.workload, cost.case)} "
        f"changes by {words.change(cost.change_pct)} ({words.span(cost.low_pct, cost.high_pct)})."
    )


class _Variant:
    """One variant on one host class."""

    def __init__(self, analysis: Analysis, comparisons: list[Comparison]) -> None:
        self.analysis, self.study, self.comparisons = analysis, analysis.study, comparisons
        self.primaries = [c for c in comparisons if c.primary]
        self.by = {outcome: [c for c in self.primaries if c.outcome == outcome] for outcome in WORST_FIRST}
        self.measured = [c for c in self.primaries if c.status == "measured"]
        self.name, self.baseline = comparisons[0].variant, comparisons[0].baseline
        self.margin = f"\u00b1{self.study.margin_pct:g}%"
        self.noun = words.sample_noun(self.study)
        self.outcome = next(outcome for outcome in WORST_FIRST if self.by[outcome])
        self.broke = any(c.variant_invalid_runs > c.baseline_invalid_runs for c in self.measured)
        self.unchanged = (comparisons[0].host_class, self.name) in analysis.unchanged

    def finding(self) -> Finding:
        host_class = self.comparisons[0].host_class
        return Finding(
            host_class, self.name, self.outcome, self._headline(), tuple(self._details()), self._advice()
        )

    def _share(self, outcome: str) -> str:
        part, whole = len(self.by[outcome]), len(self.primaries)
        if whole == 1:
            return ""
        return f" in {part} of {whole} cases" if part < whole else " in every case"

    def _headline(self) -> str:
        if self.unchanged and not self.measured:
            return f"{self.name} failed to differ from {self.baseline}, and has no figure."
        if not self.measured:
            return f"{self.name} {'failed' if self.by['failed'] else 'was skipped'}, and has no figure."
        if self.unchanged:
            return (
                f"{self.name} ran in the same state as {self.baseline}, so this is not the cost of a patch."
            )
        subject = f"The control {self.name}" if self.name in self.study.controls else self.name
        claim = {
            "failed": "failed",
            "worse": f"is worse than {self.baseline}",
            "inconclusive": f"cannot yet be told from {self.baseline}",
            "better": f"is better than {self.baseline}",
            "within-margin": f"is within {self.margin} of {self.baseline}",
        }
        # A proven gain says more than the doubt about other cases, which the details give.
        outcome = "better" if self.outcome == "inconclusive" and self.by["better"] else self.outcome
        return f"{subject} {claim[outcome]}{self._share(outcome)}."

    def _details(self) -> Iterator[str]:
        for outcome in ("failed", "skipped"):
            yield from self._reasons(outcome)
        for outcome, noun, sign in (("worse", "cost", 1), ("better", "gain", -1)):
            if ranked := sorted(self.by[outcome], key=lambda c: sign * gain(c)):
                opening = f"The largest {noun} is in" if len(ranked) > 1 else f"The {noun} is in"
                yield f"{opening} {ranked[0].label}: {_effect(ranked[0])}."
                if others := [f"{c.label} ({words.change(c.change_pct)})" for c in ranked[1:]]:
                    yield f"Also {outcome}: {listing(others)}."
        if self.by["within-margin"] and self.outcome != "within-margin":
            yield f"Within {self.margin}: {_labels(self.by['within-margin'])}."
        if doubtful := self.by["inconclusive"]:
            yield from self._doubt(doubtful)
        if hidden := self._hidden_cpu():
            yield (
                f"A cost may be hidden in {hidden.label}: {_effect(hidden)}. "
                "That figure is not adjusted for the number of cases."
            )
        if self.broke:
            lost = [
                sum(c.variant_invalid_runs for c in self.measured),
                sum(c.baseline_invalid_runs for c in self.measured),
            ]
            yield f"These figures leave out {count(lost[0], 'invalid run')} of {self.name}, and {lost[1]} of {self.baseline}."
        if exposes := self.study.exposes.get(self.name):
            yield "What it exposes: " + " ".join(map(sentence, exposes))

    def _reasons(self, outcome: str) -> Iterator[str]:
        reasons: dict[str, list[Comparison]] = defaultdict(list)
        for comparison in self.by[outcome]:
            reasons[comparison.reason].append(comparison)
        for reason, group in list(reasons.items())[:3]:
            whole = len(group) == len(self.primaries)
            yield sentence(
                f"Reason: {reason}" if whole else f"{outcome.capitalize()} in {_labels(group)}: {reason}"
            )
        if rest := [comparison for group in list(reasons.values())[3:] for comparison in group]:
            yield f"Also {outcome}: {_labels(rest)}."

    def _doubt(self, doubtful: list[Comparison]) -> Iterator[str]:
        if len(self.primaries) > 1:
            yield f"Inconclusive, which does not mean free: {_labels(doubtful)}."
        if not self.by["worse"] and (sized := [c for c in doubtful if c.change_pct is not None]):
            worst = min(sized, key=gain)
            yield f"As measured so far in {worst.label}, {_effect(worst)}."
        yield from dict.fromkeys(sentence(f"In {c.label}, {c.reason}") for c in doubtful[:3] if c.reason)

    def _hidden_cpu(self) -> Comparison | None:
        """When a device or the client sets the pace, only CPU for each operation shows the cost."""
        calm = {(c.workload, c.case) for c in self.measured if c.outcome != "worse"}
        hidden = [
            c
            for c in self.comparisons
            if c.metric == "cpu_per_op"
            and not c.primary
            and c.verdict == "worse"
            and (c.workload, c.case) in calm
        ]
        return min(hidden, key=gain, default=None)

    def _advice(self) -> str:
        if self.outcome == "skipped":
            return ""
        if self.unchanged:
            return "Do not read this as free. Find out why the change did not take effect, and measure again."
        if self.outcome == "failed":
            return f"Do not roll out {self.name} on this evidence. Mend the cause and measure again."
        if self.name in self.study.controls:
            if self.by["worse"] or self.by["better"]:
                return "A control should show no difference. Check the rig before using any figure here."
            return "Nothing: a control should show no difference, and none was found."
        if self.analysis.emulated:
            return "Repeat the campaign on your own hardware before planning capacity."
        steps = ["First find out why runs were invalid."] if self.broke else []
        if self.by["worse"]:
            steps.append(self._provision())
        if self.by["inconclusive"]:
            steps.append(self._more_samples())
        if self.study.design == Design.ATTRIBUTION and self.by["better"]:
            steps.append("Weigh the gain against what it exposes.")
        if not steps and self._hidden_cpu():
            steps.append("Check the CPU headroom of services like these before rolling it out.")
        return (
            " ".join(steps)
            or f"For work like this, plan no capacity beyond the {self.study.margin_pct:g}% margin."
        )

    def _provision(self) -> str:
        sized = [c for c in self.by["worse"] if c.extra_capacity_high_pct is not None]
        if not sized:
            return "Check the slower figures against your service's limits before rolling it out."
        worst = min(sized, key=gain)
        return (
            f"Where a service works like {worst.label} and has no headroom, plan for "
            f"{amount(worst.extra_capacity_pct or 0)} more capacity, or {amount(worst.extra_capacity_high_pct or 0)} "
            "to cover the whole interval."
        )

    def _more_samples(self) -> str:
        doubtful = self.by["inconclusive"]
        unit = f"{self.noun}s" + (" a side" if self.study.design == Design.UNPAIRED else "")
        if max(c.n for c in doubtful) < MIN_SAMPLES:
            return f"Measure at least {MIN_SAMPLES} {unit}: fewer can give no verdict."
        needed = sorted(c.blocks_needed for c in doubtful if c.blocks_needed)
        if not needed:
            return f"Use quieter hosts, longer runs or a wider margin: {MAX_SAMPLES:,} {unit} would not settle this."
        enough = needed[(len(needed) - 1) // 2]
        settled = sum(n <= enough for n in needed)
        what = "what is open" if settled == len(doubtful) else f"{settled} of the {len(doubtful)} open cases"
        return f"About {enough:,} {unit} in all would probably settle {what}."


def _labels(comparisons: list[Comparison]) -> str:
    return listing([comparison.label for comparison in comparisons])


def _effect(c: Comparison) -> str:
    if not c.change_pct:
        text = f"{in_words(c.metric)} is unchanged"
    else:
        text = f"{in_words(c.metric)} {'rises' if c.change_pct > 0 else 'falls'} {amount(c.change_pct)}"
    if c.low_pct is None:
        text += " (no interval)"
    else:
        text += f" ({words.level([c])} interval {words.span(c.low_pct, c.high_pct)})"
    if c.extra_capacity_pct:
        text += f", so the same work needs {amount(c.extra_capacity_pct)} {'more' if c.extra_capacity_pct > 0 else 'less'} capacity"
    return text
