"""Boot methods: each decides, from a host's facts, what its script must do there."""

from patchcost.boot.kexec import Kexec
from patchcost.boot.linux import LOADERS, Linux, loader_of
from patchcost.boot.method import BootMethod, Loader, NoReboot
from patchcost.boot.system import System
from patchcost.boot.windows import Override, Windows
from patchcost.host.facts import Facts

__all__ = ["METHODS", "BootMethod", "Loader", "choose", "loader_of", "system_of", "tools"]

# In the order that they are undone.
METHODS: tuple[type[BootMethod], ...] = (Kexec, *reversed(LOADERS), Override)


def system_of(facts: Facts) -> System:
    return Windows(facts) if facts.is_windows else Linux(facts)


def choose(wanted: str, facts: Facts) -> BootMethod | None:
    """`auto` never picks kexec or none: their figures must not be mixed with those of full boots."""
    return NoReboot(facts) if wanted == "none" else system_of(facts).method(wanted)


def tools(wanted: str, facts: Facts) -> dict[str, str]:
    """Each command that the chosen method needs → the package that brings it."""
    return method.tools if (method := choose(wanted, facts)) else {}
