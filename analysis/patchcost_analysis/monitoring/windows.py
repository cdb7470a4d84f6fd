"""Which of Windows's counters stand for which metrics."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from patchcost_analysis.monitoring import model
from patchcost_analysis.monitoring.model import Recording, Trace
from patchcost_analysis.monitoring.perfmon import Counter, Log
from patchcost_analysis.monitoring.plain import MS_IN

# The first path that a host has is used. * is every instance but the totals.
# Processor covers only one group of 64 CPUs, so Processor Information comes first.
_PROCESSORS = ("Processor Information", "Processor")
PATHS = {
    model.CPU: [rf"\{name}(_Total)\% Processor Time" for name in _PROCESSORS],
    model.KERNEL_CPU: [rf"\{name}(_Total)\% Privileged Time" for name in _PROCESSORS],
    model.BUSIEST_CORE: [rf"\{name}(*)\% Processor Time" for name in _PROCESSORS],
    model.CONTEXT_SWITCHES: [r"\System\Context Switches/sec"],
    model.SYSTEM_CALLS: [r"\System\System Calls/sec"],
    model.RUN_QUEUE: [r"\System\Processor Queue Length"],
    model.MEMORY: [r"\Memory\% Committed Bytes In Use"],
    model.MEMORY_AVAILABLE: [r"\Memory\Available MBytes"],
    model.NETWORK: [r"\Network Interface(*)\Bytes Total/sec"],
    model.DISK_IOPS: [rf"\PhysicalDisk({disks})\Disk Transfers/sec" for disks in ("_Total", "*")],
    model.DISK_BUSY: [rf"\PhysicalDisk({disks})\% Idle Time" for disks in ("*", "_Total")],
    model.REQUESTS: [
        r"\Web Service(_Total)\Total Method Requests/sec",
        r"\ASP.NET Applications(__Total__)\Requests/Sec",
        r"\SQLServer:SQL Statistics\Batch Requests/sec",
    ],
}
_SUMMED = (model.NETWORK, model.DISK_IOPS, model.REQUESTS)


def recording_of(log: Log, named: Mapping[str, str], unit: str = "ms") -> Recording:
    """`named` maps metrics to counter paths of the user's choice; `unit` is of the times among them."""
    recording = Recording(zoneless=log.zoneless)
    counters: dict[str, dict[str, list[Trace]]] = defaultdict(lambda: defaultdict(list))
    for counter in log.counters:
        for path in _paths(counter):
            counters[path.casefold()][counter.host].append(counter.trace)
    for metric, paths in (PATHS | {metric: [path] for metric, path in named.items()}).items():
        for path in paths:
            for host, traces in counters.get(path.casefold(), {}).items():
                if host not in recording.of(metric):
                    recording.add(metric, host, _combined(metric, traces, unit))
    return recording


def _paths(counter: Counter) -> list[str]:
    instances = [f"({counter.instance})" if counter.instance else ""]
    if counter.instance and "_total" not in counter.instance.casefold():
        instances.append("(*)")
    paths = [rf"\{counter.object}{instance}\{counter.name}" for instance in instances]
    return [*paths, *(rf"\\{counter.host}{path}" for path in paths)]


def _combined(metric: str, traces: list[Trace], unit: str) -> Trace:
    table = pd.DataFrame({n: pd.Series(trace.values, trace.times) for n, trace in enumerate(traces)})
    if metric == model.DISK_BUSY:
        table = (100 - table).clip(lower=0)
    elif metric == model.NETWORK:
        table = table / 2**20
    elif metric.startswith((model.LATENCY, model.BACKEND)):
        table = table * MS_IN[unit]
    return Trace.of(table.index, table.sum(axis=1) if metric in _SUMMED else table.max(axis=1))
