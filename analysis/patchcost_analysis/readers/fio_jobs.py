"""Turn fio's jobs into measurements, whichever form they were printed in."""

from collections import defaultdict
from dataclasses import dataclass, field

from patchcost_analysis.readers.model import Draft, case_name

DIRECTIONS = ("read", "write", "trim")


@dataclass(frozen=True)
class Flow:
    """One job's I/O in one direction."""

    iops: float
    bytes_per_second: float
    seconds: float
    operations: int | None
    mean_ms: float | None
    percentiles_ms: dict[float, float]


@dataclass
class Job:
    """One entry in fio's report: a process, or a whole group under `group_reporting`."""

    name: str
    group: int
    pattern: str | None = None
    sizes: dict[str, str] = field(default_factory=dict)
    """Block size by direction."""
    depth: str | None = None
    processes: int = 1
    planned_seconds: float | None = None
    paced: bool = False
    flows: dict[str, Flow] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def measure(jobs: list[Job]) -> list[Draft]:
    """Add up the like jobs of a group, which ran together. Groups ran in turn, and stay apart."""
    alike: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        alike[job.group, job.name, job.pattern, job.depth, tuple(job.sizes.items())].append(job)
    drafts = []
    for members in alike.values():
        directions = [name for name in DIRECTIONS if any(name in job.flows for job in members)]
        drafts += [_direction(members, name) for name in directions or [""]]
    return drafts


def _direction(jobs: list[Job], direction: str) -> Draft:
    first = jobs[0]
    processes = sum(job.processes for job in jobs)
    case = case_name(
        f"{first.name} {direction}".strip(),
        rw=first.pattern if first.pattern != direction else None,
        bs=first.sizes.get(direction),
        depth=first.depth,
        jobs=processes if processes > 1 else None,
    )
    draft = Draft("fio", case, paced=first.paced)
    draft.faults = [fault for job in jobs for fault in job.faults]
    draft.warnings = [warning for job in jobs for warning in job.warnings]
    flows = [job.flows[direction] for job in jobs if direction in job.flows]
    if not flows:
        draft.faults.append("the job did no I/O")
        return draft

    counts = [flow.operations for flow in flows if flow.operations is not None]
    draft.operations = sum(counts) if len(counts) == len(flows) else None
    draft.seconds = max(flow.seconds for flow in flows)
    draft.throughput(sum(flow.iops for flow in flows), "IOPS")
    draft.bandwidth(sum(flow.bytes_per_second for flow in flows))
    draft.latency(_mean_latency(flows), flows[0].percentiles_ms if len(flows) == 1 else {})
    if len(flows) > 1:
        draft.warnings.append(
            f"the sum of {len(flows)} jobs; percentiles cannot be added, so use group_reporting to get them"
        )
    if first.planned_seconds:
        draft.check_length(first.planned_seconds)
    return draft


def _mean_latency(flows: list[Flow]) -> float | None:
    weighted = [(flow.mean_ms, flow.operations or flow.iops * flow.seconds) for flow in flows if flow.mean_ms]
    total = sum(weight for _, weight in weighted)
    if len(weighted) < len(flows) or not total:
        return None
    return sum(mean * weight for mean, weight in weighted) / total
