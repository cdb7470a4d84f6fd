"""The events of the journal. A class's name gives the event's: `TrialStarted` is `trial-started`."""

import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from patchcost_analysis.results.files import JOURNAL, read_journal
from patchcost_analysis.results.models import Model, validate

_BY_NAME: dict[str, type["Event"]] = {}


class Trial(NamedTuple):
    host: str
    block: int
    variant: str


class Attempt(NamedTuple):
    """One boot for a trial. An interrupted trial, and one that lost its host, get another."""

    host: str
    block: int
    variant: str
    attempt: int

    @property
    def trial(self) -> Trial:
        return Trial(self.host, self.block, self.variant)


class FailureKind(StrEnum):
    BOOT = "boot"  # it did not come up
    STATE = "state"  # it did not take effect
    KERNEL = "kernel"  # in a bisection: it could not be built or installed
    LOST = "lost"  # the host went away
    ABANDONED = "abandoned"  # not tried, after earlier failures


class Event(Model):
    name: ClassVar[str]
    time: str = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not cls.__name__.endswith("Event"):
            cls.name = re.sub("(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
            _BY_NAME[cls.name] = cls

    def to_json(self) -> dict[str, Any]:
        return {"time": self.time, "event": self.name, **super().to_json()}


class CampaignEvent(Event): ...


class CampaignStarted(CampaignEvent): ...


class CampaignResumed(CampaignEvent): ...


class CampaignInterrupted(CampaignEvent): ...


class CampaignFinished(CampaignEvent): ...


class LoadSized(Event):
    host_class: str
    workload: str
    load_host: str = ""
    params: dict[str, int] = {}


class Look(Event):
    """All that a class has dropped so far, after this many blocks."""

    host_class: str
    blocks: int = Field(ge=1)
    variants: list[str] = []
    workloads: list[str] = []
    # For the blocks that are not begun.
    runs: int | None = Field(None, ge=1)
    length: float = Field(1, gt=0, le=1)


class HostEvent(Event):
    host: str


class Note(HostEvent):
    host: str = ""  # none, for a note on the whole campaign
    text: str
    block: int = 0


class Step(HostEvent):
    """Where the time went."""

    step: str
    seconds: float
    ok: bool = True
    workload: str = ""


class HostPreparing(HostEvent): ...


class HostRehearsing(HostEvent): ...


class HostRehearsed(HostEvent): ...


class HostPrepared(HostEvent): ...


class HostRestored(HostEvent):
    left: list[str] = []


class HostFailed(HostEvent):
    reason: str


class KernelInstalled(HostEvent):
    variant: str
    release: str


class KernelRemoved(HostEvent):
    """To make room, in a bisection."""

    variant: str


class MicrocodeStaged(HostEvent):
    variant: str
    initrd: str
    revisions: list[str]


class TrialEvent(HostEvent):
    block: int
    variant: str
    attempt: int

    @property
    def of_attempt(self) -> Attempt:
        return Attempt(self.host, self.block, self.variant, self.attempt)


class TrialStarted(TrialEvent):
    token: str = ""
    # Without them, the campaign's own.
    runs: int | None = Field(None, ge=1, le=1000)
    length: float = Field(1, gt=0, le=1)


class TrialBooted(TrialEvent):
    boot_id: str = ""
    unsettled: bool = False


class TrialFinished(TrialEvent): ...


class TrialFailed(TrialEvent):
    kind: str
    reason: str


class TrialInterrupted(TrialEvent): ...


class WorkloadEvent(TrialEvent):
    workload: str


class WorkloadFinished(WorkloadEvent): ...


class WorkloadFailed(WorkloadEvent):
    reason: str


class WorkloadProfiled(WorkloadEvent): ...


def read_events(folder: Path) -> Iterator[Event]:
    """In order, without those that only a later patchcost knows."""
    for number, keys in enumerate(read_journal(folder), 1):
        if kind := _BY_NAME.get(str(keys.get("event"))):
            yield validate(kind, keys, f"{folder / JOURNAL}, event {number}")
