"""The interface that boot methods share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from patchcost.host.changed_files import declared
from patchcost.host.facts import Facts, KernelFiles


class BootMethod(ABC):
    name: ClassVar[str]
    # A file of the boot role, with the functions `arm` (the next boot is the trial) and `disarm`.
    # Empty for a method that never reboots.
    script: ClassVar[str]
    # The fields of its line in the undo record, as the variables that its script takes them back in.
    undo_fields: ClassVar[tuple[str, ...]] = ()
    # The command that it needs → the package that brings it.
    tools: ClassVar[dict[str, str]] = {}

    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    @property
    def loader(self) -> "Loader | None":
        return None

    def changed_files(self) -> list[tuple[str, str]]:
        """What trials change on a host besides its loader's files, and why."""
        timer = declared("boot/install-timer.sh")
        files = [file for name, file in timer.items() if self.facts.systemd or name != "TIMER_UNIT"]
        return [*files, *declared("boot/keep-cmdline.sh").values()]

    @abstractmethod
    def problems(self, installs: bool) -> list[str]:
        """Why a trial would not be safe here. `installs`: the campaign installs a kernel."""

    @abstractmethod
    def trial(self, kernel: KernelFiles, args: Sequence[str]) -> dict[str, Any]:
        """The variables with which its script starts a Linux kernel."""


class Loader(BootMethod):
    """A method that also performs the normal boot. Its script has `setup` and `undo` too."""

    @property
    def loader(self) -> "Loader":
        return self

    @staticmethod
    @abstractmethod
    def found(facts: Facts) -> bool: ...

    @abstractmethod
    def default_problems(self, installs: bool) -> list[str]:
        """Why the normal boot could not be kept on the running kernel."""

    @abstractmethod
    def boots_normal_kernel(self) -> bool:
        """Whether a plain reboot lands on the kernel that the host ran before the campaign."""

    @abstractmethod
    def setup(self, installs: bool) -> dict[str, Any]:
        """The variables of `setup`, which records what to undo and pins the default."""


class NoReboot(BootMethod):
    name = "none"
    script = ""

    def problems(self, installs: bool) -> list[str]:
        return []

    def trial(self, kernel: KernelFiles, args: Sequence[str]) -> dict[str, Any]:
        return {}
