"""Can this target be booted into each variant, and back?"""

from collections.abc import Iterator
from pathlib import Path

from patchcost import boot
from patchcost.campaign import Campaign, Kernel, Microcode
from patchcost.campaign.model import MOST_BISECT_KERNELS
from patchcost.host.facts import Facts
from patchcost.kernels import bootable, microcode, packages
from patchcost.platforms import NO_PACKAGE_MANAGER, PACKAGE_SUFFIXES, cmdline, sysfs
from patchcost.preflight.findings import Host
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results.settings import SYSFS

_MODULES_MIB = 600  # a distribution kernel's modules, and its package beside them


def _kernel_problems(kernel: Kernel, facts: Facts, method: str) -> Iterator[str]:
    is_unsigned = kernel.source or "-unsigned" in (kernel.package or "")
    if kernel.release:
        yield from bootable.problems(facts, kernel.release, method)
    elif is_unsigned and (rule := bootable.signature_rule(facts, method)):
        yield f"{rule}, and {kernel.package or 'a kernel built from source'} is not signed"
    elif facts.family is None:
        yield f"kernels are {NO_PACKAGE_MANAGER}"
    # What `latest` came to was not looked up under its own name, and is known to be there.
    elif kernel.package and packages.was_looked_up(kernel.package, facts):
        try:
            packages.from_name(kernel.package, facts)
        except WorkError as error:
            yield str(error)
    elif kernel.files and Path(kernel.files[0]).suffix != facts.family.suffix:
        yield f"it takes {facts.family.suffix} files, not {Path(kernel.files[0]).name}"
    elif kernel.source and kernel.base_config == "target" and not facts.text("config"):
        yield "its kernel's config is in neither /boot nor /proc; set `base_config`"


def _microcode_problems(name: str, wanted: Microcode, facts: Facts) -> Iterator[str]:
    if facts.state.hypervisor:
        yield f"it is a virtual machine, whose microcode is its hypervisor's, so {name} cannot load any"
        return
    try:
        cpu, suffix = microcode.Cpu.of(facts), Path(wanted.file or "").suffix
        if wanted.file and suffix not in PACKAGE_SUFFIXES:
            microcode.early_initrd(microcode.read(Path(wanted.file)), cpu)
        elif facts.family is None or (wanted.file and suffix != facts.family.suffix):
            yield f"it cannot unpack {wanted.label}; give {name} the update as a plain file"
    except WorkError as error:
        yield f"{name}: {error}"


def _space_problems(facts: Facts, installs: int) -> Iterator[str]:
    running = facts.kernel_files(facts.normal[0])
    # Newer kernels are larger, and an initrd is written beside the old one before it replaces it.
    boot_kib = 1024 + (2 * running.size_kib * installs if running else 0)
    for path, needed in (("/boot", boot_kib), ("/lib/modules", _MODULES_MIB * 1024 * installs)):
        space = facts.space(path)
        if space and space.free_kib < needed:
            what = f"installing {installs} kernel{'s' * (installs > 1)}" if installs else "the trial's entry"
            yield f"{path} has {space.free_kib // 1024} MiB free, and {what} needs {needed // 1024} MiB"


def problems(campaign: Campaign, host: Host) -> Iterator[str]:
    facts = host.facts
    kernels = list({repr(kernel): kernel for kernel in campaign.kernels.values()}.values())
    installs = sum(not kernel.release for kernel in kernels)
    installs = min(installs, MOST_BISECT_KERNELS) if campaign.bisect else installs
    method = boot.choose(campaign.boot, facts)
    if method is None:
        wanted = "GRUB or systemd-boot" if campaign.boot == "auto" else campaign.boot
        yield f"it does not boot through {wanted}. `boot: kexec` needs no loader, and `boot: none` no reboot"
    else:
        yield from method.problems(installs > 0)
    if problem := host.power.get("problem"):
        yield f"its `power_cycle` would not work: {problem}"
    if facts.text("kexec_on_reboot"):
        yield "LOAD_KEXEC in /etc/default/kexec makes its reboots skip the boot loader; set it to false"
    if facts.kernel_files(facts.normal[0]) is None:
        yield f"its running kernel, {facts.normal[0]}, is not in /boot, so it could not come back to it"
    if cmdline.token(facts.state.cmdline) and not facts.record:
        yield "it is in a trial boot that no campaign owns; reboot it"
    for kernel in kernels:
        yield from _kernel_problems(kernel, facts, campaign.boot)
    yield from _space_problems(facts, installs)
    for name, variant in campaign.variants.items():
        args = cmdline.trial_args(
            facts.normal[1], variant.boot_args, variant.remove_args, "0" * 16, facts.systemd
        )
        if len(" ".join(args)) > cmdline.MAX_LENGTH:
            yield f"the command line of {name} would be over {cmdline.MAX_LENGTH} characters"
        if variant.microcode:
            yield from _microcode_problems(name, variant.microcode, facts)
        for key in () if variant.kernel else variant.sysctl:
            if key not in facts.state.sysctl:
                yield f"it has no sysctl {key}, which {name} sets"
        # debugfs may not be mounted until the trial, and a boot argument may bring a file.
        for path in () if variant.kernel or variant.boot_args else variant.sysfs:
            if not sysfs.matching(SYSFS + path, facts.state.sysfs):
                yield f"it has no {SYSFS}{path}, which {name} sets"
        if variant.debugfs and facts.locked_down:
            yield f"its kernel is locked down, so {name} cannot write to debugfs"


def hang_recovery(host: Host) -> str:
    """Which hangs it comes back from with nobody's help."""
    switch = host.power.get("kind")
    last_resort = f"ends in a power cycle, through {switch}" if switch else "needs someone to cut the power"
    return boot.system_of(host.facts).hang_recovery(last_resort)


def warnings(campaign: Campaign, facts: Facts) -> Iterator[str]:
    loader = boot.loader_of(facts)
    if loader and not loader.boots_normal_kernel():
        yield (
            f"Its default boot is not the running kernel, {facts.normal[0]}. Reboots land on the running one "
            "until it is restored, and on its default after that."
        )
    for name, variant in campaign.variants.items():
        for pattern in variant.remove_args:
            if not any(cmdline.matches(pattern, word) for word in cmdline.own_args(facts.normal[1])):
                yield f"{name} removes `{pattern}`, which is not on its command line."
