"""What comes of an operation on a host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results.models import Model, State


class Interrupted(Exception):
    """The campaign was told to stop."""


@dataclass(frozen=True)
class Failure:
    host: str  # where the task ran, which for a client is the load host
    task: str
    cause: str
    unreachable: bool = False
    waited: bool = False  # unreachable, for as long as a reboot may take
    rebooted: bool = False
    cannot_save: bool = False

    def __str__(self) -> str:
        return f'{self.host}, task "{self.task}": {self.cause}'


class HostError(WorkError):
    """An operation failed. Failures after the first are those of its clean-up."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(str(failures[0]))
        self.first, self.failures = failures[0], failures

    @property
    def host_lost(self) -> Failure | None:
        return next((one for one in self.failures if one.unreachable or one.rebooted), None)


class Proof(Model):
    """What a boot came up as. With a `kind` of failure, that is not what was asked for."""

    state: State
    settings: Mapping[str, str] = Field(default_factory=dict)  # what settings.sh printed, by section
    settings_before: str = ""  # its first section, from before the variant's own were written
    kind: str = ""
    reason: str = ""
    serving: str | None = None  # the evidence that it serves traffic
    unsettled: bool = False
    unguarded: bool = False  # the host has a watchdog, and this boot could not arm it
    unrecognised: Sequence[str] = ()  # arguments that the kernel logged as unknown


@dataclass(frozen=True)
class TrialMicrocode:
    initrd: str = ""  # loaded before the kernel's own
    revisions: Sequence[str] = ()  # the CPU must show one of these, if there are any


@dataclass(frozen=True)
class Restored:
    restored: bool = False  # false when there was nothing to undo
    owner: str = ""
    left: Sequence[str] = ()  # sentences on what is not as it was
