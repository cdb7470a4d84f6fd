"""The kernel's mitigation switches: what each one sets, and what turning it off exposes."""

from collections.abc import Sequence
from dataclasses import dataclass

from patchcost.yamlfile import suggestion

ALL_OFF = "mitigations=off"
TAKES_NOSMT = {"mitigations", "mds", "tsx_async_abort", "mmio_stale_data", "retbleed", "l1tf"}


@dataclass(frozen=True)
class Mitigation:
    name: str  # its file in /sys/devices/system/cpu/vulnerabilities
    off: str
    exposes: str
    off_arm64: str | None = None
    synonyms: tuple[str, ...] = ()
    # These share one buffer flush, which stays on while any of them needs it.
    shares_flush: bool = False
    # False where the file says "Mitigation" even with the switch off.
    shows_off: bool = True


_BUFFERS = "can sample data that other processes, the kernel or other guests left in CPU buffers"
MITIGATIONS = (
    Mitigation(
        "meltdown", "nopti", "Meltdown: any process can read kernel memory", "kpti=0", ("pti=off", "kpti=off")
    ),
    Mitigation("spectre_v1", "nospectre_v1", "Spectre v1: a process can read kernel memory through SWAPGS"),
    Mitigation(
        "spectre_v2",
        "spectre_v2=off",
        "Spectre v2: a process or guest can steer the kernel's indirect branches to leak its memory",
        "nospectre_v2",
    ),
    Mitigation(
        "spec_store_bypass",
        "spec_store_bypass_disable=off",
        "Speculative Store Bypass: sandboxed code can read stale data from its own process",
        "ssbd=force-off",
        ("nospec_store_bypass_disable",),
    ),
    Mitigation("l1tf", "l1tf=off", "L1TF: a guest can read the host's level-1 cache", shows_off=False),
    Mitigation("mds", "mds=off", f"MDS: code {_BUFFERS}", shares_flush=True),
    Mitigation(
        "tsx_async_abort", "tsx_async_abort=off", f"TAA: code using TSX {_BUFFERS}", shares_flush=True
    ),
    Mitigation(
        "mmio_stale_data",
        "mmio_stale_data=off",
        f"MMIO Stale Data: code with a device {_BUFFERS}",
        shares_flush=True,
    ),
    Mitigation(
        "reg_file_data_sampling",
        "reg_file_data_sampling=off",
        "RFDS: code can sample stale registers of other processes and the kernel",
        shares_flush=True,
    ),
    Mitigation("srbds", "srbds=off", "SRBDS: code can see random numbers drawn on other cores"),
    Mitigation(
        "retbleed", "retbleed=off", "Retbleed: a process can steer the kernel's returns to leak its memory"
    ),
    Mitigation(
        "spec_rstack_overflow",
        "spec_rstack_overflow=off",
        "SRSO: a process or guest can poison return prediction to leak kernel memory",
    ),
    Mitigation(
        "gather_data_sampling",
        "gather_data_sampling=off",
        "Downfall: code can read vector registers of other processes and guests",
    ),
    Mitigation(
        "indirect_target_selection",
        "indirect_target_selection=off",
        "ITS: a process or guest can influence the kernel's indirect branches to leak its memory",
    ),
    Mitigation("tsa", "tsa=off", "TSA: code can infer data that other contexts loaded or stored"),
    Mitigation("vmscape", "vmscape=off", "VMScape: a guest can leak the memory of its user-space hypervisor"),
    Mitigation(
        "itlb_multihit", "kvm.nx_huge_pages=off", "iTLB multihit: a guest can crash the host", shows_off=False
    ),
)
PTI = MITIGATIONS[0]
VALUES = {
    "pti": ("on", "off", "auto"),
    "kpti": ("0", "1", "on", "off"),
    "mitigations": (
        *("off", "auto", "nosmt", "no_user_kernel", "no_user_user"),
        *("no_guest_host", "no_guest_guest", "no_cross_thread"),
    ),
}
_BARE = ("nopti", "nopcid", "noinvpcid")


def _off_switches(mitigation: Mitigation) -> list[str]:
    return [mitigation.off, *filter(None, [mitigation.off_arm64]), *mitigation.synonyms]


def _name(argument: str) -> str:
    return argument.partition("=")[0]


NAMES = {"mitigations", *_BARE, *(_name(off) for m in MITIGATIONS for off in _off_switches(m))}


def switch(argument: str) -> tuple[Mitigation, bool] | None:
    """The mitigation that an argument sets, and whether it turns it off."""
    for mitigation in MITIGATIONS:
        if _name(argument) in map(_name, _off_switches(mitigation)):
            return mitigation, argument in _off_switches(mitigation)
    return None


def value_problem(argument: str) -> str | None:
    """The kernel ignores a misspelt value, and the trial would measure nothing."""
    name, equals, value = argument.partition("=")
    if name in _BARE and equals:
        return f"`{name}` takes no value"
    for part in value.split(",") if name in VALUES else ():
        if part not in VALUES[name]:
            return f"`{argument}`: the kernel would ignore `{part}`. {suggestion(part, VALUES[name])}"
    return None


def contradict(first: str, second: str) -> bool:
    """Which of two such switches wins differs between kernel releases."""
    one, other = switch(first), switch(second)
    if ALL_OFF in (first, second):
        single = one or other
        return single is not None and not single[1]
    return one is not None and other is not None and one[0] is other[0] and one[1] != other[1]


def forced_pti(arguments: Sequence[str], arch: str) -> bool | None:
    """What the arguments make of PTI; None where they leave it to the CPU and the kernel."""
    on, off = (
        (("kpti=1", "kpti=on"), ("kpti=0", "kpti=off"))
        if arch == "aarch64"
        else (("pti=on",), ("nopti", "pti=off"))
    )
    if set(on) & set(arguments):
        return True
    # On arm64, KASLR can keep KPTI on through mitigations=off.
    if set(off) & set(arguments) or (ALL_OFF in arguments and arch != "aarch64"):
        return False
    return None


def turned_off(arguments: Sequence[str]) -> list[Mitigation]:
    if ALL_OFF in arguments:
        return list(MITIGATIONS)
    return [found[0] for found in map(switch, arguments) if found and found[1]]


def exposes(arguments: Sequence[str]) -> list[str]:
    if ALL_OFF in arguments:
        return ["Every CPU vulnerability that the kernel can leave unmitigated"]
    return [mitigation.exposes for mitigation in turned_off(arguments)]
