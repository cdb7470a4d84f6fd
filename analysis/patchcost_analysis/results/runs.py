"""One saved run: its figures, and whether they may be used."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from patchcost_analysis import readers
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import Measurement, Metric
from patchcost_analysis.readers.model import RATE_REACHED, missed_rate
from patchcost_analysis.results.counters import PINNED_PCT, ClientUse, CpuUse, client_use, cpu_use
from patchcost_analysis.results.devices import event_counts, link_pct, throttle_events
from patchcost_analysis.results.models import Run, load
from patchcost_analysis.results.rig import SATURATED
from patchcost_analysis.results.work import Work, work_of
from patchcost_analysis.stats.metrics import CPU_PER_OP, SET_BY_RATE, operations_needed

SHORT_TIMED = 0.8
# A client that takes a count is sized from its warm-up, so half the planned time is still fair.
SHORT_COUNTED = 0.25
CLIENT_PINNED_PCT = 25
CLIENT_WAITING_PCT = 25
LOAD_HOST_BUSY_PCT = 90
RATE_EXCEEDED = 1.2
# A run of no planned length prepares and sums up as it goes, in short processes that use a whole CPU.
UNTIMED_THREAD_SHARE = 0.25
# These spend much of a run starting and stopping.
RACES = ("rally", "opensearch-benchmark")


@dataclass(frozen=True)
class JudgedRun:
    metrics: tuple[Metric, ...] = ()
    faults: tuple[str, ...] = ()
    busy_ticks: float = 0
    tools: dict[str, str | None] = field(default_factory=dict)
    rate: float | None = None
    operations: float | None = None  # only where they were all the work that the target did
    # The load host set the pace, and nothing else is wrong: the workload's own CPU time still counts.
    only_pace_lost: bool = False


def judge_file(path: Path, primary: str, rate: float | None = None) -> JudgedRun:
    try:
        return judge(load(Run, path), primary, rate)
    except InputError as error:
        return JudgedRun(faults=(f"its file is damaged: {str(error).replace(str(path), path.name)}",))


def judge(run: Run, primary: str, rate: float | None = None) -> JudgedRun:
    """`rate` is what the other runs of the case were offered."""
    if not run.more_clients:
        return _judge_client(run, primary, rate)
    runs = [run, *(run.model_copy(update={**dict(one), "problems": []}) for one in run.more_clients)]
    counts = [_judge_client(one, primary, rate).operations for one in runs]
    # The target's CPU time went to the operations of all of them.
    served = run.served or (round(sum(filter(None, counts))) if all(counts) else None)
    parts = [_judge_client(one.model_copy(update={"served": served}), primary, rate) for one in runs]
    metrics = [m for m in _together(parts) if served or not m.name.startswith(CPU_PER_OP)]
    faults = (
        f"{fault} (on {one.client})" for one, part in zip(runs, parts, strict=True) for fault in part.faults
    )
    faulty = [part for part in parts if part.faults]
    return replace(
        parts[0], metrics=tuple(metrics), faults=tuple(faults), operations=served,
        only_pace_lost=bool(served and faulty) and all(part.only_pace_lost for part in faulty),
    )  # fmt: skip


def _together(parts: Sequence[JudgedRun]) -> Iterator[Metric]:
    """Rates add up. Percentiles do not, and the highest is no lower than that of all the requests."""
    figures = [{metric.name: metric.value for metric in part.metrics} for part in parts]
    for metric in parts[0].metrics:
        values = [own[metric.name] for own in figures if metric.name in own]
        if len(values) < len(parts):
            continue
        if metric.name in SET_BY_RATE:
            yield replace(metric, value=sum(values))
        elif metric.name == "latency_mean" and all(part.operations for part in parts):
            yield replace(metric, value=fmean(values, [part.operations or 0 for part in parts]))
        else:
            yield replace(metric, value=max(values) if metric.better == "lower" else min(values))


def _judge_client(run: Run, primary: str, rate: float | None) -> JudgedRun:
    faults = list(run.problems)
    if rate and run.rate and not math.isclose(rate, run.rate):
        faults.append(f"it was offered {run.rate:.10g} operations a second, and not the case's {rate:.10g}")
    rate = rate or run.rate or None
    name = _client_name(run)
    if run.exit_status != 0:
        last_words = run.stderr.strip().rpartition("\n")[2][:200]
        faults.append(f"{name} exited with status {run.exit_status}: {last_words}".removesuffix(": "))
    try:
        measured, alone = _measurement(run)
    except InputError as error:
        return JudgedRun(faults=tuple(faults or [str(error)]), tools=run.tools, rate=rate)
    if not measured.valid:
        faults.extend(measured.notes or ["the tool reported errors"])

    target = cpu_use(run.target_before, run.target_after)
    load_host = cpu_use(run.client_before, run.client_after)
    watched = load_host.seconds if load_host and not run.seconds else 0
    client = client_use(run.client_threads, watched * UNTIMED_THREAD_SHARE)
    seconds = _length(run, measured)
    faults.extend(_shortness(run, measured, seconds or (target.seconds if target else None)))
    saturation = list(_saturation(client, load_host))
    sound = not faults
    # A saturated client is the cause of a rate that it misses.
    faults.extend(saturation or (_missed_rate(run, measured, rate) if rate and measured.valid else ()))

    # With no rate in the plan, nothing later could tell this throughput from a result.
    throttled = measured.paced and not rate and primary not in SET_BY_RATE
    metrics = [metric for metric in measured.metrics if not (throttled and metric.name in SET_BY_RATE)]
    # The counters can be shared out among the operations only when they saw no other work.
    own_work = alone and run.reader not in RACES and not run.background
    operations = (measured.operations or run.operations) if own_work else None
    work = work_of(run, target) if target else None
    if target and work:
        metrics.extend(_work_metrics(target, work, run.served or operations, run.ticks))
        metrics.extend(_target_metrics(target))
        counts = event_counts(run.target_devices_before, run.target_devices_after)
        metrics.extend(Metric(name, count / target.seconds, "1/s", "lower") for name, count in counts.items())
        # fio's pace is its disk's, which is the target's own.
        if load_host and own_work and run.reader != "fio":
            metrics.append(Metric("target_busiest", work.busiest_pct, "%", "lower"))
        if seconds and alone and work.background is None:
            metrics.append(Metric("counter_window", 100 * target.seconds / seconds, "%", "lower"))
    if load_host:
        metrics.append(Metric("load_host_cpu", load_host.percent(load_host.busy), "%", "lower"))
    for host, use, before, after in (
        ("target", target, run.target_devices_before, run.target_devices_after),
        ("load_host", load_host, run.client_devices_before, run.client_devices_after),
    ):
        # The traffic is the run's, so a slow start around it must not thin it out.
        window = (seconds if alone and run.reader not in RACES else None) or (use.seconds if use else None)
        metrics.extend(_device_metrics(host, before, after, window))
    if client:
        metrics.append(Metric("client_cpu", client.running_pct, "%", "lower"))
        metrics.append(Metric("client_wait", client.waiting_pct, "%", "lower"))
    if not faults and all(metric.name != primary for metric in metrics):
        faults.append(_absence(primary, run, measured))
    has_net_cpu = bool(work and work.background is not None and (run.served or operations))
    return JudgedRun(
        tuple(metrics), tuple(faults), work.ticks.total if work else 0, run.tools, rate, operations,
        only_pace_lost=bool(saturation) and sound and has_net_cpu and not rate,
    )  # fmt: skip


def _client_name(run: Run) -> str:
    return "the load command" if run.reader == readers.extract.NAME else run.reader


def _measurement(run: Run) -> tuple[Measurement, bool]:
    """The one that the run is about, and whether the output holds no other."""
    source = f"the output of {_client_name(run)}"
    # dd reports on standard error.
    text = run.stdout if run.stdout.strip() else run.stderr
    found = readers.parse(text, run.reader, source, spec=run.extract)
    chosen = [each for each in found if each.case == run.select] if run.select else found
    if not chosen:
        cases = ", ".join(list(dict.fromkeys(each.case for each in found))[:12])
        raise InputError(f"{source} has no result for {run.select!r}, only for: {cases}")
    if len(chosen) > 1:
        which = f" for {run.select!r}" if run.select else ""
        raise InputError(f"{source} holds {len(chosen)} results{which} instead of one")
    return chosen[0], len(found) == 1


def _absence(primary: str, run: Run, measured: Measurement) -> str:
    needed = operations_needed(primary)
    if measured.operations is not None and measured.operations < needed:
        return (
            f"too short for {primary}: it needs {needed:,} operations, and the run made "
            f"{measured.operations:,}; lengthen the run"
        )
    if needed > 1 and run.reader in RACES:
        return f"too short for {primary}: it needs {needed:,} samples; give the task more iterations"
    if needed > 100 and run.reader == "vegeta":
        return f"vegeta gives {primary} only with `report -type=json -buckets`, in steps of at most 5%"
    if run.background and primary.startswith("cpu_per_op"):
        return f"there is no {primary} under a background load"
    return f"the output gives no {primary}"


def _throughput(measured: Measurement) -> float | None:
    return next((metric.value for metric in measured.metrics if metric.name == "throughput"), None)


def _missed_rate(run: Run, measured: Measurement, rate: float) -> Iterator[str]:
    reached = measured.pace or _throughput(measured)
    if reached is None and measured.operations and run.seconds:
        reached = measured.operations / run.seconds
    if reached is None:
        yield "nothing shows that it kept its rate: extract its throughput or its operations"
        return
    # pgbench draws its arrivals at random, so a count of n is off by the root of n with no fault at all.
    chance = 4 / math.sqrt(rate * measured.seconds) if run.reader == "pgbench" and measured.seconds else 0
    if reached < rate * min(RATE_REACHED, 1 - chance):
        yield missed_rate(reached, rate)
    elif reached > rate * max(RATE_EXCEEDED, 1 + chance):
        yield f"did not keep to its rate: {reached:.6g} operations a second, where {rate:.10g} were asked for"


def _length(run: Run, measured: Measurement) -> float | None:
    """redis-benchmark's CSV gives neither a time nor a count, but the count asked for and the rate do."""
    rate = _throughput(measured)
    return measured.seconds or (run.operations / rate if run.operations and rate else None)


def _shortness(run: Run, measured: Measurement, seconds: float | None) -> Iterator[str]:
    if (
        run.operations
        and measured.operations is not None
        and measured.operations < SHORT_TIMED * run.operations
    ):
        yield f"short run: {measured.operations} of the {run.operations:.0f} operations asked for"

    least = SHORT_COUNTED if run.operations else SHORT_TIMED
    if run.seconds and seconds is not None and seconds < least * run.seconds:
        yield f"short run: {seconds:.3g} s of the planned {run.seconds:g} s"


def _saturation(client: ClientUse | None, load_host: CpuUse | None) -> Iterator[str]:
    if client is None:
        if load_host and (busy := load_host.percent(load_host.busy)) >= LOAD_HOST_BUSY_PCT:
            yield f"{SATURATED}: its CPUs were {busy:.0f}% busy"
    elif client.running_pct >= PINNED_PCT:
        yield f"{SATURATED}: a client thread used {client.running_pct:.0f}% of a CPU"
    elif client.pinned_pct >= CLIENT_PINNED_PCT:
        yield f"{SATURATED}: a client thread used a whole CPU for {client.pinned_pct:.0f}% of the run"
    elif client.waiting_pct >= CLIENT_WAITING_PCT:
        yield f"{SATURATED}: a client thread waited for a CPU {client.waiting_pct:.0f}% of the time"


def _device_metrics(host: str, before: str, after: str, seconds: float | None) -> Iterator[Metric]:
    if (events := throttle_events(before, after)) is not None:
        yield Metric(f"{host}_throttling", events, "times", "lower")
    if seconds and (share := link_pct(before, after, seconds)) is not None:
        yield Metric(f"{host}_link", share, "%", "lower")


def _work_metrics(use: CpuUse, work: Work, operations: float | None, ticks_a_second: int) -> Iterator[Metric]:
    if operations and work.ticks.total:
        microseconds = 1e6 / ticks_a_second / operations
        yield Metric("cpu_per_op", work.ticks.total * microseconds, "us", "lower")
        yield Metric("cpu_per_op_user", work.ticks.user * microseconds, "us", "lower")
        yield Metric("cpu_per_op_kernel", work.ticks.kernel * microseconds, "us", "lower")
    if work.background is not None:
        yield Metric("target_background", use.percent(round(work.background)), "%", "lower")


def _target_metrics(use: CpuUse) -> Iterator[Metric]:
    parts = {"user": use.user, "kernel": use.kernel, "interrupt": use.interrupt, "steal": use.steal}
    for name, ticks in parts.items():
        yield Metric(f"target_{name}", use.percent(ticks), "%", "lower")
    if use.context_switches is not None:
        yield Metric("context_switches", use.context_switches / use.seconds, "1/s", "lower")
