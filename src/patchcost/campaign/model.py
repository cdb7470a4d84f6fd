"""The campaign file's keys. The JSON Schema and the reference tables are generated from these."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from patchcost.campaign import values
from patchcost.platforms import PACKAGE_SUFFIXES, cmdline, switches, sysfs
from patchcost.platforms.windows import SETTINGS, Setting, SettingName
from patchcost.support.yamlfile import Strict
from patchcost_analysis.comparison import auto_plan
from patchcost_analysis.results.settings import DEBUGFS, SYSCTL, SYSFS
from patchcost_analysis.stats import step_budget

BootChoice = Literal["auto", "grub", "systemd-boot", "kexec", "none"]
# A bisection keeps no more kernels than this on its target, so that /boot does not fill.
MOST_BISECT_KERNELS = 4


class Kernel(Strict):
    """A kernel: exactly one of `release`, `package`, `files`, `source` and `groups`."""

    release: values.Release | None = Field(None, description="A release that is installed on the targets.")
    package: values.Package | None = Field(
        None, description="An apt or dnf package, a meta-package, or `latest`."
    )
    also: list[values.Package] = Field([], description="With `package`: further packages of that kernel.")
    files: list[str] = Field([], description="Local .deb or .rpm files, pushed from the controller.")
    source: str | None = Field(None, description="A source tree or tarball, built once into a package.")
    commit: values.Revision | None = Field(
        None, description="With `source`, a git repository: the commit or tag to build, not the work tree."
    )
    base_config: str = Field(
        "target",
        description="With `source`: `target` (the running kernel's), `defconfig`, `tinyconfig`, or a file.",
    )
    config: dict[values.ConfigKey, values.ConfigValue] = Field(
        {}, description="With `source`: config symbols to set, such as `PAGE_TABLE_ISOLATION: n`."
    )
    groups: dict[values.Text, "AnyKernel"] = Field(
        {}, description="Inventory group → kernel. A host takes the first that it is in; `all` matches any."
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(map(bool, (self.release, self.package, self.files, self.source, self.groups))) != 1:
            raise ValueError("give exactly one of `release`, `package`, `files`, `source` and `groups`")
        if any(kernel.groups for kernel in self.groups.values()):
            raise ValueError("`groups` cannot be nested")
        if self.also and not self.package:
            raise ValueError("`also` needs `package`")
        if not self.source and (self.commit or self.config or self.base_config != "target"):
            raise ValueError("`commit`, `config` and `base_config` need `source`")
        return self

    @property
    def choices(self) -> list["Kernel"]:
        return list(self.groups.values()) or [self]

    @property
    def identity(self) -> str:
        """Equal for two kernels that install the same thing, in whatever order that was written."""
        keys = self.model_dump(exclude_defaults=True)
        return json.dumps(keys | {"also": sorted(self.also), "files": sorted(self.files)}, sort_keys=True)

    @property
    def label(self) -> str:
        names = [Path(name).name for name in [*self.files, self.source] if name] + [self.commit or ""] * bool(
            self.commit
        )
        settings = [f"{symbol}={value}" for symbol, value in self.config.items()]
        return self.release or self.package or " ".join(names + settings[:4] + ["..."] * (len(settings) > 4))


def _kernel_shorthand(value: object) -> object:
    if not isinstance(value, str | float):
        return value
    text = str(value)
    if text.endswith(PACKAGE_SUFFIXES):
        return {"files": [text]}
    return {"release" if text[:1].isdigit() else "package": text}


AnyKernel = Annotated[Kernel, BeforeValidator(_kernel_shorthand, json_schema_input_type=Kernel | str)]
Kernel.model_rebuild()


class Microcode(Strict):
    """Microcode for a trial to load early: a `package` or a `file`."""

    package: values.Package | None = Field(
        None, description="An apt or dnf package: downloaded, never installed."
    )
    file: str | None = Field(
        None, description="A .deb or .rpm, a vendor's update file, or a folder of those updates."
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.package) == bool(self.file):
            raise ValueError("give exactly one of `package` and `file`")
        return self

    @property
    def label(self) -> str:
        return self.package or Path(self.file or "").name


def _microcode_shorthand(value: object) -> object:
    if not isinstance(value, str):
        return value
    return {"file" if "/" in value or value.endswith((*PACKAGE_SUFFIXES, ".bin")) else "package": value}


class Tuning(Strict):
    """Applied alike in every trial, and undone."""

    governor: values.Name | None = Field(
        None, description="The CPU frequency governor, such as `performance`."
    )
    turbo: bool | None = Field(None, description="Whether the CPUs may run above their base frequency.")
    pin: values.Cpus | None = Field(
        None, description="The target's CPUs to keep the workloads on, such as `2-7`."
    )

    @property
    def last_cpu(self) -> int:
        return max(map(int, re.findall(r"\d+", self.pin or "0")))


class Expect(Strict):
    """Further state that a trial must show, or it fails."""

    kernel: values.Text | None = Field(None, description="A pattern for the release, such as `6.12.*`.")
    pti: bool | None = Field(None, description="Whether page-table isolation is on.")
    pcid: bool | None = Field(None, description="Whether the kernel has PCID.")
    cpu_count: int | None = Field(None, ge=1, description="The number of CPUs online.")
    cpu_flags: dict[str, bool] = Field({}, description="Flag in /proc/cpuinfo → whether it is there.")
    vulnerabilities: dict[str, str] = Field({}, description="File in sysfs → text that it must contain.")


class Variant(Strict):
    """One configuration to boot. An empty one is the host as it is."""

    description: str = Field("", description="Shown in the report.")
    boot_args: values.Arguments = Field([], description="Kernel arguments to add: a list, or one string.")
    remove_args: values.Removals = Field([], description="Inherited arguments to drop: NAME or NAME=VALUE.")
    sysctl: dict[values.SysctlKey, values.KernelValue] = Field({}, description="Set after each trial boot.")
    sysfs: dict[values.SysfsKey, values.KernelValue] = Field(
        {}, description="The same, for files under /sys. `*` in a path matches any name."
    )
    debugfs: dict[values.DebugfsKey, values.KernelValue] = Field(
        {}, description="The same, for files under /sys/kernel/debug."
    )
    kernel: Annotated[
        Kernel | None, BeforeValidator(_kernel_shorthand, json_schema_input_type=Kernel | str | None)
    ] = Field(None, description="A kernel; a bare word is a release, a package or one package file.")
    microcode: Annotated[
        Microcode | None, BeforeValidator(_microcode_shorthand, json_schema_input_type=Microcode | str | None)
    ] = Field(None, description="Microcode to load; a bare word is a package, and a path a file.")
    windows: SettingName | None = Field(
        None, description="The mitigations on Windows targets, which then ignore the variant's other keys."
    )
    expect: Expect = Field(Expect(), description="Further state to prove.")
    control: bool = Field(False, description="An A/A variant: the baseline again, to check the rig.")

    @model_validator(mode="after")
    def _not_added_and_removed(self) -> Self:
        for argument in self.boot_args:
            if argument in self.remove_args:
                raise ValueError(f"`{argument}` is in both boot_args and remove_args")
        if len(" ".join(self.boot_args)) > cmdline.MAX_LENGTH:
            raise ValueError(f"boot_args are longer than a kernel command line ({cmdline.MAX_LENGTH})")
        return self

    @property
    def sys_files(self) -> dict[str, str]:
        """`sysfs` and `debugfs`, by whole path."""
        roots = {SYSFS: self.sysfs, DEBUGFS: self.debugfs}
        return {root + name: value for root, own in roots.items() for name, value in own.items()}

    @property
    def files(self) -> dict[str, str]:
        """All that it sets after the boot, by whole path."""
        return {
            SYSCTL + name.replace(".", "/"): value for name, value in self.sysctl.items()
        } | self.sys_files

    @property
    def windows_setting(self) -> Setting | None:
        return SETTINGS.get(self.windows or "")

    @property
    def registry(self) -> dict[str, int]:
        return self.windows_setting.values if self.windows_setting else {}

    @property
    def exposes(self) -> list[str]:
        like = self.windows_setting.like if self.windows_setting else ()
        return switches.exposes([*self.boot_args, *sysfs.as_arguments(self.sys_files), *like])

    @property
    def boot_settings(self) -> tuple[object, ...]:
        """What it takes a reboot to change."""
        lists = self.boot_args, self.remove_args, self.registry.items()
        return *map(frozenset, lists), self.kernel and self.kernel.identity, self.microcode

    @property
    def settings(self) -> tuple[object, ...]:
        """All that it changes on a host."""
        return *self.boot_settings, frozenset(self.files.items())


class Use(Strict):
    """A workload with its parameters."""

    use: values.Name = Field(description="The workload: one of ours, or a folder beside the campaign.")
    name: values.Name | None = Field(None, description="Its name in the report, to use one workload twice.")
    params: dict[str, values.Scalar] = Field({}, description="Its parameters.")


def _use_shorthand(value: object) -> object:
    return {"use": value} if isinstance(value, str | bool) else value


UseOrName = Annotated[Use, BeforeValidator(_use_shorthand, json_schema_input_type=Use | str)]


class Bisect(Strict):
    """The kernels between the baseline's and the other variant's. `patchcost bisect` writes this."""

    kernels: list[AnyKernel] = Field([], description="Those between the two, the oldest first.")
    commits: list[values.Revision] = Field([], description="The same, as commits of the baseline's `source`.")
    metric: values.Text | None = Field(None, description="What is worse. Default: the case's main figure.")
    max_boots: int | None = Field(
        None, ge=step_budget.FEWEST_BOOTS, le=1000, description="Default: twice the usual number, and four."
    )


class Campaign(Strict):
    """A patchcost campaign."""

    name: values.Text = Field(description="The report's title.")
    description: str = Field("", description="For whoever reads the file.")
    baseline: values.Name = Field(description="The variant that the others are compared with.")
    variants: dict[values.Text, Variant] = Field(description="Name → variant.", min_length=1)
    workloads: list[UseOrName] = Field(description="Names, or mappings with `use`.", min_length=1)
    blocks: values.Blocks = Field(
        6,
        description="Boots of each variant in each host class; a verdict takes 3. `auto` stops early.",
    )
    each_host: bool = Field(False, description="Every target runs all the blocks, instead of sharing them.")
    max_parallel: int | None = Field(
        None, ge=1, description="The most targets out of service at once. Default: all."
    )
    tuning: Tuning = Field(Tuning(), description="Governor, turbo and pinning.")
    runs: int = Field(
        3, ge=1, le=1000, description="Runs of each case in each boot; with `blocks: auto`, the most."
    )
    margin: values.Percent = Field(2.0, description="The change too small to matter, in percent.")
    seed: int | None = Field(None, ge=0, description="Fixes the order of trials. Default: random, recorded.")
    boot: BootChoice = Field("auto", description="The boot method. `none` measures hosts as they stand.")
    share_boots: bool = Field(
        True, description="Variants that differ only in settings take turns in one boot of each block."
    )
    profile: bool = Field(False, description="Add a run of each case under perf, outside the statistics.")
    attribution: bool = Field(False, description="Rank the mitigations that the variants turn off by cost.")
    screen: bool = Field(
        False,
        description="With `attribution`: boot them in pairs, then the two costliest alone for `blocks`.",
    )
    remedies_for: values.Name | None = Field(
        None, description="A slower variant. Report how much of its loss each of the others wins back."
    )
    bisect: Bisect | None = Field(None, description="Find the kernel that brought a loss, on one target.")

    # In a screening: each variant that it added → the two whose switches that has.
    _pairs: dict[str, tuple[str, str]] = PrivateAttr({})

    @property
    def pairs(self) -> dict[str, tuple[str, str]]:
        return self._pairs

    def with_pairs(self, variants: dict[tuple[str, str], Variant]) -> Self:
        added = {"+".join(pair): variant for pair, variant in variants.items()}
        campaign = self.model_copy(update={"variants": self.variants | added})
        campaign._pairs = dict(zip(added, variants, strict=True))
        return campaign

    def first_block(self, variants: Iterable[str]) -> list[str]:
        """Those of these variants that are scheduled from the start."""
        paired = {name for pair in self.pairs.values() for name in pair}
        return [name for name in self.up_front(variants) if name not in paired]

    @property
    def max_boots(self) -> int:
        """Of a bisection, once its candidates are its variants."""
        return (self.bisect and self.bisect.max_boots) or step_budget.default_budget(len(self.variants))

    def up_front(self, variants: Iterable[str]) -> list[str]:
        """Those of these variants whose kernels are installed before the first trial."""
        ends = self.baseline, next(reversed(self.variants))
        return [name for name in variants if name in ends or not self.bisect]

    @property
    def most_blocks(self) -> int:
        return self.blocks + self.screen if isinstance(self.blocks, int) else auto_plan.MOST_BLOCKS

    @property
    def kernels(self) -> dict[str, Kernel]:
        """Variant → its kernel, for those that name one."""
        return {name: variant.kernel for name, variant in self.variants.items() if variant.kernel}

    @property
    def sysctls(self) -> list[str]:
        return sorted({name for variant in self.variants.values() for name in variant.sysctl})

    @property
    def sys_files(self) -> list[str]:
        return sorted({path for variant in self.variants.values() for path in variant.sys_files})
