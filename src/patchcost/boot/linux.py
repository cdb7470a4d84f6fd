"""Linux: a trial is a kernel and a command line, which a boot loader or kexec starts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from patchcost.boot import proof
from patchcost.boot.grub import Grub
from patchcost.boot.kexec import Kexec
from patchcost.boot.method import BootMethod, Loader
from patchcost.boot.system import System
from patchcost.boot.systemd_boot import SystemdBoot
from patchcost.campaign import Tuning, Variant
from patchcost.host import watchdog
from patchcost.host.facts import Facts, KernelFiles
from patchcost.host.outcomes import TrialMicrocode
from patchcost.platforms import cmdline, sysfs
from patchcost_analysis.inputs.errors import WorkError

# The first that is found performs the normal boot: the firmware's word beats leftover GRUB files.
LOADERS: tuple[type[Loader], ...] = (SystemdBoot, Grub)


def loader_of(facts: Facts) -> Loader | None:
    """What performs the host's normal boot."""
    return next((kind(facts) for kind in LOADERS if kind.found(facts)), None)


class Linux(System):
    def method(self, wanted: str) -> BootMethod | None:
        loader = loader_of(self.facts)
        if wanted == "kexec":
            return Kexec(self.facts, loader)
        return loader if loader and wanted in ("auto", loader.name) else None

    def release(self, variant: Variant) -> str:
        if not variant.kernel:
            return self.facts.normal[0]
        if not variant.kernel.release:
            raise WorkError("a trial boots an installed release; kernel.yml installs one and prints its name")
        return variant.kernel.release

    def _kernel_files(self, method: BootMethod, release: str, microcode: TrialMicrocode) -> KernelFiles:
        files = self.facts.kernel_files(release)
        if files is None:
            raise WorkError(f"kernel {release} is not in /boot")
        if not microcode.initrd:
            return files
        if method.name == "kexec":
            raise WorkError("microcode stays loaded across kexec, so it would reach the other variants")
        # The kernel takes the first microcode that it finds, and the kernel's own initrd may hold some too.
        return replace(files, initrds=[microcode.initrd, *files.initrds])

    def trial(
        self, method: BootMethod, variant: Variant, token: str, microcode: TrialMicrocode
    ) -> dict[str, Any]:
        facts = self.facts
        args = cmdline.trial_args(
            facts.normal[1], variant.boot_args, variant.remove_args, token, facts.systemd
        )
        entry = method.trial(self._kernel_files(method, self.release(variant), microcode), args)
        return {**entry, "WRITES": sysfs.writes(variant.files), "SET_FILES": list(variant.files)}

    def why_normal_boot(self, waited: Mapping[str, Any]) -> str:
        if waited.get("power_cycled"):
            return "it did not answer, and after a power cycle the host came back on its normal boot"
        return (
            f"the host came back on its normal boot after {waited.get('seconds')} s: the kernel "
            "panicked, could not be loaded, or was out of reach until the watchdog or safety timer reset it"
        )

    def why_still_armed(self) -> str:
        return "the boot loader did not clear its one-shot marker, so a trial that failed would boot for ever"

    def mismatches(
        self, variant: Variant, tuning: Tuning, release: str, revisions: Sequence[str]
    ) -> Iterator[str]:
        yield from proof.mismatches(variant, release, self.facts)
        yield from proof.microcode_mismatch(revisions, self.facts.state)
        yield from proof.tuning_mismatches(tuning, self.facts.state)

    def hang_recovery(self, last_resort: str) -> str:
        if found := watchdog.find(self.facts):
            return (
                f"A panic or lock-up reboots, and the watchdog ({found.name}) resets a kernel that hangs. "
                f"A hang before the kernel has started its services {last_resort}."
            )
        return f"A panic or lock-up reboots. There is no usable watchdog, so any other hang {last_resort}."
