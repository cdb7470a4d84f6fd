"""Which host runs which block. Alike hosts share the blocks, and one that is free takes over another's."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence

from patchcost.runner import schedule
from patchcost.runner.history import History
from patchcost.runner.schedule import Schedule, Trial


class Dispatcher:
    """Only a block that nobody has begun moves, and always a host's last, so no block's number changes."""

    def __init__(
        self,
        order: Schedule,
        pools: Sequence[Sequence[str]],
        blocks: int,
        history: Callable[[str], History],
        save: Callable[[Schedule], None],
    ) -> None:
        self.order, self._blocks, self._history, self._save = order, blocks, history, save
        self.pools = {host: pool for pool in pools for host in pool}
        self.running: set[str] = set()
        self.retired: set[str] = set()
        self._taken: dict[str, int] = {}
        self._lock = threading.RLock()

    def _left(self, host: str) -> list[Trial]:
        history = self._history(host)
        return [trial for trial in schedule.trials(self.order, host) if not history.is_over(trial)]

    def _begun(self, host: str) -> int:
        return max(self._taken.get(host, 0), self._history(host).last_block())

    def _waiting(self, host: str) -> int:
        return len(self.order[host]) - self._begun(host)

    def left(self) -> dict[str, int]:
        """Trials that each host has yet to finish."""
        with self._lock:
            return {host: len(self._left(host)) for host in self.order}

    def has_work(self, host: str) -> bool:
        with self._lock:
            return host not in self.retired and bool(self._left(host))

    def complete(self, hosts: Collection[str]) -> int:
        """Blocks whose every trial is over."""
        with self._lock:
            return sum(len(self.order[host]) - len({t.block for t in self._left(host)}) for host in hosts)

    def next_trial(self, host: str, may_begin_block: bool = True) -> Trial | None:
        with self._lock:
            left = self._left(host)
            if not may_begin_block:
                return left[0] if left and left[0].block <= self._begun(host) else None
            # Not from a host that waits for its turn out of service: the blocks should span the hosts.
            others = [other for other in self.pools[host] if other in self.running and self._waiting(other)]
            if not left and others:
                self.order[host].append(self.order[max(others, key=self._waiting)].pop())
                self._save(self.order)
                left = self._left(host)
            if left:
                self._taken[host] = left[0].block
            return left[0] if left else None

    def retire(self, host: str) -> None:
        """It takes no more. The others get its blocks, and one in place of any that it left half done."""
        with self._lock:
            self.retired.add(host)
            pool = self.pools[host]
            heirs = [other for other in pool if other not in self.retired]
            if not heirs:
                return
            self._taken.pop(host, None)
            moving = [self.order[host].pop() for _ in range(self._waiting(host))]
            broken = {(t.host, t.block) for gone in self.retired.intersection(pool) for t in self._left(gone)}
            usable = sum(len(self.order[other]) for other in pool) + len(moving) - len(broken)
            if self._left(host) and usable < self._blocks:
                moving.append(list(self.order[host][-1]))
            for block in moving:
                self.order[min(heirs, key=lambda heir: len(self._left(heir)))].append(block)
            self._save(self.order)

    def drop(self, hosts: Collection[str], variants: Collection[str]) -> None:
        """Take variants out of the blocks that are not begun. A block with nothing to compare goes too."""
        with self._lock:
            for host in hosts:
                begun = self._begun(host)
                later = [
                    [name for name in block if name not in variants] for block in self.order[host][begun:]
                ]
                self.order[host][begun:] = [block for block in later if len(block) > 1]
            self._save(self.order)


def pools(hosts: Mapping[str, tuple[str, Collection[str]]], each_host: bool) -> list[list[str]]:
    """From each host's class and skipped variants: the hosts that share blocks, together."""
    found: dict[object, list[str]] = {}
    for host, (host_class, skipped) in hosts.items():
        found.setdefault(host if each_host else (host_class, frozenset(skipped)), []).append(host)
    return list(found.values())
