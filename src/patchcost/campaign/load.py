"""Read a campaign file and refuse, before any host is touched, what could not work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from patchcost import workloads, yamlfile
from patchcost.campaign.model import Campaign, Kernel, Variant
from patchcost.workloads import Workload
from patchcost.yamlfile import Place, suggestion

Problems = Iterator[tuple[Place, str]]
NAMED_CONFIGS = ("target", "defconfig", "tinyconfig")


@dataclass(frozen=True)
class Mode:
    """How the command line cuts a campaign down."""

    smoke: bool = False
    as_is: bool = False


@dataclass(frozen=True)
class Loaded:
    """A checked campaign. Its paths are absolute, and its controls have the baseline's settings."""

    campaign: Campaign
    workloads: list[Workload]
    text: str
    folder: Path
    mode: Mode


def _variant_problems(campaign: Campaign) -> Problems:
    if campaign.baseline not in campaign.variants:
        hint = suggestion(campaign.baseline, campaign.variants)
        yield ("baseline",), f"`{campaign.baseline}` is not a variant. {hint}"
        return
    if len(campaign.variants) == 1 and campaign.boot != "none":
        yield ("variants",), "there is nothing to compare: add a variant, or set `boot: none` to only measure"
    baseline = campaign.variants[campaign.baseline]
    seen = [(campaign.baseline, baseline)]
    for name, variant in campaign.variants.items():
        place, changes = ("variants", name), variant.settings != Variant().settings
        if not re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,63}", name, re.ASCII):
            yield place, "a variant's name is up to 64 letters, digits and . + - _"
        if campaign.boot == "none" and changes:
            yield place, "`boot: none` measures a host as it stands, so a variant can change nothing"
        if name == campaign.baseline:
            if variant.control:
                yield place, "the baseline cannot be its own control"
        elif variant.control:
            if changes and variant.settings != baseline.settings:
                yield place, "a control repeats the baseline; give it `control: true` alone"
        elif twin := next((other for other, earlier in seen if earlier.settings == variant.settings), None):
            yield place, f"it is the same as `{twin}`. For an A/A check of the baseline, add `control: true`"
        else:
            seen.append((name, variant))


def _located(kernel: Kernel, folder: Path) -> Kernel:
    def absolute(name: str) -> str:
        return str((folder / Path(name).expanduser()).resolve())

    config = kernel.base_config
    return kernel.model_copy(
        update={
            "files": [absolute(name) for name in kernel.files],
            "source": kernel.source and absolute(kernel.source),
            "base_config": config if config in NAMED_CONFIGS else absolute(config),
        }
    )


def _kernel_problems(campaign: Campaign) -> Problems:
    for name, kernel in campaign.kernels.items():
        place = ("variants", name, "kernel")
        for path in filter(None, [*kernel.files, kernel.source, kernel.base_config]):
            if path not in NAMED_CONFIGS and not Path(path).exists():
                yield place, f"{path} does not exist"
        if kernel.files and {Path(file).suffix for file in kernel.files} not in ({".deb"}, {".rpm"}):
            yield place, "`files` are all .deb or all .rpm"


def _resolved(campaign: Campaign, folder: Path) -> Campaign:
    variants = {
        name: variant.model_copy(update={"kernel": variant.kernel and _located(variant.kernel, folder)})
        for name, variant in campaign.variants.items()
    }
    for name, variant in variants.items():
        if variant.control:
            own = {"control": True, "description": variant.description}
            variants[name] = variants[campaign.baseline].model_copy(update=own)
    return campaign.model_copy(update={"variants": variants})


def _cut_down(campaign: Campaign, mode: Mode) -> Campaign:
    changes: dict[str, object] = {"blocks": 1, "runs": 1} if mode.smoke else {}
    if mode.as_is:
        changes |= {
            "boot": "none",
            "baseline": "as-is",
            "variants": {"as-is": Variant()},
            "attribution": False,
        }
    return campaign.model_copy(update=changes)


def load(path: Path, folder: Path | None = None, mode: Mode | None = None) -> Loaded:
    """Relative paths in the campaign start at `folder`, by default the file's own."""
    folder, mode = (folder or path.parent).resolve(), mode or Mode()
    document = yamlfile.read(path)
    campaign = document.validate(Campaign)
    problems = list(_variant_problems(campaign))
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
    document.refuse(problems)
    campaign = _resolved(_cut_down(campaign, mode), folder)
    document.refuse(list(_kernel_problems(campaign)))
    return Loaded(campaign, chosen, document.text, folder, mode)
