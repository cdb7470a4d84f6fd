"""Did a trial come up as its variant says? No figure is taken from one that did not."""

import difflib
import fnmatch
import re
from collections.abc import Iterator, Sequence

from patchcost import cmdline, mitigations
from patchcost.campaign.model import Expect, Tuning, Variant
from patchcost.host.state import State

_CLEARED_FLAGS = {"nopcid": "pcid", "noinvpcid": "invpcid"}


def _word(value: bool | None) -> str:
    return {True: "on", False: "off", None: "unknown"}[value]


def _implied(variant: Variant, state: State) -> Iterator[str]:
    wanted = mitigations.forced_pti(variant.boot_args, state.arch)
    if wanted is not None and state.pti is not wanted:
        cause = "; is it configured out of this kernel?" if wanted and state.pti is False else ""
        yield f"PTI is {_word(state.pti)}, and the variant turns it {_word(wanted)}{cause}"
    for switch, flag in _CLEARED_FLAGS.items():
        if switch in variant.boot_args and flag in state.cpu_flags:
            yield f"the CPU flag `{flag}` is still there under `{switch}`"
    for mitigation in mitigations.turned_off(variant.boot_args):
        status = state.vulnerabilities.get(mitigation.name, "")
        # No switch turns these off: arm64's pointer masking and KASLR's KPTI, or locked microcode.
        fixed = state.arch == "aarch64" and mitigation.name in ("spectre_v1", "meltdown")
        fixed = fixed or (mitigations.ALL_OFF in variant.boot_args and "icrocode" in status)
        fixed = fixed or status == "Mitigation: TSX disabled"
        if mitigation.shows_off and status.startswith("Mitigation") and not fixed:
            yield f"{mitigation.name} should be off, and the kernel says `{status}`"


def _expected(expect: Expect, state: State) -> Iterator[str]:
    if expect.kernel and not fnmatch.fnmatchcase(state.kernel, expect.kernel):
        yield f"the kernel is {state.kernel}, and `expect` asks for {expect.kernel}"
    for name, wanted, found in (("PTI", expect.pti, state.pti), ("PCID", expect.pcid, state.pcid)):
        if wanted is not None and found is not wanted:
            yield f"{name} is {_word(found)}, and `expect` asks for {_word(wanted)}"
    if expect.cpu_count not in (None, state.cpu_count):
        yield f"the CPU count is {state.cpu_count}, and `expect` asks for {expect.cpu_count}"
    for flag, wanted in expect.cpu_flags.items():
        if (flag in state.cpu_flags) != wanted:
            yield f"the CPU flag `{flag}` is {'missing' if wanted else 'present'}, against `expect`"
    for name, text in expect.vulnerabilities.items():
        if text not in state.vulnerabilities.get(name, ""):
            yield (
                f"{name} says `{state.vulnerabilities.get(name, 'nothing')}`, and `expect` asks for `{text}`"
            )


def microcode_mismatch(revisions: Sequence[str], state: State) -> list[str]:
    if not revisions or (state.microcode and int(state.microcode, 16) in [int(one, 16) for one in revisions]):
        return []
    return [f"the microcode is {state.microcode or 'not shown'}, and should be {' or '.join(revisions)}"]


def tuning_mismatches(tuning: Tuning, state: State) -> list[str]:
    found = []
    if tuning.governor not in (None, state.governor):
        found.append(f"the governor is {state.governor or 'missing'}, not {tuning.governor}")
    if tuning.turbo not in (None, state.turbo):
        found.append(f"turbo is {_word(state.turbo)}, not {_word(tuning.turbo)}")
    return found


def unrecognised(variant: Variant, log: str) -> list[str]:
    """The variant's arguments that the kernel logged as unknown. It logs some that it obeys, `nopti` too."""
    logged = re.search(r'Unknown kernel command line parameters "(.*)"', log)
    words = logged[1].split() if logged else []
    return [
        word for word in variant.boot_args if word in words and cmdline.key(word) not in mitigations.NAMES
    ]


def mismatches(variant: Variant, release: str, state: State, log: str = "") -> list[str]:
    found = [f"the kernel is {state.kernel}, not {release}"] if state.kernel != release else []
    found += [f"`{word}` is not on the command line" for word in variant.boot_args if word not in state.args]
    for word in unrecognised(variant, log):
        if close := difflib.get_close_matches(cmdline.key(word), mitigations.NAMES, n=1, cutoff=0.8):
            found.append(f"the kernel does not know `{word}`; did you mean `{close[0]}`?")
    for name, value in variant.sysctl.items():
        if state.sysctl.get(name) != " ".join(value.split()):
            found.append(f"sysctl {name} is {state.sysctl.get(name, 'missing')}, not {value}")
    return [*found, *_implied(variant, state), *_expected(variant.expect, state)]
