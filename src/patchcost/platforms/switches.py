"""The kernel's mitigation switches: the values that each takes, and what a boot must show if it acted."""

from collections.abc import Iterator, Sequence

from patchcost.platforms import ARCHITECTURES, architecture_of, mitigations
from patchcost.platforms.settings import OFF, SMT_SAFE, Protection, Setting, Switches, on
from patchcost_analysis.inputs.suggestions import did_you_mean, suggestion

BUNDLE = "mitigations"
ALL_OFF = "mitigations=off"
_SHARED: Switches = {
    "nospectre_v2": ("spectre_v2", {"": OFF}),
    "nosmt": ("smt", dict.fromkeys(("", "force"), on("^off$"))),
}
_SWITCHES = {name: switch for one in ARCHITECTURES for name, switch in one.switches.items()} | _SHARED
NAMES = {BUNDLE, *_SWITCHES}
# `mitigations=` takes one of these, and then attack vectors to leave open. The empty one is `auto`.
_GLOBALS = ("auto,nosmt", "auto", "off", "")
_VECTORS = {
    "no_user_kernel": "Attacks by a process on the kernel",
    "no_user_user": "Attacks by one process on another",
    "no_guest_host": "Attacks by a guest on the host",
    "no_guest_guest": "Attacks by one guest on another",
    "no_cross_thread": "Attacks from the other thread of the same core",
}
# Protections against other things than speculation. They get the warning, and no proof.
_OTHER_PROTECTIONS = {
    ("tsx=on",): "TSX is on, which TAA attacks use",
    ("noibrs", "noibpb"): mitigations.BY_NAME["spectre_v2"].exposes,
    ("dis_ucode_ldr",): "No microcode is loaded, so the fixes in it are missing",
    ("nokaslr",): "The kernel's addresses are not randomised",
    ("norandmaps",): "Processes' addresses are not randomised",
    ("nosmep", "nosmap"): "The kernel can be made to run or use a process's memory",
    ("noexec=off", "noexec32=off", "rodata=off"): "Data can be run as code, or the kernel's code be changed",
    ("ibt=off", "cfi=off", "nousershstk", "arm64.nobti", "arm64.nopauth"): "Control flow is not checked",
    ("init_on_alloc=0", "init_on_free=0"): "Memory is not cleared, so old data can leak",
    ("hardened_usercopy=off", "hardened_usercopy=0"): "Copies to and from processes are not bounds-checked",
    ("randomize_kstack_offset=off", "randomize_kstack_offset=0"): "The kernel's stack is not randomised",
    ("selinux=0", "enforcing=0", "apparmor=0"): "Mandatory access control is not enforced",
    ("audit=0", "audit=off"): "Nothing is audited",
    ("iommu=off", "intel_iommu=off", "amd_iommu=off"): "A device can read and write any memory",
    ("iommu=pt", "iommu.passthrough=1"): "A device can read and write any memory",
}


def key(argument: str) -> str:
    """The kernel takes - and _ in a name as the same."""
    return argument.partition("=")[0].replace("-", "_")


def _bundle(value: str) -> tuple[str, list[str]]:
    """The global option and the attack vectors. Without a global option that fits, the whole value."""
    for option in _GLOBALS:
        if value == option or value.startswith(f"{option},"):
            return option, value[len(option) + 1 :].split(",") if value != option else []
    return value, []


def _parts(argument: str) -> list[str]:
    value = argument.partition("=")[2]
    return value.split(",") if key(argument) == "retbleed" else [value]


def _bundle_settings(value: str) -> Iterator[Setting]:
    option, vectors = _bundle(value)
    if option == "off":
        yield from (Setting(mitigation.name, Protection.OFF) for mitigation in mitigations.MITIGATIONS)
        return
    if option == "auto,nosmt":
        for name in ("l1tf", "mds", "tsx_async_abort", "mmio_stale_data", "retbleed"):
            yield Setting(name, Protection.ON, f"{SMT_SAFE}|^Vulnerable;")
    for vector in filter(_VECTORS.__contains__, vectors):
        left_out = "(?=.*SMT mitigations: off)" if vector == "no_cross_thread" else f"(?!.*{vector[3:]})"
        yield Setting("log", Protection.WEAKER, f"Enabled attack vectors:{left_out}")


def settings(argument: str) -> list[Setting]:
    """Empty for an argument that is no mitigation switch, or has a value that the kernel does not know."""
    if key(argument) == BUNDLE:
        return list(_bundle_settings(argument.partition("=")[2]))
    subject, values = _SWITCHES.get(key(argument), ("", {}))
    return [Setting(subject, *values[part]) for part in _parts(argument) if part in values]


def mitigation_of(argument: str) -> mitigations.Mitigation | None:
    """The one mitigation that an argument is the switch of."""
    return mitigations.BY_NAME.get(_SWITCHES.get(key(argument), ("",))[0])


def weakens(argument: str) -> bool:
    """Whether it turns any mitigation off, or partly off."""
    about_mitigations = key(argument) == BUNDLE or mitigation_of(argument) is not None
    return about_mitigations and any(setting.weakens for setting in settings(argument))


def weakened_by(arguments: Sequence[str]) -> set[str]:
    """The names of the mitigations that they turn off, or partly off."""
    own = [one for word in filter(weakens, arguments) for one in settings(word)]
    off = [mitigations.BY_NAME[one.subject] for one in own if one.level is Protection.OFF]
    return {*(one.subject for one in own), *(name for one in off for name in one.includes)}


def turns_all_off(argument: str) -> bool:
    return key(argument) == BUNDLE and _bundle(argument.partition("=")[2])[0] == "off"


def _switches_on(arch: str) -> Switches:
    return architecture_of(arch).switches | _SHARED


def is_foreign(argument: str, arch: str) -> bool:
    """Whether it is another architecture's switch."""
    return key(argument) in _SWITCHES.keys() - _switches_on(arch).keys()


def off_switch(mitigation: mitigations.Mitigation, arch: str) -> str | None:
    for name, (subject, values) in _switches_on(arch).items():
        if subject == mitigation.name:
            return "=".join(filter(None, (name, next(iter(values)))))
    return None


def list_items(name: str) -> set[str]:
    """The words that may follow a comma in this switch's value."""
    if name == BUNDLE:
        return {"nosmt", *_VECTORS}
    values = _SWITCHES.get(name, ("", {}))[1]
    return {word for value in values for word in value.split(",")[name != "retbleed" :]}


def _bundle_problem(value: str) -> tuple[str, str] | None:
    option, vectors = _bundle(value)
    if option not in _GLOBALS or not value:
        return value, suggestion(value, [*_GLOBALS[:-1], *(f"auto,{vector}" for vector in _VECTORS)])
    unknown = next((vector for vector in vectors if vector not in _VECTORS), None)
    if unknown == "nosmt":
        return unknown, "It goes straight after `auto`: `mitigations=auto,nosmt`."
    return None if unknown is None else (unknown, suggestion(unknown, _VECTORS))


def value_problem(argument: str) -> str | None:
    """The kernel ignores a misspelt name or value, and the trial would measure nothing."""
    name, (_, equals, value) = key(argument), argument.partition("=")
    if name == BUNDLE:
        found = _bundle_problem(value)
    elif name in _SWITCHES:
        values = _SWITCHES[name][1]
        if list(values) == [""]:
            return f"`{name}` takes no value" if equals else None
        unknown = next((part for part in _parts(argument) if part not in values), None)
        found = None if unknown is None else (unknown, suggestion(unknown, filter(None, values)))
    else:
        # Short names are close to many real ones. The kernel's log judges those, after the boot.
        hint = did_you_mean(name, NAMES, 0.85) if len(name) > 7 else ""
        return f"`{argument}`: the kernel has no such switch. {hint}" if hint else None
    if found and not found[0]:
        return f"`{argument}` lacks a value. {found[1]}"
    return found and f"`{argument}`: the kernel would ignore `{found[0]}`. {found[1]}"


def contradict(first: str, second: str) -> bool:
    """Which of two such switches wins differs between kernel releases."""
    one, other = mitigation_of(first), mitigation_of(second)
    if turns_all_off(first) or turns_all_off(second):
        return any(mitigation_of(word) and not weakens(word) for word in (first, second))
    levels = [[setting.level is Protection.OFF for setting in settings(word)][:1] for word in (first, second)]
    return one is not None and one is other and levels[0] != levels[1]


def overrides(new: str, inherited: str) -> bool:
    """Whether a host's own argument must go, for a variant's to mean what it says."""
    if key(new) == BUNDLE and not turns_all_off(new):
        return weakens(inherited)
    # Kept beside `nopti` but dropped beside `pti=on`, the bundle would put every other mitigation
    # into PTI's cost.
    return turns_all_off(inherited) and mitigation_of(new) is not None


def requested_pti(arguments: Sequence[str]) -> bool | None:
    """What the arguments ask of PTI, on whichever architecture takes them."""
    levels = {
        one.level for word in arguments for one in settings(word) if one.subject == mitigations.PTI.name
    }
    return True if Protection.FORCED in levels else False if Protection.OFF in levels else None


def forced_pti(arguments: Sequence[str], arch: str) -> bool | None:
    """What the arguments make of PTI; None where they leave it to the CPU and the kernel."""
    own = [word for word in arguments if not is_foreign(word, arch)]
    if not architecture_of(arch).all_off_includes_pti:
        own = [word for word in own if key(word) != BUNDLE]
    return requested_pti(own)


def _exposed_by(argument: str) -> Iterator[str]:
    yield from (text for words, text in _OTHER_PROTECTIONS.items() if argument in words)
    if turns_all_off(argument):
        yield "Every CPU vulnerability that the kernel can leave unmitigated"
    elif key(argument) == BUNDLE:
        vectors = _bundle(argument.partition("=")[2])[1]
        yield from (f"{_VECTORS[vector]}, through any CPU vulnerability" for vector in vectors)
    elif (mitigation := mitigation_of(argument)) and weakens(argument):
        partly = all(setting.level is not Protection.OFF for setting in settings(argument))
        yield "In part, " * partly + mitigation.exposes


def exposes(arguments: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(text for argument in arguments for text in _exposed_by(argument)))
