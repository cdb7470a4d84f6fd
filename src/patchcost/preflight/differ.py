"""Whether a variant can differ from the baseline on a host. One that cannot would look free."""

from patchcost.boot import proof
from patchcost.campaign import Campaign, Variant
from patchcost.host.facts import Facts
from patchcost.platforms import cmdline, mitigations, switches, sysfs
from patchcost.platforms.settings import Protection

_FEATURES = {"nopcid": "pcid", "noinvpcid": "invpcid"}


def _args(variant: Variant, facts: Facts) -> list[str]:
    return cmdline.variant_args(facts.normal[1], variant.boot_args, variant.remove_args)


def _unaffected(name: str, facts: Facts) -> bool:
    return facts.state.vulnerabilities.get(name) == mitigations.NOT_AFFECTED


def _pti(args: list[str], facts: Facts) -> bool | None:
    if facts.state.hypervisor == "xen-pv":
        return False
    forced = switches.forced_pti(args, facts.state.arch)
    if forced is not None:
        return forced
    if switches.forced_pti(facts.state.args, facts.state.arch) is None:
        return facts.state.pti
    return not _unaffected("meltdown", facts) if facts.architecture.pti_follows_meltdown else None


def _why_no_effect(argument: str, variant: Variant, facts: Facts) -> str | None:
    """Why an argument of the variant's line does nothing on this host."""
    state, mitigation = facts.state, switches.mitigation_of(argument)
    if argument in _FEATURES and _FEATURES[argument] not in state.cpu_flags and argument not in state.args:
        return f"this CPU has no {_FEATURES[argument].upper()}, so `{argument}` changes nothing"
    if mitigation is None:
        return None
    if mitigation is mitigations.PTI and state.hypervisor == "xen-pv":
        return f"a Xen PV guest never has PTI, so `{argument}` changes nothing"
    if switches.is_foreign(argument, state.arch):
        own = switches.off_switch(mitigation, state.arch)
        return f"`{argument}` is not a switch on {state.arch}" + f", which has `{own}`" * bool(own)
    if mitigation is mitigations.PTI:
        return None
    found, levels = proof.status(mitigation.name, facts), {one.level for one in switches.settings(argument)}
    if found == mitigations.NOT_AFFECTED and Protection.FORCED not in levels:
        return f"this CPU is not affected by {mitigation.name}, so `{argument}` changes nothing"
    # What the host shows now is what the kernel does by default only if nothing else has a say.
    others = [word for word in variant.boot_args if switches.settings(word) and not switches.weakens(word)]
    others += filter(switches.settings, state.args)
    by_default = not (others or variant.kernel or variant.microcode or cmdline.token(state.cmdline))
    if by_default and levels == {Protection.OFF} and found and mitigation.is_off(found):
        return f"{mitigation.name} has nothing to turn off here (`{found}`), so `{argument}` changes nothing"
    return None


def _why_unprovable(variant: Variant, facts: Facts) -> str | None:
    if variant.kernel or facts.state.kernel != facts.normal[0]:
        return None
    for word in variant.boot_args:
        mitigation = switches.mitigation_of(word)
        if mitigation and mitigation is not mitigations.PTI and proof.status(mitigation.name, facts) is None:
            return (
                f"its kernel does not report on {mitigation.name}, so nothing could show that `{word}` acted"
            )
    return None


def _effect(variant: Variant, facts: Facts) -> tuple[object, ...]:
    args = _args(variant, facts)
    pti = _pti(args, facts)

    def accounted_for(argument: str) -> bool:
        is_pti = switches.mitigation_of(argument) is mitigations.PTI
        return (is_pti and pti is not None) or bool(_why_no_effect(argument, variant, facts))

    same_kernel = variant.kernel is None or variant.kernel.release == facts.normal[0]
    # A host in a trial shows that trial's settings, not its own.
    in_trial = cmdline.token(facts.state.cmdline)
    own, own_files = ({}, {}) if in_trial else (facts.state.sysctl, facts.state.sysfs)

    def is_set(path: str, value: str) -> bool:
        # A boot argument may change what the file holds.
        return not variant.boot_args and not any(sysfs.mismatches({path: value}, own_files))

    return (
        None if same_kernel else variant.kernel,
        variant.microcode,
        pti,
        sorted(argument for argument in args if not accounted_for(argument)),
        {name: value for name, value in variant.sysctl.items() if own.get(name) != value or not same_kernel},
        {
            path: value
            for path, value in variant.sys_files.items()
            if not (same_kernel and is_set(path, value))
        },
    )


def _why_same(variant: Variant, baseline: Variant, facts: Facts) -> str:
    differing = sorted(set(_args(variant, facts)) ^ set(_args(baseline, facts)))
    if reason := next(
        filter(None, (_why_no_effect(argument, variant, facts) for argument in differing)), None
    ):
        return reason
    if not differing:
        return "the host already has these settings, so it is the same as the baseline"
    if _pti(_args(variant, facts), facts):
        return "PTI is on in the baseline too"
    cause = "Meltdown does not affect this CPU, so " if _unaffected("meltdown", facts) else ""
    return f"{cause}PTI is off in both this variant and the baseline; `pti=on` forces it on"


def skipped(campaign: Campaign, facts: Facts) -> dict[str, str]:
    """Variant → why measuring it on this host would say nothing."""
    baseline = campaign.variants[campaign.baseline]
    found = {}
    for name, variant in campaign.variants.items():
        if name == campaign.baseline or variant.control:
            continue
        # Without its nopcid, a variant such as [pti=on, nopcid] would measure PTI under another name.
        features = (
            word for word in variant.boot_args if word in _FEATURES and word not in baseline.boot_args
        )
        if reason := next(
            filter(None, (_why_no_effect(word, variant, facts) for word in features)),
            _why_unprovable(variant, facts),
        ):
            found[name] = reason
        elif _effect(variant, facts) == _effect(baseline, facts):
            found[name] = _why_same(variant, baseline, facts)
    return found


def warnings(campaign: Campaign, facts: Facts) -> list[str]:
    return [
        f"{name} boots without the host's own `{' '.join(dropped)}`, which would contradict it."
        for name, variant in campaign.variants.items()
        if (dropped := cmdline.stripped(facts.normal[1], variant.boot_args))
    ]
