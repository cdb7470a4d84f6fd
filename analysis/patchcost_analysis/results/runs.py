"""One saved run: its figures, and whether they may be used."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from patchcost_analysis import readers
from patchcost_analysis.errors import InputError
from patchcost_analysis.readers import Measurement, Metric
from patchcost_analysis.results.counters import PINNED_PCT, ClientUse, CpuUse, client_use, cpu_use
from patchcost_analysis.results.models import Run, load

SHORT_TIMED = 0.8
# A client that takes a count is sized from its warm-up, so half the planned time is still fair.
SHORT_COUNTED = 0.25
CLIENT_PINNED_PCT = 25
CLIENT_WAITING_PCT = 25
LOAD_HOST_BUSY_PCT = 90


@dataclass(frozen=True)
class JudgedRun:
    metrics: tuple[Metric, ...] = ()
    faults: tuple[str, ...] = ()
    busy_ticks: int = 0
    tools: dict[str, str | None] = field(default_factory=dict)


def judge_file(path: Path, primary: str) -> JudgedRun:
    try:
        return judge(load(Run, path), primary)
    except InputError as error:
        return JudgedRun(faults=(f"its file is damaged: {str(error).replace(str(path), path.name)}",))


def judge(run: Run, primary: str) -> JudgedRun:
    faults = list(run.problems)
    if run.exit_status != 0:
        last_words = run.stderr.strip().rpartition("\n")[2][:200]
        faults.append(f"{run.reader} exited with status {run.exit_status}: {last_words}".removesuffix(": "))
    try:
        measured = _only_measurement(run)
    except InputError as error:
        return JudgedRun(faults=tuple(faults or [str(error)]), tools=run.tools)
    if not measured.valid:
        faults.extend(measured.notes or ["the tool reported errors"])

    target = cpu_use(run.target_before, run.target_after)
    load_host = cpu_use(run.client_before, run.client_after)
    client = client_use(run.client_threads)
    seconds = _length(run, measured)
    faults.extend(_shortness(run, measured, seconds or (target.seconds if target else None)))
    faults.extend(_saturation(client, load_host))

    metrics = list(measured.metrics)
    if target:
        metrics.extend(_target_metrics(target, measured.operations or run.operations, run.ticks))
        if seconds:
            metrics.append(Metric("counter_window", 100 * target.seconds / seconds, "%", "lower"))
    if load_host:
        metrics.append(Metric("load_host_cpu", load_host.percent(load_host.busy), "%", "lower"))
    if client:
        metrics.append(Metric("client_cpu", client.running_pct, "%", "lower"))
        metrics.append(Metric("client_wait", client.waiting_pct, "%", "lower"))
    if not faults and all(metric.name != primary for metric in metrics):
        faults.append(f"the output gives no {primary}")
    return JudgedRun(tuple(metrics), tuple(faults), target.busy if target else 0, run.tools)


def _only_measurement(run: Run) -> Measurement:
    source = f"the output of {run.reader}"
    # dd reports on standard error.
    found = readers.parse(run.stdout if run.stdout.strip() else run.stderr, tool=run.reader, source=source)
    if len(found) != 1:
        raise InputError(f"{source} holds {len(found)} results instead of one")
    return found[0]


def _length(run: Run, measured: Measurement) -> float | None:
    """redis-benchmark's CSV gives neither a time nor a count, but the count asked for and the rate do."""
    rate = next((metric.value for metric in measured.metrics if metric.name == "throughput"), None)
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
            yield f"saturated load host: its CPUs were {busy:.0f}% busy"
    elif client.running_pct >= PINNED_PCT:
        yield f"saturated load host: a client thread used {client.running_pct:.0f}% of a CPU"
    elif client.pinned_pct >= CLIENT_PINNED_PCT:
        yield f"saturated load host: a client thread used a whole CPU for {client.pinned_pct:.0f}% of the run"
    elif client.waiting_pct >= CLIENT_WAITING_PCT:
        yield f"saturated load host: a client thread waited for a CPU {client.waiting_pct:.0f}% of the time"


def _target_metrics(use: CpuUse, operations: float | None, ticks_a_second: int) -> Iterator[Metric]:
    if operations and use.busy:
        microseconds = 1e6 / ticks_a_second / operations
        yield Metric("cpu_per_op", use.busy * microseconds, "us", "lower")
        yield Metric("cpu_per_op_user", use.user * microseconds, "us", "lower")
        yield Metric("cpu_per_op_kernel", (use.kernel + use.interrupt) * microseconds, "us", "lower")
    parts = {"user": use.user, "kernel": use.kernel, "interrupt": use.interrupt, "steal": use.steal}
    for name, ticks in parts.items():
        yield Metric(f"target_{name}", use.percent(ticks), "%", "lower")
    if use.context_switches is not None:
        yield Metric("context_switches", use.context_switches / use.seconds, "1/s", "lower")
