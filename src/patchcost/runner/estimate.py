"""How long a campaign takes on a host, from what its reboots and SSH calls took the last time."""

import contextlib
import hashlib
import json
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from patchcost.campaign import Loaded, screening
from patchcost.preflight import Host
from patchcost.support import paths
from patchcost.workloads import Workload, needs
from patchcost.workloads.plan import meeting_seconds
from patchcost_analysis.comparison.auto_plan import Effort
from patchcost_analysis.results import events, store
from patchcost_analysis.results.replay import HostHistory
from patchcost_analysis.stats.grouping import grouped

_START_CALLS = 1  # what starting a playbook costs, in calls
_PREPARE_CALLS, _RESTORE_CALLS, _SHARED_BOOT_CALLS = 8, 8, 6
_PACKAGE_SECONDS, _KERNEL_SECONDS = 15, 120
_CALL_CPU_SECONDS = 0.13  # from benchmarks/scale.py


@dataclass(frozen=True)
class Pace:
    """Seconds from one trial boot's start to its proven state, and for one call to the host."""

    boot: float = 60
    call: float = 0.7
    known: bool = False


def _calls(workload: Workload, runs: int) -> int:
    each_case = 1 + runs * (4 if workload.needs_load_host else 2)
    return _START_CALLS + 1 + workload.needs_load_host + workload.serves + len(workload.cases) * each_case


def _seconds(workload: Workload, runs: int, host: Host, pace: Pace) -> float:
    meeting = len(workload.cases) * runs * meeting_seconds(len(host.driving(workload)))
    return workload.seconds(runs) + meeting + _calls(workload, runs) * pace.call


def _measured(loaded: Loaded, history: HostHistory) -> Iterator[tuple[Workload, int, float]]:
    """Each workload as a trial ran it, with its runs and the seconds that they took."""
    workloads, runs, length = {one.name: one for one in loaded.workloads}, loaded.campaign.runs, 1.0
    for event in history.of(events.TrialStarted, events.Step):
        if isinstance(event, events.TrialStarted):
            runs, length = event.runs or loaded.campaign.runs, event.length
        elif isinstance(event, events.Step) and event.ok and event.step == "measure":
            yield workloads[event.workload].at_length(length), runs, event.seconds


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
    # Workload → the seconds that it has taken in this campaign's trials, as a multiple of what `pace` gives.
    seen: Mapping[str, float]
    # Of the next block.
    block_size: int
    effort: Effort

    @classmethod
    def of(
        cls, loaded: Loaded, host: Host, history: HostHistory | None = None, effort: Effort | None = None
    ) -> "TimeEstimate":
        """What this campaign has seen of the host so far beats what an earlier one saw."""
        pace, campaign, history = _remembered(host), loaded.campaign, history or HostHistory()
        if boots := history.seconds("boot"):
            pace = replace(pace, boot=statistics.median(boots), known=True)
        measured = list(_measured(loaded, history))
        if calls := [
            (took - one.seconds(runs)) / _calls(one, runs)
            for one, runs, took in measured
            if one.has_set_length
        ]:
            pace = replace(pace, call=max(statistics.median(calls), 0))
        ratios = grouped((one.name, took / _seconds(one, runs, host, pace)) for one, runs, took in measured)
        seen = {name: statistics.median(own) for name, own in ratios.items()}
        size = len(campaign.first_block(host.variants))
        if campaign.screen and history.last_block:
            size = screening.confirming_block_size(campaign)
        return cls(loaded, host, pace, seen, size, effort or Effort(campaign.runs))

    def remember(self) -> None:
        with contextlib.suppress(OSError):
            for file in _files(self.host):
                store.write_json(file, asdict(self.pace))

    @property
    def _reboot(self) -> float:
        return 0 if self.loaded.campaign.boot == "none" else self.pace.boot

    def measuring(self, workloads: Iterable[Workload], effort: Effort) -> float:
        """In one trial."""
        return sum(
            self.seen.get(one.name, 1)
            * _seconds(one.at_length(effort.length), effort.runs, self.host, self.pace)
            for one in workloads
        )

    @cached_property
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
        return self.before_trial + self.measuring(self.loaded.workloads, self.effort)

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
        profiles = tried * self.measuring(loaded.workloads, Effort(1)) if loaded.campaign.profile else 0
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
        if self.loaded.campaign.boot == "none":
            return 0
        # No trial follows a profiled one in its boot, and each variant is profiled once.
        profiled = self.loaded.campaign.profile * min(trials, len(self.host.variants))
        return profiled + math.ceil((trials - profiled) * self.boot_share) + 2

    def whole(self, trials: int) -> float:
        return self.prepare + trials * self.trial + self.restore

    def controller_cpu(self, trials: int) -> float:
        """The CPU seconds that Ansible takes on the controller."""
        busy, idle = (
            replace(self, pace=Pace(_SHARED_BOOT_CALLS * call, call)).whole(trials)
            for call in (_CALL_CPU_SECONDS, 0)
        )
        return busy - idle

    def driven(self, trials: int) -> float:
        """The time for which it holds its load host."""
        return trials * self.measuring((w for w in self.loaded.workloads if w.needs_load_host), self.effort)
