"""The interface behind which a trial's boot differs between Linux and Windows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from patchcost.boot.method import BootMethod
from patchcost.campaign import Tuning, Variant
from patchcost.host.facts import Facts
from patchcost.host.outcomes import TrialMicrocode


class System(ABC):
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    @abstractmethod
    def method(self, wanted: str) -> BootMethod | None:
        """The one that reboots this host, for a campaign's `boot`."""

    @abstractmethod
    def release(self, variant: Variant) -> str:
        """The kernel that the variant must come up on."""

    @abstractmethod
    def trial(
        self, method: BootMethod, variant: Variant, token: str, microcode: TrialMicrocode
    ) -> dict[str, Any]:
        """The variables that arm the variant's boot."""

    @abstractmethod
    def why_normal_boot(self, waited: Mapping[str, Any]) -> str:
        """What to say when the host comes back on its normal boot, and not in the trial."""

    @abstractmethod
    def why_still_armed(self) -> str:
        """What to say when the trial has come up, and the next boot would be a trial too."""

    @abstractmethod
    def mismatches(
        self, variant: Variant, tuning: Tuning, release: str, revisions: Sequence[str]
    ) -> Iterator[str]:
        """How the state that it came up in differs from the variant's."""

    @abstractmethod
    def hang_recovery(self, last_resort: str) -> str:
        """Which hangs it comes back from by itself. `last_resort` says what ends the others."""
