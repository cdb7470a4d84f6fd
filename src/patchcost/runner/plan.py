"""A campaign's plan on these hosts: who runs what, for how long, and how that is put to the user."""

import heapq
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from patchcost.campaign import Loaded, screening
from patchcost.preflight import Findings
from patchcost.runner import dispatch, schedule
from patchcost.runner.estimate import Pace, TimeEstimate
from patchcost_analysis.inputs.durations import duration
from patchcost_analysis.results.models import Schedule, ScheduleRecord
from patchcost_analysis.results.replay import Replay
from patchcost_analysis.stats import step_budget

_NAMED = 12


def make_schedule(loaded: Loaded, findings: Findings) -> ScheduleRecord:
    campaign = loaded.campaign
    seed = secrets.randbelow(1_000_000) if campaign.seed is None else campaign.seed
    # A host on which only the baseline is left has nothing to compare, and is not touched.
    hosts = [host for host in findings.targets if len(host.variants) > 1 or len(campaign.variants) == 1]
    pools = dispatch.pools({host.name: (host.host_class, host.skipped) for host in hosts}, campaign.each_host)
    # A bisection and a screening add theirs as they go.
    blocks = step_budget.END_BLOCKS if campaign.bisect else 1 if campaign.screen else campaign.most_blocks
    blocks *= not loaded.mode.rehearse
    order = schedule.make(
        {host.name: loaded.boots(campaign.first_block(host.variants)) for host in hosts}, pools, blocks, seed
    )
    return ScheduleRecord(seed=seed, hosts=order)


@dataclass(frozen=True)
class Plan:
    loaded: Loaded
    findings: Findings
    # Host → the trials that it has to run. One with none is a spare, unless this is a rehearsal.
    trials: Mapping[str, int]

    @classmethod
    def of(cls, loaded: Loaded, findings: Findings, order: Schedule, done: Replay | None = None) -> "Plan":
        """Less what `done` has ended. Trials yet to be chosen count too, a bisection's in full."""
        done, campaign = done or Replay(), loaded.campaign
        trials = {}
        for host in (host for host in order if host in findings.hosts):
            left = len(schedule.left(order, host, done))
            if campaign.bisect:
                left += campaign.max_boots - len(schedule.trials(order, host))
            trials[host] = left + screening.trials_to_add(campaign, order[host])
        return cls(loaded, findings, trials)

    @property
    def work(self) -> list[tuple[TimeEstimate, int]]:
        busy = {host: count for host, count in self.trials.items() if count or self.loaded.mode.rehearse}
        return [
            (TimeEstimate.of(self.loaded, self.findings.hosts[host]), count) for host, count in busy.items()
        ]

    @property
    def spares(self) -> list[str]:
        return [] if self.loaded.mode.rehearse else [host for host, count in self.trials.items() if not count]

    @property
    def seconds(self) -> float:
        """As long as `max_parallel`, the busiest load host or the controller's CPUs make it."""
        work = self.work
        slots = [0.0] * min(len(work), self.loaded.campaign.max_parallel or len(work))
        drives = {host.name: host.drives for host in self.findings.load_hosts}
        queues: dict[str, float] = {}
        for one, trials in work:
            heapq.heapreplace(slots, slots[0] + one.whole(trials))
            for name in one.host.load_hosts:
                waited = queues.get(name, one.whole(0) + one.pace.boot)
                queues[name] = waited + one.driven(trials) / drives.get(name, 1)
        controller = sum(one.controller_cpu(trials) for one, trials in work) / (os.cpu_count() or 1)
        return max([controller, *slots, *queues.values()])

    def describe(self) -> str:
        campaign, work = self.loaded.campaign, self.work
        at_most = "at most " * bool(campaign.bisect)
        time = f"{'at most ' * (campaign.blocks == 'auto')}{at_most}about {duration(self.seconds)}"
        if campaign.boot == "none":
            names = [one.host.name for one, _ in work]
            listed = ", ".join(names) if len(names) <= _NAMED else f"{len(names)} hosts"
            return f"This measures {listed} without a reboot, in {time}."
        hosts = ", ".join(f"{one.host.name} ({at_most}{one.reboots(count)} times)" for one, count in work)
        guess = "" if all(one.pace.known for one, _ in work) else f", if a reboot takes {Pace().boot} s"
        lines = [f"This REBOOTS {hosts}. It takes {time}{guess}."]
        if campaign.bisect:
            usual = min(step_budget.usual_boots(len(campaign.variants)), campaign.max_boots)
            lines.append(
                f"A clear step among these {len(campaign.variants):,} kernels takes about {usual} boots."
            )
            if any(kernel.source for kernel in campaign.kernels.values()):
                lines.append("Each kernel that is tried is built first, and that time is not included.")
        if any(one.boot_share < 1 for one, _ in work):
            lines.append(
                "Trials share boots; a setting that cannot be put back, or a failure, adds a reboot."
            )
        if len(self.trials) > 1 and not campaign.each_host:
            lines.append("Blocks may move to another host of the same class, and their reboots with them.")
        if self.spares:
            lines.append(f"Only if a host fails does it also reboot one of {', '.join(self.spares)}.")
        return " ".join([*lines, self.findings.caution]).strip()
