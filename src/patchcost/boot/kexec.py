"""kexec: the running kernel starts the trial's, past firmware and loader. A real reboot is a normal boot."""

from collections.abc import Sequence
from typing import Any, ClassVar

from patchcost.boot.method import BootMethod, Loader
from patchcost.host.facts import Facts, KernelFiles


class Kexec(BootMethod):
    name = "kexec"
    script = "kexec.sh"
    tools: ClassVar[dict[str, str]] = {"kexec": "kexec-tools"}

    def __init__(self, facts: Facts, loader: Loader | None) -> None:
        super().__init__(facts)
        self._loader = loader

    @property
    def loader(self) -> Loader | None:
        return self._loader

    def problems(self, installs: bool) -> list[str]:
        found = self.loader.default_problems(installs) if self.loader else []
        if installs and not self.loader:
            found.append(
                "its boot loader is unknown, so a new kernel could become the default; name an installed one"
            )
        if self.facts.text("kexec_disabled") != "0":
            found.append("its kernel lacks kexec, or kernel.kexec_load_disabled is set")
        if not self.facts.systemd:
            found.append("kexec needs systemd, to shut the host down cleanly first")
        return found

    def trial(self, kernel: KernelFiles, args: Sequence[str]) -> dict[str, Any]:
        # Microcode stays loaded across kexec, so the early initrds are not needed.
        initrd = f"/boot/{kernel.initrds[-1]}" if kernel.initrds else ""
        return {"IMAGE": f"/boot/{kernel.image}", "INITRD": initrd, "CMDLINE": " ".join(args)}
