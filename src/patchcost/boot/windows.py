"""Windows: two registry values for one boot, which a start-up task puts back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from patchcost.boot.method import BootMethod
from patchcost.boot.system import System
from patchcost.campaign import Tuning, Variant
from patchcost.host.facts import Facts, KernelFiles
from patchcost.host.outcomes import TrialMicrocode
from patchcost.platforms import windows
from patchcost.platforms.mitigations import NOT_AFFECTED


class Override(BootMethod):
    name = "windows"
    script = "override.ps1"
    undo_fields = ("OVERRIDE", "MASK")

    def problems(self, installs: bool) -> list[str]:
        facts = self.facts
        found = {
            "it has a reboot pending, so a trial would finish an update. Reboot it first": (
                facts.text("pending_reboot") == "True"
            ),
            "BitLocker would wait for a PIN or a password at each boot. Suspend it for the campaign": (
                facts.text("boot_needs_person") == "True"
            ),
            "its kernel reports on no mitigation, so nothing could prove a trial": facts.state.pti is None,
            f"one of {' and '.join(windows.VALUE_NAMES)} is not a DWORD, so it could not be put back": (
                "=invalid" in facts.normal[1]
            ),
        }
        return [problem for problem, applies in found.items() if applies]

    def trial(self, kernel: KernelFiles, args: Sequence[str]) -> dict[str, Any]:
        return {}

    def changed_files(self) -> list[tuple[str, str]]:
        key = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management"
        return [
            ("the scheduled task patchcost", "puts the values back at start-up, and is the safety timer"),
            (key, f"{' and '.join(windows.VALUE_NAMES)}, from just before a trial until it has started"),
        ]


def is_on(subject: str, facts: Facts) -> bool | None:
    """None where the kernel does not say."""
    if subject == "smt":
        return facts.text("smt_active") == "1"
    text = facts.state.vulnerabilities.get(subject)
    return None if text is None else text.startswith("Mitigation")


def asked_of(variant: Variant, facts: Facts) -> dict[str, bool]:
    """What its setting must turn on and off, of what this CPU is affected by."""
    shows = variant.windows_setting.shows if variant.windows_setting else {}
    return {name: on for name, on in shows.items() if facts.state.vulnerabilities.get(name) != NOT_AFFECTED}


class Windows(System):
    def method(self, wanted: str) -> BootMethod:
        return Override(self.facts)

    def release(self, variant: Variant) -> str:
        return self.facts.normal[0]

    def trial(
        self, method: BootMethod, variant: Variant, token: str, microcode: TrialMicrocode
    ) -> dict[str, Any]:
        return {"VALUES": list(variant.registry.values())}

    def why_normal_boot(self, waited: Mapping[str, Any]) -> str:
        return (
            "the host came back on its normal boot: it restarted a second time, or its safety timer reset it"
        )

    def why_still_armed(self) -> str:
        return "the start-up task did not put the registry values back, so a trial would outlast a reboot"

    def mismatches(
        self, variant: Variant, tuning: Tuning, release: str, revisions: Sequence[str]
    ) -> Iterator[str]:
        facts, state = self.facts, self.facts.state
        if state.kernel != release:
            yield f"the build is {state.kernel}, not {release}: an update was installed"
        if variant.registry and state.args != [f"{name}={value}" for name, value in variant.registry.items()]:
            yield f"something else, such as a group policy, rewrote the values to {' '.join(state.args)}"
        for subject, wanted in asked_of(variant, facts).items():
            if is_on(subject, facts) is not wanted:
                said = state.vulnerabilities.get(subject, "it is on" if subject == "smt" else "nothing")
                turns = f"`{variant.windows}` turns {subject} {'on' if wanted else 'off'}"
                yield f"Windows ignored the override: {turns}, and the kernel says `{said}`"

    def hang_recovery(self, last_resort: str) -> str:
        return (
            f"A trial that Windows cannot start {last_resort}, "
            "and keeps the trial's values until it has started."
        )
