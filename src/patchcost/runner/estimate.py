"""How long a campaign takes on a host, from what its reboots and SSH calls took the last time."""

import contextlib
import hashlib
import json
import math
import statistics
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from pathlib import Path

from patchcost.campaign import Loaded, screening
from patchcost.preflight import Host
from patchcost.support import paths
from patchcost.workloads import Workload, needs
from patchcost_analysis.results import store
from patchcost_analysis.results.replay import HostHistory

_START_CALLS = 1  # what starting a playbook costs, in calls
_PREPARE_CALLS, _RESTORE_CALLS, _SHARED_BOOT_CALLS = 8, 8, 6
_PACKAGE_SECONDS, _KERNEL_SECONDS = 15, 120
_MEETING_SECONDS = 1.5  # for each host, before several clients start together


@dataclass(frozen=True)
class Pace:
    """Seconds from one trial boot's start to its proven state, and for one call to the host."""

    boot: float = 60
    call: float = 0.7
    known: bool = False


def _calls(workload: Workload, runs: int) -> int:
    each_case = 1 + runs * (4 if workload.needs_load_host else 2)
    return _START_CALLS + 1 + workload.needs_load_host + workload.serves + len(workload.cases) * each_case


def _files(host: Host) -> list[Path]:
    """The host's own, and that of the last host of its kind."""
    kind = (str(host.facts.host_class), host.facts.systemd, host.boot_method)
    keys = (hashlib.sha256(repr(key).encode()).hexdigest() for key in ((host.name, *kind), kind))
    return [paths.cache("pace") / f"{key[:24]}.json" for key in keys]


def _remembered(host: Host) -> Pace:
    for file in _files(host):
        with contextlib.suppress(OSError, ValueError, TypeError):
            return Pace(**json.loads(file.read_text()))
    return Pace(boot=3) if host.boot_method == "none" else Pace()


@dataclass(frozen=True)
class TimeEstimate:
    loaded: Loaded
    host: Host
    pace: Pace
    # Workload → the seconds that it has taken in this campaign's trials.
    seen: Mapping[str, float]
    block_size: int  # of the next

    @classmethod
    def of(cls, loaded: Loaded, host: Host, history: HostHistory | None = None) -> "TimeEstimate":
        """What this campaign has seen of the host so far beats what an earlier one saw."""
        pace, runs, history = _remembered(host), loaded.campaign.runs, history or HostHistory()
        if boots := history.seconds("boot"):
            pace = replace(pace, boot=statistics.median(boots), known=True)
        took = {one.name: history.seconds("measure", one.name) for one in loaded.workloads}
        seen = {name: statistics.median(seconds) for name, seconds in took.items() if seconds}
        if timed := [one for one in loaded.workloads if one.name in seen and one.has_set_length]:
            spare = sum(seen[one.name] - one.seconds(runs) for one in timed)
            pace = replace(pace, call=max(spare, 0) / sum(_calls(one, runs) for one in timed))
        size = len(loaded.campaign.first_block(host.variants))
        if loaded.campaign.screen and history.last_block:
            size = screening.confirming_block_size(loaded.campaign)
        return cls(loaded, host, pace, seen, size)

    def remember(self) -> None:
        with contextlib.suppress(OSError):
            for file in _files(self.host):
                store.write_json(file, asdict(self.pace))

    @property
    def _reboot(self) -> float:
        return 0 if self.loaded.campaign.boot == "none" else self.pace.boot

    def _workload(self, workload: Workload, runs: int) -> float:
        clients = len(self.host.driving(workload))
        meeting = len(workload.cases) * runs * (clients > 1) * (clients + 1) * _MEETING_SECONDS
        return self.seen.get(
            workload.name, workload.seconds(runs) + meeting + _calls(workload, runs) * self.pace.call
        )

    def _workloads(self, runs: int) -> float:
        return sum(self._workload(one, runs) for one in self.loaded.workloads)

    @property
    def boot_share(self) -> Fraction:
        """The share of its trials that begin with a reboot."""
        variants = self.loaded.campaign.up_front(self.host.variants)
        return Fraction(len(self.loaded.boots(variants)), len(variants)) if variants else Fraction(1)

    @property
    def before_trial(self) -> float:
        """On average, to get it into a variant's state."""
        return self.boot_share * self.pace.boot + (1 - self.boot_share) * _SHARED_BOOT_CALLS * self.pace.call

    @property
    def trial(self) -> float:
        return self.before_trial + self._workloads(self.loaded.campaign.runs)

    @property
    def block(self) -> float:
        return self.trial * self.block_size

    @property
    def prepare(self) -> float:
        """With the sizing, the rehearsal, and the profiled runs, which are made once too."""
        loaded, host = self.loaded, self.host
        packages = set(needs.missing(host.facts, loaded.workloads, "target").values())
        kernels = {kernel.identity for kernel in host.kernels.values() if not kernel.release}
        # A bisection tries one candidate for each halving, and a few more.
        tried = (
            min(len(host.variants), 3 + len(host.variants).bit_length())
            if loaded.campaign.bisect
            else len(host.variants)
        )
        profiles = tried * self._workloads(runs=1) if loaded.campaign.profile else 0
        calls = _START_CALLS + _PREPARE_CALLS + 5 * len(loaded.workloads)
        installing = len(packages) * _PACKAGE_SECONDS + min(len(kernels), tried) * _KERNEL_SECONDS
        # A load that is sized usually takes two tries.
        probed = [(one.shortened, 1 + bool(one.unsized)) for one in loaded.workloads if one.can_be_probed]
        probes = sum(tries * (one.seconds(1) + _calls(one, 1) * self.pace.call) for one, tries in probed)
        return calls * self.pace.call + installing + probes + self._reboot + profiles

    @property
    def restore(self) -> float:
        kernels = any(not kernel.release for kernel in self.host.kernels.values())
        return _RESTORE_CALLS * self.pace.call + self._reboot + kernels * _KERNEL_SECONDS / 2

    @property
    def hold_seconds(self) -> int:
        """For how long to hold its other managers: generously past the end of the current boot."""
        campaign = self.loaded.campaign
        blocks = campaign.most_blocks if campaign.boot == "none" else 0
        return round(3600 + 2 * (self.prepare + blocks * self.block))

    def reboots(self, trials: int) -> int:
        """The rehearsal and the return to the normal boot are two more."""
        return 0 if self.loaded.campaign.boot == "none" else math.ceil(trials * self.boot_share) + 2

    def whole(self, trials: int) -> float:
        return self.prepare + trials * self.trial + self.restore

    def driven(self, trials: int) -> float:
        """The time for which it holds its load host."""
        runs, driven = self.loaded.campaign.runs, [w for w in self.loaded.workloads if w.needs_load_host]
        return trials * sum(self._workload(one, runs) for one in driven)
