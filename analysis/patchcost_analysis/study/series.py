"""Samples gathered into boots. The boot is the sample, so its runs are averaged before anything else."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from patchcost_analysis.results.rig import FULL_LINK_PCT, SATURATED, TARGET_LIMIT_PCT, is_rig_fault
from patchcost_analysis.stats.intervals import Floats, Ints
from patchcost_analysis.stats.metrics import CPU_PER_OP, HOST_TIME_PER_OP, SET_BY_RATE
from patchcost_analysis.study.model import UNNAMED_HOSTS, OfCase, RunOutcome
from patchcost_analysis.study.samples.table import CASE


@dataclass(eq=False, slots=True)
class Boots:
    """One variant's valid boots for one metric, in order of host and block. Each array has an item a boot."""

    slot: Ints  # equal for the same host and block
    host: Ints  # into Dataset.hosts
    block: Ints  # into Dataset.blocks
    state: Ints  # equal for the same proof of state; -1 without one
    cpus: Ints  # 0 where it is not known
    mean: Floats
    logs: Floats  # of the means; 0 where there is none
    runs: Ints
    scatter: Floats  # the runs' sum of squared deviations, as shares of their mean
    typical: float  # the geometric mean, where there is one
    lowest: float
    highest: float
    confidence: float


@dataclass
class Losses:
    """One variant's runs that gave no figure for one metric."""

    reasons: dict[RunOutcome, Counter[str]] = field(default_factory=dict)
    bad_boots: set[tuple[str, str]] = field(default_factory=set)
    rig: Counter[str] = field(default_factory=Counter)  # kept apart: these say nothing of the variant

    def count(self, *outcomes: RunOutcome) -> int:
        return sum(self.reasons[outcome].total() for outcome in outcomes if outcome in self.reasons)

    def commonest(self, *outcomes: RunOutcome, unstated: str = "no reason given") -> str:
        reasons = sum((self.reasons.get(outcome, Counter()) for outcome in outcomes), Counter[str]())
        return reasons.most_common(1)[0][0] or unstated if reasons else ""


@dataclass(eq=False)
class Series:
    metric: str
    unit: str
    better: str
    boots: dict[str, Boots] = field(default_factory=dict)
    losses: dict[str, Losses] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class MeasuredCase(OfCase):
    primary: Series
    metrics: dict[str, Series]  # the primary first
    paced_by: str = ""  # what set the pace instead of the target, if anything did

    def highest_mean(self, metric: str, *variants: str) -> float:
        """Of these variants, or of all; 0 where there is no figure."""
        boots = self.metrics[metric].boots if metric in self.metrics else {}
        return max((float(boots[v].mean.mean()) for v in variants or boots if v in boots), default=0)


@dataclass(frozen=True, eq=False)
class Dataset:
    cases: list[MeasuredCase]
    hosts: list[str]
    blocks: list[str]

    @cached_property
    def by_key(self) -> dict[tuple[str, str, str], MeasuredCase]:
        return {case.key: case for case in self.cases}

    def place(self, boots: Boots, position: int) -> str:
        host, block = self.hosts[boots.host[position]], self.blocks[boots.block[position]]
        return block if host in UNNAMED_HOSTS else f"block {block} on {host}"


def per_host(cpu_per_op: Series) -> Series:
    """The time for which an operation takes up a whole host, in the variants whose CPUs were counted."""
    boots = {}
    for variant, own in cpu_per_op.boots.items():
        if own.cpus.all() and own.lowest > 0:
            mean = own.mean / own.cpus
            logs = np.log(mean)
            boots[variant] = replace(
                own, mean=mean, logs=logs, typical=float(np.exp(logs.mean())),
                lowest=float(mean.min()), highest=float(mean.max()),
            )  # fmt: skip
    return replace(cpu_per_op, metric=HOST_TIME_PER_OP, boots=boots)


def gather(samples: pd.DataFrame) -> Dataset:
    hosts = sorted(samples["host"].cat.categories, key=_natural)
    blocks = sorted(samples["block"].cat.categories, key=_natural)
    frame = samples.assign(series=samples.groupby([*CASE, "metric"], observed=True, sort=False).ngroup())
    cases, series = _cases_and_series(frame)
    _add_boots(series, frame[frame["valid"]], hosts, blocks)
    _add_losses(series, frame[~frame["valid"]])
    return Dataset([_with_usable_primary(_with_like_cpu_times(case)) for case in cases], hosts, blocks)


def _with_like_cpu_times(case: MeasuredCase) -> MeasuredCase:
    """A whole host's time on one side and the workload's own on the other would differ by the background."""
    net, cpu = case.metrics.get("target_background"), case.metrics.get(CPU_PER_OP)
    if not net or not net.boots or not cpu or cpu is case.primary or cpu.boots.keys() <= net.boots.keys():
        return case
    return replace(case, metrics={n: s for n, s in case.metrics.items() if not n.startswith(CPU_PER_OP)})


def _paced_by(case: MeasuredCase) -> str:
    for variant, losses in case.primary.losses.items():
        saturated = sum(count for reason, count in losses.rig.items() if SATURATED in reason)
        kept = case.primary.boots.get(variant)
        if saturated and 2 * saturated >= (kept.runs.sum() if kept else 0):
            return "the load host was saturated"
    if any(case.highest_mean(f"{host}_link") >= FULL_LINK_PCT for host in ("target", "load_host")):
        return "a network link was full"
    busiest = case.metrics.get("target_busiest")
    least = min((b.mean.mean() for b in busiest.boots.values()), default=100) if busiest else 100
    if least < TARGET_LIMIT_PCT:
        return f"the load took the target to only {least:.0f}% of its limit"
    return ""


def _with_usable_primary(case: MeasuredCase) -> MeasuredCase:
    """Throughput shows a cost only where the target is the bottleneck. Elsewhere CPU time does."""
    if case.primary.metric not in SET_BY_RATE or not (paced_by := _paced_by(case)):
        return case
    cpu = case.metrics.get(CPU_PER_OP)
    ran = {*case.primary.boots, *(variant for variant, own in case.primary.losses.items() if own.rig)}
    if not cpu or not ran <= cpu.boots.keys():
        return replace(case, paced_by=paced_by)
    # A run that gave no figure at all is on record under the planned primary metric alone.
    losses = {
        variant: replace(own, rig=cpu.losses.get(variant, Losses()).rig)
        for variant, own in case.primary.losses.items()
    }
    cpu = replace(cpu, losses=losses)
    others = {name: series for name, series in case.metrics.items() if name != CPU_PER_OP}
    return replace(case, primary=cpu, metrics={CPU_PER_OP: cpu, **others}, paced_by=paced_by)


def _natural(label: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", label)]


def _cases_and_series(frame: pd.DataFrame) -> tuple[list[MeasuredCase], dict[int, Series]]:
    # A row without a figure only guesses at the unit, so the series takes it from a row that has one.
    first_with_value = frame["value"].notna().groupby(frame["series"]).idxmax()
    columns = [*CASE, "series", "metric", "unit", "better", "primary"]
    series: dict[int, Series] = {}
    members: dict[tuple[str, str, str], list[Series]] = {}
    rows = frame.loc[first_with_value, columns].itertuples(index=False)
    for host_class, workload, case, number, metric, unit, better, primary in rows:
        series[number] = Series(metric, unit, better)
        group = members.setdefault((host_class, workload, case), [])
        group.insert(0 if primary else len(group), series[number])
    cases = [MeasuredCase(*key, group[0], {s.metric: s for s in group}) for key, group in members.items()]
    return cases, series


def _add_boots(series: dict[int, Series], valid: pd.DataFrame, hosts: list[str], blocks: list[str]) -> None:
    if valid.empty:
        return

    def codes(column: "pd.Series[Any]") -> Ints:
        return column.cat.codes.to_numpy().astype(np.int64)

    host = codes(valid["host"].cat.set_categories(hosts))
    block = codes(valid["block"].cat.set_categories(blocks))
    variants = valid["variant"].cat.categories.tolist()
    side = valid["series"].to_numpy() * len(variants) + codes(valid["variant"])
    slot = host * len(blocks) + block
    order = np.lexsort((slot, side))
    starts = np.flatnonzero(np.diff(side[order], prepend=-1) | np.diff(slot[order], prepend=-1))
    values = valid["value"].to_numpy()[order]
    runs = np.diff(starts, append=len(values))
    mean = np.add.reduceat(values, starts) / runs
    shares = (values - np.repeat(mean, runs)) / np.repeat(np.where(mean == 0, 1, mean), runs)
    scatter = np.add.reduceat(shares**2, starts)
    first = order[starts]
    state = np.where(valid["state"] == "", -1, codes(valid["state"]))
    columns = (slot[first], host[first], block[first], state[first], valid["cpu_count"].to_numpy()[first])
    confidence = np.maximum.reduceat(valid["confidence"].to_numpy()[order], starts)
    side = side[first]
    sides = np.flatnonzero(np.diff(side, prepend=-1))
    logs = np.log(mean, out=np.zeros_like(mean), where=mean > 0)
    # Summaries for all sides at once: with thousands of cases, a NumPy call for each is most of the time.
    lowest, highest = np.minimum.reduceat(mean, sides), np.maximum.reduceat(mean, sides)
    sizes = np.diff(sides, append=len(side))
    typical = np.where(
        lowest > 0, np.exp(np.add.reduceat(logs, sides) / sizes), np.add.reduceat(mean, sides) / sizes
    )
    summaries = np.column_stack(
        [np.clip(typical, lowest, highest), lowest, highest, np.maximum.reduceat(confidence, sides)]
    )
    arrays = (*columns, mean, logs, runs, scatter)
    for start, size, summary in zip(sides.tolist(), sizes.tolist(), summaries.tolist(), strict=True):
        number, variant = divmod(int(side[start]), len(variants))
        fields: list[Any] = [array[start : start + size] for array in arrays]
        series[number].boots[variants[variant]] = Boots(*fields, *summary)


def _add_losses(series: dict[int, Series], lost: pd.DataFrame) -> None:
    columns = ["series", "variant", "outcome", "reason", "host", "block"]
    for number, variant, outcome, reason, host, block in lost[columns].itertuples(index=False):
        losses = series[number].losses.setdefault(variant, Losses())
        if outcome == RunOutcome.RUN and is_rig_fault(reason):
            losses.rig[reason] += 1
        else:
            losses.reasons.setdefault(RunOutcome(outcome), Counter())[reason] += 1
        if outcome == RunOutcome.BAD_BOOT:
            losses.bad_boots.add((host, block))
