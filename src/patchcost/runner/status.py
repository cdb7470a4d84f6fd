"""Where a campaign stands, from its results folder alone."""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from patchcost.runner import schedule
from patchcost_analysis.inputs.durations import duration
from patchcost_analysis.results import events, journal
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.models import Schedule
from patchcost_analysis.results.replay import Replay


class HostStatus(BaseModel):
    host: str
    trials: int
    finished: int
    failed: int
    restored: bool
    seconds: dict[str, float]  # by step

    def __str__(self) -> str:
        counts = f"{self.finished} of {self.trials} trials finished, {self.failed} failed; "
        spent = ", ".join(f"{step} {duration(seconds)}" for step, seconds in self.seconds.items())
        state = "as it was" if self.restored else "holds our changes"
        return f"  {self.host}: {counts if self.trials else ''}{state}" + (f"\n    {spent}" if spent else "")


class CampaignStatus(BaseModel):
    name: str
    state: Literal["running", "finished", "stopped"]
    last_event: str | None
    hosts: list[HostStatus]

    def describe(self, path: Path) -> str:
        lines = [f"{self.name}: {self.state}. Last event: {self.last_event}", *map(str, self.hosts)]
        if self.state == "stopped":
            lines.append(f"To go on, and restore the hosts at the end: patchcost resume {path}")
        return "\n".join(lines)


def _of_host(name: str, order: Schedule, replay: Replay) -> HostStatus:
    endings = [replay.trial(trial).ending for trial in schedule.trials(order, name)]
    spent: Counter[str] = Counter()
    for step in replay.host(name).of(events.Step):
        spent.update({step.step: step.seconds})
    return HostStatus(
        host=name,
        trials=len(endings),
        finished=sum(isinstance(ending, events.TrialFinished) for ending in endings),
        failed=sum(isinstance(ending, events.TrialFailed) for ending in endings),
        restored=not replay.host(name).needs_restore,
        seconds={step: round(seconds, 1) for step, seconds in spent.items()},
    )


def read(results: ResultsFolder) -> CampaignStatus:
    name, replay, order = results.manifest.name, results.replay(), results.schedule.hosts
    hosts = [_of_host(host, order, replay) for host in dict.fromkeys([*order, *replay.hosts])]
    done = all(host.finished + host.failed == host.trials and host.restored for host in hosts)
    # These schedule their trials as they go.
    done &= replay.is_finished or not (results.manifest.bisect or results.manifest.screened)
    return CampaignStatus(
        name=name,
        state="running" if journal.in_use(results.path) else "finished" if done else "stopped",
        last_event=replay.events[-1].time if replay.events else None,
        hosts=hosts,
    )
