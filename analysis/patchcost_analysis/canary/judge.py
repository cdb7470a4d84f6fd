"""From panels to comparisons: first the load, then every metric, then the verdicts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patchcost_analysis.canary.contrast import Contrast, Group, Quantity, between_windows, contrast
from patchcost_analysis.canary.panel import Panel
from patchcost_analysis.comparisons import Comparison
from patchcost_analysis.monitoring import model
from patchcost_analysis.stats.intervals import Estimate, percent, quantile
from patchcost_analysis.stats.verdicts import Verdict, holm, verdict
from patchcost_analysis.status import Status
from patchcost_analysis.study import DEFAULT_CONFIDENCE as CONFIDENCE

CPU_PER_REQUEST = "cpu_per_request"
MEAN_CPU = "mean_cpu"
PEAK_CPU = "peak_cpu"
# An older window with traffic further off than this, such as a Sunday's, is no guide to an ordinary day.
ORDINARY_LOAD = math.log(1.2)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    unit: str
    better: str  # empty where neither way is: the metric describes the load, and gets no verdict
    quantity: Quantity
    scale: float = 1


def _plain(name: str, title: str, unit: str, better: str = "lower") -> Metric:
    return Metric(name, title, unit, better, {name: 1})


LOAD = _plain(model.REQUESTS, "requests", "/s", "")
HOST_METRICS = (
    Metric(MEAN_CPU, "mean CPU", "%", "lower", {model.CPU: 1}),
    Metric(PEAK_CPU, "peak CPU", "%", "lower", {model.CPU: 1}),
    _plain(model.KERNEL_CPU, "CPU in the kernel", "%"),
    _plain(model.BUSIEST_CORE, "busiest core", "%"),
    _plain(model.STOLEN_CPU, "stolen CPU", "%", ""),
    _plain(model.CONTEXT_SWITCHES, "context switches", "/s"),
    _plain(model.SYSTEM_CALLS, "system calls", "/s", ""),
    _plain(model.RUN_QUEUE, "run queue", ""),
    _plain(model.MEMORY, "memory in use", "%"),
    _plain(model.MEMORY_AVAILABLE, "memory available", "MiB", "higher"),
    _plain(model.NETWORK, "network", "MiB/s", ""),
    _plain(model.DISK_IOPS, "disk operations", "/s", ""),
    _plain(model.DISK_BUSY, "busiest disk", "%"),
)


@dataclass(frozen=True)
class Judgement:
    comparisons: list[Comparison]  # `case` is the metric's title; `flags` the errors judged, widest first
    load_matched: bool | None
    basis: str  # the metric that gives the factor
    older_windows: int  # how many showed the ordinary difference between windows

    def find(self, metric: str) -> Comparison | None:
        return next((c for c in self.comparisons if c.metric == metric and c.status == Status.MEASURED), None)


def judge(
    groups: Sequence[Group],
    older: Sequence[Panel] = (),
    *,
    service: str = "",
    margin_pct: float = 2,
    tolerance_pct: float = 5,
) -> Judgement:
    """`older` are the hosts of the first group's earlier window, in windows before that one."""
    load = contrast(groups, LOAD.quantity, errors=False)
    load_change = _log_ratio(load)
    matched = None
    if load is not None and (load.patched or load.expected):
        matched = load_change is not None and abs(percent(load_change)) <= tolerance_pct + 1e-6
    pairs = [[Group([panel, groups[0].panels[-1]])] for panel in older]
    pairs = [pair for pair in pairs if _is_ordinary(pair)]
    baseline = "control" if len(groups) == 2 else "earlier"
    comparisons = []
    for metric in _metrics(groups):
        blank = Comparison(
            "", service, metric.title, metric.name, baseline, "patched",
            primary=metric.name.startswith(model.LATENCY), status=Status.FAILED, unit=metric.unit,
            better=metric.better, hosts=len(groups[0].panels[0].hosts),
        )  # fmt: skip
        found = contrast(groups, metric.quantity, peak=metric.name == PEAK_CPU)
        if found is None:
            comparisons.append(
                replace(blank, reason="less than half of the window has figures on every side")
            )
        elif found.patched or found.expected or metric.name != model.STOLEN_CPU:
            offsets = [_log_ratio(contrast(pair, metric.quantity, errors=False)) for pair in pairs]
            slack = (load_change or 0) if metric.name == CPU_PER_REQUEST else 0
            measured = _measure(blank, metric, found, [x for x in offsets if x is not None], slack)
            comparisons.append(_with_verdict(measured, margin_pct, matched))
    per_request = any(c.metric == CPU_PER_REQUEST and c.change_pct is not None for c in comparisons)
    basis = CPU_PER_REQUEST if per_request else MEAN_CPU
    comparisons = [_as_cost(c) if c.metric == basis else c for c in comparisons]
    return Judgement(_adjusted(comparisons), matched, basis, len(pairs))


def _metrics(groups: Sequence[Group]) -> Iterator[Metric]:
    panels = [panel for group in groups for panel in group.panels]
    known = dict.fromkeys(metric for panel in panels for metric in panel.cells)
    if model.REQUESTS in known:
        yield LOAD
        # The ratio is of the share of a host, which is what runs out. Where all hosts have as many CPUs,
        # that is CPU time too.
        counts = cpu_counts(panels)
        alike = len(counts) == 1 and all(model.CPU_COUNT in panel.cells for panel in panels)
        unit, scale = ("us", 1e4 * counts[0]) if alike else ("% per 1000/s", 1000)
        quantity = {model.CPU: 1, model.REQUESTS: -1}
        yield Metric(CPU_PER_REQUEST, "CPU for each request", unit, "lower", quantity, scale)
    yield from (metric for metric in HOST_METRICS if metric.quantity.keys() <= known.keys())
    for prefix, title in ((model.LATENCY, "latency {}"), (model.BACKEND, "time in {}")):
        names = (name for name in known if name.startswith(prefix))
        yield from (_plain(name, title.format(name.removeprefix(prefix)), "ms") for name in names)


def cpu_counts(panels: Sequence[Panel]) -> list[int]:
    """The different numbers of CPUs that the hosts have."""
    rows = (row for panel in panels for row in panel.cells.get(model.CPU_COUNT, ()))
    return sorted({round(float(np.nanmedian(row))) for row in rows if np.isfinite(row).any()})


def _log_ratio(found: Contrast | None) -> float | None:
    return found.estimates["steps"].mean if found and found.estimates else None


def _is_ordinary(pair: Sequence[Group]) -> bool:
    if contrast(pair, {model.CPU: 1}, errors=False) is None:
        return False
    if model.REQUESTS not in pair[0].panels[1].cells:
        return True
    change = _log_ratio(contrast(pair, LOAD.quantity, errors=False))
    return change is not None and abs(change) <= ORDINARY_LOAD


def _measure(
    blank: Comparison, metric: Metric, found: Contrast, offsets: Sequence[float], slack: float
) -> Comparison:
    """`slack` stretches the interval by a change in load. CPU that does not grow with load is spread over
    more requests when there are more, so at equal load the ratio lies between this one and mean CPU's."""
    measured = replace(
        blank,
        status=Status.MEASURED,
        n=found.steps,
        variant_value=found.patched * metric.scale,
        baseline_value=None if math.isnan(found.expected) else found.expected * metric.scale,
    )
    if not found.estimates:
        return replace(measured, reason="one side is zero, so there is no ratio")
    steps = found.estimates["steps"]
    measured = replace(measured, change_pct=percent(steps.mean), estimate=steps)
    if steps.error is None:
        return measured
    estimates = dict(found.estimates)
    if windows := between_windows(steps, offsets):
        estimates["windows"] = windows
    halves = {name: quantile(e.freedom, CONFIDENCE) * (e.error or 0) for name, e in estimates.items()}
    flags = tuple(sorted(halves, key=lambda name: -halves[name]))
    middle, half, freedom = (
        steps.mean + slack / 2,
        halves[flags[0]] + abs(slack) / 2,
        estimates[flags[0]].freedom,
    )
    estimate = Estimate(middle, steps.n, half / quantile(freedom, CONFIDENCE), freedom)
    low, high = percent(middle - half), percent(middle + half)
    return replace(
        measured, low_pct=low, high_pct=high, p_value=estimate.p_value, estimate=estimate, flags=flags
    )


def _with_verdict(comparison: Comparison, margin_pct: float, load_matched: bool | None) -> Comparison:
    if not comparison.better or comparison.metric == PEAK_CPU:
        return comparison
    if comparison.estimate is None:
        unchanged = comparison.variant_value == comparison.baseline_value
        return replace(comparison, verdict=Verdict.WITHIN_MARGIN if unchanged else Verdict.INCONCLUSIVE)
    if load_matched is False and comparison.metric != CPU_PER_REQUEST:
        return replace(comparison, verdict=Verdict.INCONCLUSIVE, reason="the load did not match")
    return replace(
        comparison, verdict=verdict(comparison.estimate, comparison.better, margin_pct, CONFIDENCE)
    )


def _as_cost(c: Comparison) -> Comparison:
    return replace(
        c,
        primary=True,
        extra_capacity_pct=c.change_pct,
        extra_capacity_low_pct=c.low_pct,
        extra_capacity_high_pct=c.high_pct,
    )


def _adjusted(comparisons: list[Comparison]) -> list[Comparison]:
    family = [c for c in comparisons if c.primary and c.verdict]
    p_values = holm([1 if c.p_value is None else c.p_value for c in family])
    adjusted = {}
    for comparison, p_value in zip(family, p_values, strict=True):
        taken_back = comparison.verdict in (Verdict.WORSE, Verdict.BETTER) and p_value >= 1 - CONFIDENCE
        adjusted[comparison.metric] = Verdict.INCONCLUSIVE if taken_back else comparison.verdict
    return [replace(c, adjusted_verdict=adjusted.get(c.metric)) for c in comparisons]
