"""Everything that a report says, in no format yet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patchcost_analysis.causes.explanation import Explanation, explain
from patchcost_analysis.comparison import attribution, checks
from patchcost_analysis.comparison.bisection import Bisection, bisection_of
from patchcost_analysis.comparison.comparisons import compare_all
from patchcost_analysis.comparison.gate import summary_rows
from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.comparison.remedies import Remedy, judge
from patchcost_analysis.comparison.screening import Screening, screening_of
from patchcost_analysis.profiles.summary import CaseProfile, summarise
from patchcost_analysis.stats import allowances
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.metrics import CONTEXT
from patchcost_analysis.stats.verdicts import Verdict
from patchcost_analysis.study import model
from patchcost_analysis.study.model import Design, OfCase, RunOutcome, Study, case_label
from patchcost_analysis.study.series import Dataset, gather

EMULATED = (
    "Emulated: these figures come from an emulated CPU. They show the method, not the cost on hardware."
)
SMOKE = "Smoke run: it proves the set-up, and its figures mean nothing."
DESIGN_WARNINGS = {
    Design.AS_IT_STOOD: "Each host was measured as it stood, without a reboot.",
    Design.UNPAIRED: (
        "Weaker evidence: these samples are unpaired, so anything else that changed between them is part of "
        "the result."
    ),
}
ONE_BOOT = (
    "A host's samples on each side are taken to be from one boot, so the intervals allow for boots that "
    f"differ by {100 * allowances.BOOT:g}%."
)


@dataclass(frozen=True)
class MetricLevel(OfCase):
    """One variant's absolute figure for one metric, over all its valid boots."""

    metric: str
    variant: str
    primary: bool
    unit: str
    n: int
    value: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class LeftOut:
    host_class: str
    variant: str
    outcome: str
    reason: str
    runs: int
    cases: tuple[str, ...]
    places: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Analysis:
    study: Study
    dataset: Dataset
    emulated: bool
    warnings: tuple[str, ...]  # for the top of a report
    comparisons: tuple[Comparison, ...]
    levels: tuple[MetricLevel, ...]
    noise: tuple[checks.Noise, ...]
    left_out: tuple[LeftOut, ...]
    ranking: tuple[attribution.Cost, ...]
    unchanged: frozenset[tuple[str, str]]  # the host classes and variants that ran in their baseline's state
    bisection: Bisection | None = None
    screening: Screening | None = None

    @cached_property
    def profiles(self) -> tuple[CaseProfile, ...]:
        """Read from the results folder when first asked for, since a gate or a plan has no use for them."""
        return summarise(self.study)

    @cached_property
    def differences(self) -> tuple[Explanation, ...]:
        """Read when first asked for, too."""
        failed: set[tuple[object, str]] = {
            (c.key, c.variant) for c in self.primaries if c.status != "measured"
        }
        return tuple(explain(self.study, self.dataset, self.profiles, failed))

    @cached_property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(judge(self.study, self.dataset, self.comparisons)) if self.study.remedies_for else ()

    @property
    def primaries(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.primary]

    @property
    def by_variant(self) -> list[list[Comparison]]:
        """The comparisons of each host class and variant."""
        return list(grouped(((c.host_class, c.variant), c) for c in self.comparisons).values())

    @cached_property
    def shown(self) -> list[Comparison]:
        return summary_rows(self.comparisons)

    @cached_property
    def host_classes(self) -> list[str]:
        return list(dict.fromkeys(case.host_class for case in self.dataset.cases))

    def on_class(self, host_class: str) -> str:
        """` on CLASS` for a sentence, or nothing where there is only one class."""
        return f" on {host_class}" if len(self.host_classes) > 1 else ""


def analyse_study(
    study: Study,
    margin_pct: float | None = None,
    tail_margin_pct: float | None = None,
    precision_pct: float | None = None,
) -> Analysis:
    margin_pct = study.margin_pct if margin_pct is None else margin_pct
    precision_pct = precision_pct or margin_pct or model.DEFAULT_MARGIN_PCT
    study = replace(
        study, margin_pct=margin_pct, tail_margin_pct=tail_margin_pct, precision_pct=precision_pct
    )
    dataset = gather(study.samples)
    bisection = bisection_of(study, dataset) if study.bisect else None
    if bisection:
        # Its boots are not in blocks of all variants. What sets its last two apart is still of interest.
        last = bisection.step or bisection.ends
        baselines = {
            name: name for name in study.baselines if name in study.samples["variant"].cat.categories
        }
        study = replace(study, baselines=baselines | ({last.end: last.start} if last else {}))
    comparisons = [] if bisection else compare_all(study, dataset)
    emulated = bool(study.samples["emulated"].any())
    state_warnings, unchanged = checks.check_states(study)
    screening = screening_of(study, dataset, comparisons)
    ranked = screening.comparisons if screening else comparisons
    return Analysis(
        study=study,
        dataset=dataset,
        emulated=emulated,
        warnings=tuple(dict.fromkeys([*_warnings(study, comparisons, emulated), *state_warnings])),
        comparisons=tuple(comparisons),
        levels=tuple(_levels(study, dataset, comparisons)),
        noise=tuple(noise for case in dataset.cases if (noise := checks.noise(study, dataset, case))),
        left_out=tuple(_left_out(study)),
        ranking=tuple(attribution.rank(study, ranked)) if study.design == Design.ATTRIBUTION else (),
        unchanged=unchanged,
        bisection=bisection,
        screening=screening,
    )


def _warnings(study: Study, comparisons: list[Comparison], emulated: bool) -> Iterator[str]:
    if study.smoke:
        yield SMOKE
    if emulated:
        yield EMULATED
    if study.design in DESIGN_WARNINGS:
        yield DESIGN_WARNINGS[study.design]
    if study.design == Design.ONE_WAY:
        yield from _one_way_warnings(comparisons)
    if study.design.before_and_after and not study.rebooted:
        yield ONE_BOOT
    yield from study.warnings
    runs = study.samples.loc[study.samples["primary"], "outcome"]
    if missing := int((runs == RunOutcome.NOT_RUN).sum()):
        planned = len(runs) - int(runs.isin([RunOutcome.SKIPPED, *model.SUPERSEDED]).sum())
        yield f"{missing:,} of {planned:,} planned runs were not made."
    for c in comparisons:
        if c.variant in study.controls and c.adjusted_verdict in (Verdict.WORSE, Verdict.BETTER):
            yield (
                f"The control {c.variant} differs from {c.baseline}, though it should not. "
                "Find the cause before trusting any other figure here."
            )


def _one_way_warnings(comparisons: list[Comparison]) -> Iterator[str]:
    controlled = {c.host_class for c in comparisons if c.control_hosts}
    opening = "Weaker evidence: this change was measured before and after, not alternated."
    if not controlled:
        yield f"{opening} With no control host, anything else that changed meanwhile is part of the result."
        return
    yield f"{opening} Control hosts cancel the drift that all hosts share."
    measured = dict.fromkeys(c.host_class for c in comparisons if c.estimate)
    if bare := [host_class for host_class in measured if host_class not in controlled]:
        yield f"With no control host, drift is part of the result on: {'; '.join(bare)}."


def _levels(study: Study, dataset: Dataset, comparisons: list[Comparison]) -> Iterator[MetricLevel]:
    # What is left of a failed variant's runs is a biased sample, so it gives no figure here either.
    failed = {(c.key, c.variant) for c in comparisons if c.primary and c.status == "failed"}
    for case in dataset.cases:
        variants = [v for v in study.baselines if (case.key, v) not in failed]
        for series in case.metrics.values():
            for variant in variants:
                if boots := series.boots.get(variant):
                    # Shares and parts must add up, which only arithmetic means do.
                    value = float(np.mean(boots.mean)) if series.metric in CONTEXT else boots.typical
                    yield MetricLevel(
                        *case.key, series.metric, variant, series is case.primary, series.unit,
                        len(boots.mean), value, boots.lowest, boots.highest,
                    )  # fmt: skip


def _left_out(study: Study) -> Iterator[LeftOut]:
    lost = study.samples[~study.samples["valid"]]
    runs = lost[["host_class", "variant", "outcome", "reason", "workload", "case", "host", "block", "run"]]
    groups = defaultdict(list)
    for host_class, variant, outcome, reason, *case, host, block, _ in runs.drop_duplicates().to_numpy():
        place = host if outcome == RunOutcome.SKIPPED else f"{host} block {block}"
        place = block if host in model.UNNAMED_HOSTS else place
        # Reasons that differ only in their figures are one reason.
        kind = re.sub(r"\d[\d.,]*", "#", reason)
        groups[host_class, variant, outcome, kind].append((reason, case_label(*case), place))
    for (host_class, variant, outcome, _), group in groups.items():
        reasons, cases, places = (tuple(dict.fromkeys(column)) for column in zip(*group, strict=True))
        reason = (reasons[0] or "no reason given") + (", and the like" if len(reasons) > 1 else "")
        lost_runs = 0 if outcome == RunOutcome.SKIPPED else len(group)
        yield LeftOut(host_class, variant, outcome, reason, lost_runs, cases, places)
