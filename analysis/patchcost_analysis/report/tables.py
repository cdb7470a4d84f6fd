"""The tables and lists that the text, the Markdown and the page share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from patchcost_analysis.analysis import Analysis, LeftOut
from patchcost_analysis.comparisons import Comparison
from patchcost_analysis.metrics import CONTEXT
from patchcost_analysis.report import words
from patchcost_analysis.report.words import change, figure, span
from patchcost_analysis.series import case_label
from patchcost_analysis.study import Outcome


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align right


def with_unit(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return figure(value) + ("" if unit == "%" else " ") + unit if unit else figure(value)


def verdict(comparison: Comparison) -> str:
    """An asterisk marks a verdict that the adjustment took back."""
    return comparison.outcome + "*" * (comparison.verdict not in (None, comparison.outcome))


def key(analysis: Analysis) -> str:
    text = "Capacity is the extra capacity that the same work needs."
    if any(verdict(c).endswith("*") for c in analysis.primaries):
        text += " * The interval excludes zero, but not by enough once the number of cases is allowed for."
    return text


def name(workload: str, case: str, metric: str) -> str:
    return case_label(workload, case) + ("" if metric == "throughput" else f" ({metric})")


def summary(analysis: Analysis, host_class: str) -> Table:
    """The primary metrics. A variant with no figure at all takes one row."""
    own = [c for c in analysis.primaries if c.host_class == host_class]
    rows = []
    for _, variant in analysis.study.pairs:
        group = [c for c in own if c.variant == variant]
        if len(group) > 1 and {c.status for c in group} in ({"failed"}, {"skipped"}):
            rows.append([variant, "every case", "", "", "", "", "", group[0].status.value])
            continue
        rows.extend(
            [
                variant, name(c.workload, c.case, c.metric), with_unit(c.baseline_value, c.unit),
                change(c.change_pct), span(c.low_pct, c.high_pct), change(c.extra_capacity_pct),
                str(c.n or ""), verdict(c),
            ]
            for c in group
        )  # fmt: skip
    interval = f"{words.level(own)} interval"
    return Table(
        ["variant", "case", "baseline", "change", interval, "capacity", "n", "verdict"], rows, range(2, 7)
    )


def metrics(comparisons: Sequence[Comparison], first: str) -> Table:
    """Every figure of these comparisons. `first` is the attribute that, with the metric, tells them apart."""
    headers = [first.replace("label", "case"), "metric", "baseline", "measured", "change"]
    rows = [
        [
            getattr(c, first), c.metric, with_unit(c.baseline_value, c.unit), with_unit(c.variant_value, c.unit),
            change(c.change_pct), span(c.low_pct, c.high_pct), change(c.extra_capacity_pct), str(c.n or ""), verdict(c),
        ]
        for c in comparisons
    ]  # fmt: skip
    return Table(
        [*headers, f"{words.level(comparisons)} interval", "capacity", "n", "verdict"], rows, range(2, 8)
    )


def absolute(analysis: Analysis, host_class: str) -> Table:
    shown = ("cpu_per_op", "latency_p50", "latency_p99")
    rows = [
        [
            v.variant, case_label(v.workload, v.case), v.metric, with_unit(v.value, v.unit),
            f"{figure(v.lowest)} to {figure(v.highest)}", str(v.n),
        ]
        for v in analysis.levels
        if v.host_class == host_class and (v.primary or (v.metric in shown and v.metric not in CONTEXT))
    ]  # fmt: skip
    return Table(["variant", "case", "metric", "measured", "range", "n"], rows, range(3, 6))


def ranking(analysis: Analysis, host_class: str) -> Table:
    rows = [
        [
            str(cost.rank or ""), cost.variant,
            "" if cost.change_pct is None else name(cost.workload, cost.case, cost.metric),
            change(cost.change_pct), span(cost.low_pct, cost.high_pct), change(cost.extra_capacity_pct), cost.outcome,
        ]
        for cost in analysis.ranking
        if cost.host_class == host_class
    ]  # fmt: skip
    interval = f"{words.level(analysis.primaries)} interval"
    headers = ["rank", "switched off by", "dearest case", "with it on", interval, "capacity", "verdict"]
    return Table(headers, rows, (0, 3, 4, 5))


def headline_tables(analysis: Analysis) -> Iterator[tuple[str, Table]]:
    """The tables of a short report, with their titles."""
    for host_class in analysis.host_classes:
        where = f" on {host_class}" if host_class else ""
        if analysis.ranking:
            yield f"Mitigations by cost{where}", ranking(analysis, host_class)
        if analysis.comparisons:
            yield f"Changes{where}", summary(analysis, host_class)
        if not analysis.comparisons or analysis.study.design == "as-it-stood":
            yield f"Figures{where}", absolute(analysis, host_class)


def left_out(item: LeftOut) -> str:
    if item.outcome == Outcome.SKIPPED:
        return words.sentence(f"{item.variant}, skipped on {words.listing(item.places)}: {item.reason}")
    where = f"{words.listing(item.cases, 2)}; {words.listing(item.places, 2)}"
    return words.sentence(f"{item.variant}, {words.count(item.runs, 'run')} ({where}): {item.reason}")


def cautions(analysis: Analysis) -> list[str]:
    """Every flag on a primary metric, with what it is about."""
    several = len(analysis.host_classes) > 1
    about = [(c.host_class, f"{c.variant}, {c.label}", c.flags) for c in analysis.primaries]
    about += [(n.host_class, case_label(n.workload, n.case), n.flags) for n in analysis.noise]
    subjects: dict[tuple[str, str], list[str]] = {}
    for host_class, subject, flags in about:
        for flag in flags:
            subjects.setdefault((f" on {host_class}" if several else "", flag), []).append(subject)
    return [
        words.sentence(f"{names[0]}{f' and {len(names) - 1} more' * (len(names) > 1)}{where}: {flag}")
        for (where, flag), names in subjects.items()
    ]
