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
MOST_NAMED = 3


@dataclass(frozen=True)
class Finding:
    host_class: str
    variant: str
    outcome: str  # the worst among its primary metrics
    headline: str
    details: tuple[str, ...]
    advice: str


def findings(analysis: Analysis) -> list[Finding]:
    """One for each host class and variant. Those that answer the question come first."""
    groups: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for comparison in analysis.comparisons:
        groups[comparison.host_class, comparison.variant].append(comparison)
    classes, controls = analysis.host_classes, analysis.study.controls
    return sorted(
        (_Variant(analysis, group).finding() for group in groups.values()),
        key=lambda f: (classes.index(f.host_class), f.outcome == "skipped", f.variant in controls),
    )


def lead(analysis: Analysis) -> list[str]:
    """Sentences that stand before the findings, where the findings alone do not give the answer."""
    if not analysis.comparisons:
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
        if costs := [_cost(c) for c in analysis.ranking if c.rank and c.host_class == host_class][
            :MOST_NAMED
        ]:
            where = f" on {host_class}" if len(analysis.host_classes) > 1 else ""
            lines.append(f"The dearest protections{where} are those switched off by {', then '.join(costs)}.")
    return lines


def _cost(cost: Cost) -> str:
    where = case_label(cost.workload, cost.case)
    return f"{cost.variant} (with them on, {in_words(cost.metric)} in {where} {_movement(cost.change_pct)})"


class _Variant:
    """One variant on one host class."""

    def __init__(self, analysis: Analysis, comparisons: list[Comparison]) -> None:
        self.analysis, self.study, self.comparisons = analysis, analysis.study, comparisons
        first = comparisons[0]
        self.host_class, self.name, self.baseline = first.host_class, first.variant, first.baseline
        self.primaries = [c for c in comparisons if c.primary]
        self.by = {outcome: [c for c in self.primaries if c.outcome == outcome] for outcome in WORST_FIRST}
        self.by["worse"].sort(key=gain)
        self.by["better"].sort(key=gain, reverse=True)
        self.outcome = next(outcome for outcome in WORST_FIRST if self.by[outcome])
        self.measured = [c for c in self.primaries if c.status == "measured"]
        self.full_link = [c for c in self.measured if c.full_link]
        self.margin = f"\u00b1{self.study.margin_pct:g}%"
        self.broke = any(c.variant_invalid_runs > c.baseline_invalid_runs for c in self.measured)
        self.unchanged = (self.host_class, self.name) in analysis.unchanged
        self.control = self.name in self.study.controls

    def finding(self) -> Finding:
        details = tuple(self._details())
        headline = self._headline()
        if self.study.design.before_and_after and self.measured:
            headline = f"{headline.removesuffix('.')} (weaker evidence)."
        return Finding(self.host_class, self.name, self.outcome, headline, details, self._advice())

    def _share(self, outcome: str) -> str:
        part, whole = len(self.by[outcome]), len(self.primaries)
        if whole == 1:
            return ""
        return f" in {part} of {whole} cases" if part < whole else " in every case"

    def _headline(self) -> str:
        subject = f"The control {self.name}" if self.control else self.name
        if self.unchanged:
            ending = (
                "so this is not the cost of a patch" if self.measured else "so it failed and has no figure"
            )
            return f"{subject} ran in the same state as {self.baseline}, {ending}."
        if not self.measured:
            return f"{subject} {'failed' if self.by['failed'] else 'was skipped'}, and has no figure."
        if self.study.smoke and not self.by["failed"]:
            return f"{subject} ran{self._share('inconclusive')}. A smoke run does not show what it costs."
        if self.by["failed"]:
            worse = f", and is worse than {self.baseline} in {len(self.by['worse'])}" * bool(self.by["worse"])
            return f"{subject} failed{self._share('failed')}{worse}."
        for outcome in ("worse", "better"):
            if found := self.by[outcome]:
                size = "up to " * (len(found) > 1) + amount(max(abs(c.change_pct or 0) for c in found))
                share = self._share(outcome)
                claim = f"{outcome} than {self.baseline}{share}{',' * bool(share)} by {size}"
                if self.study.exposes.get(self.name):
                    return f"{subject} performs {claim}, and is less protected."
                return f"{subject} is {claim}."
        if not self.by["inconclusive"]:
            caution = ", but a full network link may hide a cost" * bool(self.full_link)
            share = self._share("within-margin")
            return f"{subject} is within {self.margin} of {self.baseline}{share}{caution}."
        if self.control:
            return f"{subject} shows no clear difference from {self.baseline}."
        share = self._share("inconclusive").removesuffix(" in every case")
        return f"It is not yet known whether {subject} is worse than {self.baseline}{share}."

    def _details(self) -> Iterator[str]:
        for outcome in ("failed", "skipped"):
            yield from self._reasons(outcome)
        for outcome, noun in (("worse", "cost"), ("better", "gain")):
            if ranked := self.by[outcome]:
                opening = f"The largest {noun} is in" if len(ranked) > 1 else f"The {noun} is in"
                yield f"{opening} {ranked[0].label}: {_effect(ranked[0])}."
                if others := [f"{c.label} ({words.change(c.change_pct)})" for c in ranked[1:]]:
                    yield f"Also {outcome}: {listing(others, 2)}."
        if self.by["within-margin"] and self.outcome != "within-margin":
            yield f"Within {self.margin}: {_cases(self.by['within-margin'])}."
        if self.by["inconclusive"] and not self.control and not self.study.smoke:
            yield self._doubt(self.by["inconclusive"])
        if hidden := self._hidden_cpu():
            yield f"A cost may be hidden in {hidden.label}: {_effect(hidden)}."
        if self.full_link:
            yield f"A network link was full in {_cases(self.full_link)}, so the cost there may be higher."
        if drifted := [c for c in self.measured if c.drift_pct is not None]:
            most = max(drifted, key=lambda c: abs(c.drift_pct or 0))
            moved = f"{'up to ' * (len(drifted) > 1)}{words.change(most.drift_pct)} in {most.label}"
            yield f"The control hosts drifted by {moved}. That has been taken out."
        yield from self._stops()
        if self.broke:
            own = count(sum(c.variant_invalid_runs for c in self.measured), "invalid run")
            theirs = sum(c.baseline_invalid_runs for c in self.measured)
            yield f"These figures leave out {own} of {self.name}, and {theirs or 'none'} of {self.baseline}."
        if exposes := self.study.exposes.get(self.name):
            yield "What it exposes: " + " ".join(map(sentence, exposes))

    def _stops(self) -> Iterator[str]:
        stops: dict[tuple[int, str], list[Comparison]] = defaultdict(list)
        for c in self.primaries:
            if c.stopped_after and c.status != "skipped":
                why = "once the answer was known" if c.status == "measured" else "and it failed"
                stops[c.stopped_after, why].append(c)
        for (blocks, why), group in sorted(stops.items(), key=lambda stop: stop[0]):
            workloads = listing(list(dict.fromkeys(c.workload for c in group)))
            what = "Measuring" if len(group) == len(self.primaries) else f"Measuring {workloads}"
            yield f"{what} stopped after {blocks} blocks, {why}."

    def _reasons(self, outcome: str) -> Iterator[str]:
        reasons: dict[str, list[Comparison]] = defaultdict(list)
        for comparison in self.by[outcome]:
            reasons[comparison.reason].append(comparison)
        for reason, group in list(reasons.items())[:MOST_NAMED]:
            whole = len(group) == len(self.primaries)
            opening = "Reason" if whole else f"{outcome.capitalize()} in {listing([c.label for c in group])}"
            yield sentence(f"{opening}: {reason}")
        if rest := [comparison for group in list(reasons.values())[MOST_NAMED:] for comparison in group]:
            yield f"Also {outcome}: {_cases(rest)}."

    def _doubt(self, doubtful: list[Comparison]) -> str:
        """Says what was seen in the case that looks worst, and claims no more."""
        c = min(doubtful, key=gain)
        seen = c.reason
        if c.change_pct is not None:
            sureness = "no interval" if c.low_pct is None else f"interval {words.span(c.low_pct, c.high_pct)}"
            if c.low_pct is not None and c.n < MIN_SAMPLES:
                sureness += f", from too few {words.sample_noun(self.study)}s"
            if c.verdict != c.outcome:
                sureness += f", which chance can give among {len(self.measured)} cases"
            seen = f"{in_words(c.metric)} changed by {words.change(c.change_pct)} ({c.reason or sureness})"
            if c.extra_capacity_pct and c.extra_capacity_pct > 0 and not self.by["worse"]:
                seen += f", which would take {amount(c.extra_capacity_pct)} more capacity"
        opening = f"Inconclusive, which does not mean free: {_cases(doubtful)}."
        return f"{opening} {f'In {c.label},' if len(doubtful) > 1 else 'So far,'} {seen}."

    def _hidden_cpu(self) -> Comparison | None:
        """When a device or the client sets the pace, only CPU for each operation shows the cost."""
        calm = {(c.workload, c.case) for c in self.measured if c.verdict != "worse"}
        dearer = [c for c in self.comparisons if c.metric == "cpu_per_op" and c.verdict == "worse"]
        # This verdict is not adjusted, so the whole interval must clear the margin.
        clear = [c for c in dearer if (c.low_pct or 0) > self.study.margin_pct]
        return min((c for c in clear if (c.workload, c.case) in calm), key=gain, default=None)

    def _advice(self) -> str:
        if self.outcome == "skipped":
            return ""
        if self.unchanged:
            return "Do not read this as free. Find out why the change did not take effect, and measure again."
        if self.study.smoke:
            mend = "Mend the cause, then run" if self.outcome == "failed" or self.broke else "Run"
            return f"{mend} the campaign without --smoke to measure it."
        if self.outcome == "failed":
            return "Do not roll it out on this evidence. Mend the cause and measure again."
        if self.control:
            differs = self.by["worse"] or self.by["better"]
            return "A control should not differ. Check the rig before using any figure." if differs else ""
        if self.analysis.emulated:
            return "Repeat the campaign on your own hardware before planning capacity."
        steps = ["First find out why runs were invalid."] if self.broke else []
        if self.by["worse"]:
            steps.append(self._provision())
        if self.by["inconclusive"]:
            steps.append(self._more_samples())
        if self.full_link:
            steps.append("Where the link was full, judge by CPU for each operation, or use a faster link.")
        if self.study.exposes.get(self.name):
            steps.append("Weigh any gain against what it exposes.")
        if not steps and self._hidden_cpu():
            steps.append("Check the CPU headroom of services like these before rolling it out.")
        margin = f"{self.study.margin_pct:g}%"
        return " ".join(steps) or f"For work like what was measured, allow for a cost of at most {margin}."

    def _provision(self) -> str:
        worst = next((c for c in self.by["worse"] if c.extra_capacity_pct), None)
        if worst is None:
            return "Check the worse figures against your service's limits before rolling it out."
        likely, safe = (amount(pct or 0) for pct in (worst.extra_capacity_pct, worst.extra_capacity_high_pct))
        return (
            f"Where a service works like {worst.label} and has no headroom, plan for {likely} more capacity, "
            f"or {safe} to cover the whole interval."
        )

    def _more_samples(self) -> str:
        doubtful = self.by["inconclusive"]
        if self.study.design == Design.ONE_WAY:
            return "Before changing the next hosts, measure them: more hosts and boots narrow the interval."
        unit = "samples a side" if self.study.design == Design.UNPAIRED else "blocks in all"
        if max(c.n for c in doubtful) < MIN_SAMPLES:
            return f"Measure at least {MIN_SAMPLES} {unit}: fewer can give no verdict."
        if all(c.estimate is None for c in doubtful):
            return "Judge the open cases by their absolute figures."
        needed = sorted(c.blocks_needed for c in doubtful if c.blocks_needed)
        if not needed:
            return f"Lessen the noise or widen the margin: {MAX_SAMPLES:,} {unit} would not settle this."
        enough = needed[(len(needed) - 1) // 2]
        settled = sum(n <= enough for n in needed)
        what = "what is open" if settled == len(doubtful) else f"{settled} of the {len(doubtful)} open cases"
        return f"About {enough:,} {unit} would probably settle {what}."


def _cases(comparisons: list[Comparison]) -> str:
    if len(comparisons) > MOST_NAMED:
        return count(len(comparisons), "case")
    return listing([comparison.label for comparison in comparisons])


def _movement(change_pct: float | None) -> str:
    return f"{'rises' if (change_pct or 0) > 0 else 'falls'} {amount(change_pct or 0)}"


def _bounds(low: float | None, high: float | None) -> str:
    """For an interval that excludes zero, after a verb that has given the sign."""
    near, far = sorted([abs(low or 0), abs(high or 0)])
    return f"{amount(near).removesuffix('%')} to {amount(far)}"


def _effect(c: Comparison) -> str:
    """For a comparison that came out worse or better."""
    interval = f"{words.level([c])} interval {_bounds(c.low_pct, c.high_pct)}"
    text = f"{in_words(c.metric)} {_movement(c.change_pct)} ({interval})"
    if extra := c.extra_capacity_pct:
        text += f", so the same work needs {amount(extra)} {'more' if extra > 0 else 'less'} capacity"
    return text
