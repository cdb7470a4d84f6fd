"""Read a campaign file and refuse, before any host is touched, what could not work."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from patchcost import workloads
from patchcost.campaign import bisection, screening
from patchcost.campaign.model import Campaign, Kernel, Microcode, Tuning, Variant
from patchcost.platforms import PACKAGE_SUFFIXES, sysfs
from patchcost.support import yamlfile
from patchcost.support.yamlfile import Place
from patchcost.workloads import Workload
from patchcost_analysis.inputs.suggestions import suggestion
from patchcost_analysis.stats.grouping import grouped

Problems = Iterator[tuple[Place, str]]
NAMED_CONFIGS = ("target", "defconfig", "tinyconfig")


@dataclass(frozen=True)
class Mode:
    """How the command line cuts a campaign down."""

    smoke: bool = False
    as_is: bool = False
    baseline_only: bool = False
    rehearse: bool = False

    @property
    def one_variant(self) -> bool:
        return self.as_is or self.baseline_only or self.rehearse


@dataclass(frozen=True)
class Loaded:
    """A checked campaign. Its paths are absolute, and its controls have the baseline's settings."""

    campaign: Campaign
    workloads: list[Workload]
    text: str
    folder: Path
    mode: Mode

    def boots(self, variants: Iterable[str]) -> list[list[str]]:
        """These variants, with those together that take turns in one boot."""
        campaign = self.campaign
        # A process that outlives a trial could carry its settings into the next, as huge pages do.
        may_share = campaign.share_boots and all(one.starts_its_processes for one in self.workloads)

        def key(name: str) -> object:
            variant = campaign.variants[name]
            # A control is there to show how boots differ.
            is_alone = (
                not may_share or variant.control or variant.windows or sysfs.leave_traces(variant.files)
            )
            return name if is_alone else variant.boot_settings

        return list(grouped((key(name), name) for name in variants).values())


def _variant_problems(campaign: Campaign, mode: Mode, needs_two: bool) -> Problems:
    if campaign.baseline not in campaign.variants:
        hint = suggestion(campaign.baseline, campaign.variants)
        yield ("baseline",), f"`{campaign.baseline}` is not a variant. {hint}"
        return
    if len(campaign.variants) == 1 and campaign.boot != "none" and needs_two:
        yield (
            ("variants",),
            "there is nothing to compare: add a variant, or pass --baseline-only to only measure",
        )
    if campaign.blocks == "auto" and campaign.each_host:
        yield ("each_host",), "`blocks: auto` counts a class's blocks together, so its hosts must share them"
    if mode.rehearse and campaign.boot == "none":
        yield ("boot",), "`none` boots nothing, so there is nothing to rehearse"
    if slow := campaign.remedies_for:
        others = [
            name for name, one in campaign.variants.items() if name != campaign.baseline and not one.control
        ]
        if slow not in others:
            yield (
                ("remedies_for",),
                f"`{slow}` is not a variant that could be slower. {suggestion(slow, others)}",
            )
    baseline = campaign.variants[campaign.baseline]
    seen = {baseline.settings: campaign.baseline}
    for name, variant in campaign.variants.items():
        place, changes = ("variants", name), variant.settings != Variant().settings
        if not re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,63}", name, re.ASCII):
            yield place, "a variant's name is up to 64 letters, digits and . + - _"
        if campaign.boot == "none" and changes:
            yield place, "`boot: none` measures a host as it stands, so a variant can change nothing"
        if campaign.boot == "kexec" and variant.microcode:
            yield place, "microcode stays loaded across kexec, so it would reach the other variants"
        if name == campaign.baseline:
            if variant.control:
                yield place, "the baseline cannot be its own control"
        elif variant.control:
            if changes and variant.settings != baseline.settings:
                yield place, "a control repeats the baseline; give it `control: true` alone"
        elif (twin := seen.setdefault(variant.settings, name)) != name:
            yield place, f"it is the same as `{twin}`. For an A/A check of the baseline, add `control: true`"


def _located(variant: Variant, folder: Path) -> Variant:
    def absolute(name: str) -> str:
        return str((folder / Path(name).expanduser()).resolve())

    def located(kernel: Kernel) -> Kernel:
        config = kernel.base_config
        paths = {
            "files": [absolute(name) for name in kernel.files],
            "source": kernel.source and absolute(kernel.source),
            "base_config": config if config in NAMED_CONFIGS else absolute(config),
            "groups": {group: located(one) for group, one in kernel.groups.items()},
        }
        return kernel.model_copy(update=paths)

    microcode = variant.microcode
    if microcode and microcode.file:
        microcode = Microcode(file=absolute(microcode.file))
    return variant.model_copy(
        update={"kernel": variant.kernel and located(variant.kernel), "microcode": microcode}
    )


def _file_problems(campaign: Campaign) -> Problems:
    for name, variant in campaign.variants.items():
        if variant.microcode and variant.microcode.file and not Path(variant.microcode.file).exists():
            yield ("variants", name, "microcode"), f"{variant.microcode.file} does not exist"
    for name, kernel in ((key, one) for key, given in campaign.kernels.items() for one in given.choices):
        place = ("variants", name, "kernel")
        for path in filter(None, [*kernel.files, kernel.source, kernel.base_config]):
            if path not in NAMED_CONFIGS and not Path(path).exists():
                yield place, f"{path} does not exist"
        if kernel.files and {Path(file).suffix for file in kernel.files} not in [
            {s} for s in PACKAGE_SUFFIXES
        ]:
            yield place, f"`files` are all {' or all '.join(PACKAGE_SUFFIXES)}"


def _resolved(campaign: Campaign, folder: Path) -> Campaign:
    variants = {name: _located(variant, folder) for name, variant in campaign.variants.items()}
    for name, variant in variants.items():
        if variant.control:
            own = {"control": True, "description": variant.description}
            variants[name] = variants[campaign.baseline].model_copy(update=own)
    return campaign.model_copy(update={"variants": variants})


def _cut_down(campaign: Campaign, mode: Mode) -> Campaign:
    changes: dict[str, object] = {}
    if mode.one_variant or mode.smoke:
        changes |= {"bisect": None, "remedies_for": None, "screen": False}
    if mode.one_variant:
        blocks = 6 if campaign.blocks == "auto" else campaign.blocks
        baseline = {campaign.baseline: campaign.variants[campaign.baseline]}
        changes |= {"variants": baseline, "attribution": False, "each_host": True, "blocks": blocks}
    if mode.as_is:
        changes |= {"boot": "none", "baseline": "as-is", "variants": {"as-is": Variant()}}
    if mode.rehearse:
        changes |= {"variants": {campaign.baseline: Variant()}, "tuning": Tuning(), "profile": False}
    if mode.smoke:
        changes |= {"blocks": 1, "runs": 1, "each_host": True}
    return campaign.model_copy(update=changes)


def load(
    path: Path, folder: Path | None = None, mode: Mode | None = None, *, needs_two_variants: bool = True
) -> Loaded:
    """Relative paths in the campaign start at `folder`, by default the file's own."""
    folder, mode = (folder or path.parent).resolve(), mode or Mode()
    document = yamlfile.read(path)
    campaign = document.validate(Campaign)
    problems = list(_variant_problems(campaign, mode, needs_two_variants and not mode.one_variant))
    chosen: list[Workload] = []
    for index, use in enumerate(campaign.workloads):
        try:
            workload = workloads.choose(use.use, use.params, use.name, folder, mode.smoke)
        except workloads.ChoiceError as error:
            problems += [(("workloads", index, *place), message) for place, message in error.problems]
            continue
        if workload.name in (other.name for other in chosen):
            problems.append((("workloads", index), f"`{workload.name}` is used twice; give one a `name`"))
        chosen.append(workload)
    document.refuse(problems or (list(bisection.problems(campaign, chosen)) if campaign.bisect else []))
    document.refuse(list(screening.problems(campaign)) if campaign.screen else [])
    campaign = _cut_down(campaign, mode)
    campaign = screening.with_pairs(campaign) if campaign.screen else campaign
    campaign = _resolved(bisection.with_candidates(campaign) if campaign.bisect else campaign, folder)
    document.refuse(list(_file_problems(campaign)))
    campaign = bisection.with_subjects(campaign)
    return Loaded(campaign, [] if mode.rehearse else chosen, document.text, folder, mode)
