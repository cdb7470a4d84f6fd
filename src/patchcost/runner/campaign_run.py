"""A campaign under way: what it is, where it is recorded, and when it has to stop."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace

from patchcost.campaign import Loaded
from patchcost.preflight import Findings, Host
from patchcost.runner.deadline import Deadline
from patchcost.runner.estimate import TimeEstimate
from patchcost.runner.progress import Progress
from patchcost.workloads import Workload
from patchcost_analysis.comparison.auto_plan import Effort, first_effort
from patchcost_analysis.results import events
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import Journal


@dataclass(frozen=True)
class CampaignRun:
    loaded: Loaded
    findings: Findings
    results: ResultsFolder
    journal: Journal
    progress: Progress
    stop: threading.Event
    deadline: Deadline
    # By host class: one target at a time sizes its loads.
    sizing_locks: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    def estimate(self, name: str) -> TimeEstimate:
        # A load can decide whether its runs may be shortened.
        sized = replace(self.loaded, workloads=[self.as_sized(name, one) for one in self.loaded.workloads])
        return TimeEstimate.of(sized, self.findings.hosts[name], self.journal.host(name), self.effort(name))

    def sizings(self, name: str, workload: Workload) -> list[events.LoadSized]:
        sized = self.journal.of_class(self.host_class(name), events.LoadSized)
        return [event for event in sized if event.workload == workload.name]

    def as_sized(self, name: str, workload: Workload) -> Workload:
        """The journal holds the load, so it is the same in every trial of the class, and after a resume."""
        sized = self.sizings(name, workload)
        return workload.with_params(sized[0].params) if sized else workload

    def last_look(self, name: str) -> events.Look | None:
        return next(reversed(self.journal.of_class(self.host_class(name), events.Look)), None)

    def effort(self, name: str, block: int | None = None) -> Effort:
        """In that block, whose trials all have the same, or else in the next."""
        runs = self.loaded.campaign.runs
        begun = (one for one in self.journal.host(name).of(events.TrialStarted) if one.block == block)
        if chosen := next(begun, None) or self.last_look(name):
            return Effort(chosen.runs or runs, chosen.length)
        # Several hosts can do all their blocks before a look has seen that the runs are too few.
        return (
            first_effort(self.results.manifest.looks, runs)
            if self.classmates(name) == [name]
            else Effort(runs)
        )

    def host_class(self, name: str) -> str:
        """As it was recorded: in a trial's boot, the host may look otherwise."""
        return self.results.hosts[name].host_class

    def classmates(self, name: str) -> list[str]:
        """The scheduled targets of its class, itself and unreachable ones included."""
        return [one for one in self.results.schedule.hosts if self.host_class(one) == self.host_class(name)]

    def reachable_classmates(self, name: str) -> list[Host]:
        return [self.findings.hosts[one] for one in self.classmates(name) if one in self.findings.hosts]
