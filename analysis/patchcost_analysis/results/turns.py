"""The order in which a host class's blocks were completed, and what its looks dropped."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from patchcost_analysis.results.models import Event, LookEvent, Schedule

Block = tuple[str, int]  # host, block


def completion_order(
    events: Sequence[Event], schedule: Schedule, classes: Mapping[str, str]
) -> dict[Block, int]:
    """Each complete block's turn in its class, from 1. Later events never change a turn."""
    planned = {
        (host, block): set(order)
        for host, blocks in schedule.hosts.items()
        for block, order in enumerate(blocks, 1)
    }
    ended: dict[Block, set[str]] = defaultdict(set)
    tried: set[Block] = set()
    lost: set[tuple[Block, str]] = set()
    turns: dict[Block, int] = {}
    complete: Counter[str] = Counter()
    for event in events:
        block = event.host, event.block
        if event.event not in ("trial-finished", "trial-failed") or block in turns:
            continue
        if event.kind == "lost" and (block, event.variant) not in lost:
            lost.add((block, event.variant))  # It gets one more attempt.
            continue
        ended[block].add(event.variant)
        if event.kind != "abandoned":
            tried.add(block)
        if block in tried and ended[block] == planned.get(block):
            complete[classes[event.host]] += 1
            turns[block] = complete[classes[event.host]]
    return turns


class Drops:
    """The look, as its count of blocks, at which each variant and workload was first dropped."""

    def __init__(self, events: Sequence[Event], classes: Mapping[str, str]) -> None:
        self.variants: dict[tuple[str, str], int] = {}  # by host class and name
        self.workloads: dict[tuple[str, str], int] = {}
        self._left_out: dict[tuple[str, int, str, int], Sequence[str]] = {}
        latest: dict[str, Sequence[str]] = {}
        for event in events:
            if isinstance(event, LookEvent):
                latest[event.host_class] = event.workloads
                for names, found in ((event.variants, self.variants), (event.workloads, self.workloads)):
                    for name in names:
                        found.setdefault((event.host_class, name), event.blocks)
            elif event.event.startswith("trial-"):
                attempt = event.host, event.block, event.variant, event.attempt
                self._left_out.setdefault(attempt, latest.get(classes.get(event.host, ""), ()))

    def stopped_after(self, host_class: str, variant: str, workload: str) -> int:
        """0 when both were kept."""
        looks = self.variants.get((host_class, variant)), self.workloads.get((host_class, workload))
        return min(filter(None, looks), default=0)

    def left_out(self, attempt: tuple[str, int, str, int], workload: str) -> bool:
        """Whether the attempt started after the workload was dropped."""
        return workload in self._left_out.get(attempt, ())
