"""What a reader should know before trusting a figure, as sentences and as measures of noise."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from patchcost_analysis.comparison.status import Matched, Side
from patchcost_analysis.results.rig import FULL_LINK_PCT
from patchcost_analysis.stats import diagnostics
from patchcost_analysis.stats.intervals import Estimate, Floats, Ints, percent
from patchcost_analysis.stats.metrics import BUSY
from patchcost_analysis.study.model import Design, OfCase, RunOutcome, Study
from patchcost_analysis.study.series import Boots, Dataset, MeasuredCase, Series

ODD_HOST_PCT = 10
# Steal is heavy from this share of the CPU time that the target asked for, once it is either this
# share of all its CPUs, or this many CPUs.
HEAVY_STEAL_PCT = 10
STEAL_PCT, STEAL_CPUS = 5, 0.2
UNSETTLED_BOOTS_PCT = 33
HOSTS = {"target": "target", "load_host": "load host"}
LOOSE_WINDOW_PCT = 120


@dataclass(frozen=True)
class Noise(OfCase):
    """Of a case's primary metric, as standard deviations."""

    between_boots_pct: float | None
    within_boots_pct: float | None
    drift_pct: float | None
    flags: tuple[str, ...]


def flags(
    study: Study,
    dataset: Dataset,
    series: Series,
    sides: tuple[Side, Side],
    matched: Matched,
    estimate: Estimate | None,
) -> Iterator[str]:
    """Doubts about one comparison."""
    baseline, variant = sides
    for side in (variant, baseline):
        if side.lost:
            yield side.loss_in_words()
        if side.spoilt:
            yield side.spoilt_in_words()
        if side.losses.count(RunOutcome.RETRIED):
            yield f"an attempt at {side.name} failed ({side.losses.commonest(RunOutcome.RETRIED)})"
        if side.losses.count(RunOutcome.SKIPPED):
            yield f"{side.name} was skipped on some hosts ({side.losses.commonest(RunOutcome.SKIPPED)})"
    if matched.same_state:
        yield f"blocks left out because both sides came up in the same state: {matched.same_state}"
    if estimate is None:
        return
    if estimate.error == 0:
        yield "every sample shows exactly the same change; rounding in the tool may be hiding the noise"
    if study.design == Design.ONE_WAY:
        return
    least = math.log1p(study.margin_pct / 100)
    if study.design == Design.UNPAIRED:
        for side, boots in ((baseline, matched.baseline), (variant, matched.variant)):
            for position in diagnostics.outliers(boots.logs, least):
                place = dataset.place(boots, position)
                yield f"outlier, kept: {side.name} gave {boots.mean[position]:g} in {place}"
        return
    # A screening's block of pairs has the baseline, and is not meant to have the variant.
    of_pairs = {
        slot for name in study.only_screened & series.boots.keys() for slot in series.boots[name].slot
    }
    if alone := set(np.setxor1d(matched.baseline.slot, matched.variant.slot)) - of_pairs:
        yield f"boots left out because the other side of their block is missing: {len(alone)}"
    ratios = matched.variant.logs[matched.in_variant] - matched.baseline.logs[matched.in_baseline]
    for position in diagnostics.outliers(ratios, least):
        place = dataset.place(matched.variant, matched.in_variant[position])
        yield f"outlier, kept: {place} shows {percent(ratios[position]):+.1f}%"
    hosts = matched.variant.host[matched.in_variant]
    if hosts[0] != hosts[-1] and diagnostics.groups_differ(ratios, hosts):
        numbers, means = diagnostics.group_means(ratios, hosts)
        if np.ptp(means) > least:
            yield f"hosts disagree, {host_range(dataset, numbers, means)}"


def host_range(dataset: Dataset, hosts: Ints, log_ratios: Floats) -> str:
    ends = log_ratios.argmin(), log_ratios.argmax()
    low, high = (f"{percent(log_ratios[end]):+.1f}% on {dataset.hosts[hosts[end]]}" for end in ends)
    return f"from {low} to {high}"


def full_links(case: MeasuredCase, *variants: str) -> Iterator[str]:
    for host, whose in HOSTS.items():
        if (fullest := case.highest_mean(f"{host}_link", *variants)) >= FULL_LINK_PCT:
            yield f"the {whose}'s network link was full, at {fullest:.0f}% of its speed"


def rig_faults(case: MeasuredCase, *variants: str) -> Iterator[str]:
    """What can hide a cost, so that a figure inside the margin does not show that there is none."""
    yield from full_links(case, *variants)
    for variant in variants:
        if boots := case.primary.boots.get(variant):
            stolen = case.highest_mean("target_steal", variant)
            busy = sum(case.highest_mean(metric, variant) for metric in BUSY)
            much = stolen >= STEAL_PCT or stolen * boots.cpus.mean() >= 100 * STEAL_CPUS
            if much and (share := 100 * stolen / (stolen + busy) if busy else stolen) >= HEAVY_STEAL_PCT:
                yield f"the hypervisor stole {share:.0f}% of the CPU time that the target asked for"
                break
    if case.highest_mean("target_unsettled", *variants) >= UNSETTLED_BOOTS_PCT:
        yield "the target never settled after booting"


def noise(study: Study, dataset: Dataset, case: MeasuredCase) -> Noise | None:
    sides = [boots for boots in case.primary.boots.values() if boots.lowest > 0]
    if not sides:
        return None
    logs = np.concatenate([boots.logs for boots in sides])
    groups = np.concatenate([boots.host * len(sides) + number for number, boots in enumerate(sides)])
    between = diagnostics.pooled_spread(logs, groups)
    repeats = sum(int(boots.runs.sum()) - len(boots.runs) for boots in sides)
    within = math.sqrt(sum(float(boots.scatter.sum()) for boots in sides) / repeats) if repeats else None
    found = list(_counter_flags(case))
    drift = None
    if not study.pairs:
        found.extend(rig_faults(case, *study.baselines))
    if not study.design.before_and_after:
        drift = _drift(sides)
        if drift is not None and abs(drift) > study.margin_pct:
            found.append(f"drift: the figures moved {drift:+.1f}% from the first block to the last")
        if reference := case.primary.boots.get(next(iter(study.baselines.values()))):
            found.extend(_odd_hosts(dataset, reference))
    between_pct, within_pct = (None if spread is None else 100 * spread for spread in (between, within))
    return Noise(*case.key, between_pct, within_pct, drift, tuple(found))


def _drift(sides: list[Boots]) -> float | None:
    """Boots of one block share its conditions, so each block gives one point, not one a variant."""
    residuals = np.concatenate([diagnostics.centred(boots.logs, boots.host)[0] for boots in sides])
    every_slot = np.concatenate([boots.slot for boots in sides])
    _, first, slots = np.unique(every_slot, return_index=True, return_inverse=True)
    hosts = np.concatenate([boots.host for boots in sides])[first]
    # A block's turn on its own host: hosts may number their blocks apart.
    turns = np.arange(len(hosts)) - np.searchsorted(hosts, hosts)
    change = diagnostics.drift(diagnostics.group_means(residuals, slots)[1], turns.astype(float), hosts)
    return None if change is None else percent(change)


def _odd_hosts(dataset: Dataset, boots: Boots) -> Iterator[str]:
    if boots.lowest <= 0 or not diagnostics.groups_differ(boots.logs, boots.host):
        return
    numbers, means = diagnostics.group_means(boots.logs, boots.host)
    # Of two hosts neither is the odd one, so the second is set against the first.
    middle = np.median(means) if len(means) > 2 else means[0]
    whom = "its class" if len(means) > 2 else dataset.hosts[numbers[0]]
    odd = [
        f"{dataset.hosts[number]} {gap:+.0f}%"
        for number, mean in zip(numbers, means, strict=True)
        if abs(gap := percent(mean - middle)) > ODD_HOST_PCT
    ]
    if odd:
        yield f"a host's baseline differs from {whom}: {', '.join(odd[:5])}{' and more' * (len(odd) > 5)}"


def _counter_flags(case: MeasuredCase) -> Iterator[str]:
    window = case.metrics.get("counter_window") if "cpu_per_op" in case.metrics else None
    if window and any(boots.typical >= LOOSE_WINDOW_PCT for boots in window.boots.values()):
        yield "the counters span much more than the run, so CPU for each operation may be overstated"
    for host, whose in HOSTS.items():
        throttling = case.metrics.get(f"{host}_throttling")
        if throttling and (hot := [variant for variant, boots in throttling.boots.items() if boots.highest]):
            yield f"throttling: the {whose}'s CPUs were slowed for heat during runs of {', '.join(hot)}"


def check_states(study: Study) -> tuple[list[str], frozenset[tuple[str, str]]]:
    """Find variants that should differ and do not, and controls that should not and do.

    Gives warnings, and the host classes and variants that ran in their baseline's state.
    """
    proven = study.samples.loc[study.samples["valid"] & (study.samples["state"] != "")]
    boots = proven[["host_class", "variant", "host", "state"]].drop_duplicates()
    states: dict[str, dict[str, dict[str, set[str]]]] = {}
    for host_class, variant, host, state in boots.itertuples(index=False):
        states.setdefault(host_class, {}).setdefault(variant, {}).setdefault(host, set()).add(state)
    warnings = []
    unchanged = set()
    for host_class, variants in states.items():
        where = f" on {host_class}" if len(states) > 1 else ""
        for variant, hosts in variants.items():
            if unsteady := ", ".join(host for host, seen in hosts.items() if len(seen) > 1):
                warnings.append(f"{variant} did not come up in the same state in every boot of {unsteady}.")
        # A one-way change need not show in the state, and its hosts are checked one by one.
        for a, b in combinations(variants if study.design != Design.ONE_WAY else (), 2):
            shared = variants[a].keys() & variants[b].keys()
            same = all(variants[a][host] == variants[b][host] for host in shared)
            compared = study.baselines[a] == b or study.baselines[b] == a
            if not shared or (study.design == Design.UNPAIRED and not compared):
                continue
            if {a, b} & study.controls:
                if compared and not same:
                    warnings.append(
                        f"{a} and {b} came up in different states{where}, so they are no A/A control."
                    )
            elif same and compared:
                unchanged.add((host_class, a if study.baselines[a] == b else b))
            elif same:
                warnings.append(
                    f"{a} and {b} came up in the same state{where}: what differs between them is noise."
                )
    return warnings, frozenset(unchanged)
