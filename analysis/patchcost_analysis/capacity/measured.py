"""What one campaign says of each case's cost in CPU."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from patchcost_analysis.analysis import Analysis
from patchcost_analysis.capacity.evidence import Evidence, Factor, Kind, absent
from patchcost_analysis.capacity.sizing import exact
from patchcost_analysis.comparisons import Comparison
from patchcost_analysis.metrics import capacity_factor
from patchcost_analysis.report.words import count, figure, sentence
from patchcost_analysis.stats.verdicts import MIN_SAMPLES
from patchcost_analysis.status import Status
from patchcost_analysis.study import Study

EMULATED = "The evidence is from an emulated CPU, which says nothing of the cost on hardware."
BUSY = ("target_user", "target_kernel", "target_interrupt")
# Two wild samples can give a bound that no count of hosts should be worked out from.
WILDEST = 1e6


@dataclass(frozen=True, eq=False)
class CaseCost:
    host_class: str
    workload: str
    case: str
    rate: float | None  # offered, in a fixed-rate case
    load_pct: float | None  # the target's CPU use under the baseline
    emulated: bool
    failed: bool
    evidence: Evidence


def case_name(workload: str, case: str) -> str:
    """As a fleet file names it."""
    return workload if case in ("", workload) else f"{workload}/{case.removeprefix('/')}"


def case_costs(analysis: Analysis, variant: str) -> Iterator[CaseCost]:
    study = analysis.study
    metrics: dict[tuple[str, str, str], dict[str, Comparison]] = defaultdict(dict)
    for c in analysis.comparisons:
        if c.variant == variant:
            metrics[c.host_class, c.workload, c.case][c.metric] = c
    loads: dict[tuple[str, str, str], float] = {}
    for level in analysis.levels:
        if level.metric in BUSY and level.variant == study.baselines[variant]:
            key = level.host_class, level.workload, level.case
            loads[key] = loads.get(key, 0) + level.value
    emulated = set(study.samples.loc[study.samples["emulated"], "host_class"].unique())
    for key, own in metrics.items():
        host_class, workload, case = key
        primary = next(c for c in own.values() if c.primary)
        rate = study.rates.get((workload, case))
        unchanged = (host_class, variant) in analysis.unchanged
        if unchanged:
            why = f"{variant} ran in the same state as {primary.baseline}, so no cost was measured."
            evidence = absent(case_name(workload, case), why)
        else:
            evidence = _evidence(study, primary, own, rate)
        if host_class in emulated and evidence.cpu:
            evidence = replace(evidence, emulated=True, doubts=(EMULATED, *evidence.doubts))
        failed = unchanged or primary.status == Status.FAILED
        yield CaseCost(
            host_class, workload, case, rate, loads.get(key), host_class in emulated, failed, evidence
        )


def _evidence(
    study: Study, primary: Comparison, metrics: Mapping[str, Comparison], rate: float | None
) -> Evidence:
    name = case_name(primary.workload, primary.case)
    if primary.status != Status.MEASURED:
        verb = "failed" if primary.status == Status.FAILED else "was skipped"
        return absent(name, sentence(f"{primary.variant} {verb} in {name}: {primary.reason}"))
    # At a fixed rate, throughput is whatever was asked for, and would make any patch look free.
    paced = rate is not None or capacity_factor(primary.metric, primary.unit, primary.better, 1) is None
    slowness = None if paced or primary.better == "lower" else _factor(primary)
    per_op = _factor(metrics.get("cpu_per_op"))
    if not (core := per_op or slowness):
        return absent(name, f"{name} gave neither CPU for each operation nor a top throughput.")
    used = metrics["cpu_per_op"] if per_op else primary
    basis = "CPU for each operation" if per_op else primary.metric
    cpu, notes = _allowing_for_cpu_count(study, used, core)
    latencies = {
        metric.removeprefix("latency_"): (c, factor)
        for metric, c in metrics.items()
        if metric.startswith("latency_") and (factor := _factor(c))
    }
    return Evidence(
        Kind.MEASURED,
        name,
        basis + (f" at {figure(rate)}/s" if rate else ""),
        primary.host_class,
        cpu=cpu,
        core=core,
        slowness=slowness,
        latency={key: factor for key, (_, factor) in latencies.items()},
        latency_ms={
            key: exact(c.baseline_value) * factor.worst
            for key, (c, factor) in latencies.items()
            if c.unit == "ms" and c.baseline_value
        },
        doubts=tuple(_doubts(used)),
        notes=(*notes, *_limits(used), *(sentence(f"{name}: {flag}") for flag in primary.flags)),
    )


def _factor(c: Comparison | None) -> Factor | None:
    if c is None or c.estimate is None or c.change_pct is None:
        return None

    def of(change_pct: float) -> Fraction:
        ratio = min(max(1 + change_pct / 100, 1 / WILDEST), WILDEST)
        return exact(ratio if c.better == "lower" else 1 / ratio)

    ends = (c.low_pct, c.high_pct) if c.host_low_pct is None else (c.host_low_pct, c.host_high_pct)
    return Factor.within(of(c.change_pct), [of(end) for end in ends if end is not None])


def _doubts(c: Comparison) -> Iterator[str]:
    if c.n < MIN_SAMPLES:
        yield f"The cost rests on {count(c.n, 'sample')} a side; measure at least {MIN_SAMPLES}."


def _limits(c: Comparison) -> Iterator[str]:
    if c.low_pct is not None and c.host_low_pct is None:
        yield (
            f"The interval holds for the hosts measured, and may be too narrow for a fleet. "
            f"One over host means takes blocks on {MIN_SAMPLES} hosts or more."
        )


def _allowing_for_cpu_count(study: Study, c: Comparison, factor: Factor) -> tuple[Factor, list[str]]:
    before, after = (_cpu_counts(study, c.host_class, variant) for variant in (c.baseline, c.variant))
    if not before or not after or before == after:
        return factor, []
    ratio = Fraction(max(before), min(after))
    change = f"{c.variant} runs on {count(min(after), 'CPU')} instead of {max(before)}"
    if c.metric == "cpu_per_op":
        return factor.times(ratio), [f"{change}, which the CPU cost includes."]
    # A load that filled every CPU has shown the loss already, and one that filled a single core has not.
    ends = [end * scale for end in (factor.low, factor.high) if end for scale in (1, ratio)]
    note = (
        f"{change}. Throughput shows that only if the load filled every CPU, so the interval allows for both."
    )
    return Factor.within(factor.expected, ends), [note]


def loses_cpus(study: Study, variant: str) -> bool:
    sides = (study.baselines[variant], variant)
    counts = ([_cpu_counts(study, table.host_class, side) for side in sides] for table in study.states)
    return any(min(after) < max(before) for before, after in counts if before and after)


def _cpu_counts(study: Study, host_class: str, variant: str) -> set[int]:
    return {
        int(word)
        for table in study.states
        if table.host_class == host_class and variant in table.variants
        for row in table.rows
        if row.name == "CPU count"
        for word in row.values[table.variants.index(variant)].split()
        if word.isdecimal()
    }
