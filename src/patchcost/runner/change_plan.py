"""What a change approval board asks for, as Markdown."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from patchcost import boot
from patchcost.campaign import Kernel
from patchcost.host import managers
from patchcost.host.changed_files import declared
from patchcost.host.facts import Facts
from patchcost.kernels import microcode, packages
from patchcost.preflight import Host
from patchcost.runner import records
from patchcost.runner.plan import Plan
from patchcost.workloads import needs
from patchcost.workloads.model import Side
from patchcost_analysis.document.escaping import code_span, escape
from patchcost_analysis.inputs.durations import duration


class _Markdown(str):
    """Text that is Markdown already. All other text may hold a user's names, and is escaped."""


def _code(text: str, pattern: str = "{}") -> _Markdown:
    return _Markdown(pattern.format(code_span(text)))


def _text(cell: object) -> str:
    return cell if isinstance(cell, _Markdown) else escape(str(cell))


def _table(heading: list[str], rows: Iterable[Iterable[object]]) -> list[str]:
    lines = [[re.sub(r"(?<!\\)\|", r"\\|", _text(cell)) for cell in row] for row in rows]
    if not lines:
        return ["None."]
    return [f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *lines)]


def _by_hosts(items: Iterable[tuple[str, tuple[str, ...]]]) -> list[tuple[str, ...]]:
    """One row for each thing, with the hosts that it concerns."""
    hosts: dict[tuple[str, ...], dict[str, None]] = {}
    for host, item in items:
        hosts.setdefault(item, {})[host] = None
    return [(*item, ", ".join(names)) for item, names in hosts.items()]


def _hosts(plan: Plan) -> Iterator[tuple[object, ...]]:
    for estimate, trials in plan.work:
        host, reboots, away = estimate.host, estimate.reboots(trials), duration(estimate.whole(trials))
        yield host.name, host.host_class, host.facts.normal[0], host.boot_method, reboots, away
    for host in plan.findings.load_hosts:
        yield host.name, "load host", host.facts.normal[0], "", 0, ""


def _variants(plan: Plan) -> Iterator[tuple[str, ...]]:
    for name, variant in plan.loaded.campaign.variants.items():
        record = records.of_variant(name, plan.loaded.campaign, plan.findings.targets)
        settings = [
            *record.boot_args,
            *(
                f"{key}={value}"
                for key, value in {**record.sysctl, **record.sysfs, **variant.registry}.items()
            ),
        ]
        yield name, record.kernel or "its own", " ".join(settings), record.microcode


def _kernel_packages(facts: Facts, kernel: Kernel) -> list[str]:
    if kernel.source:
        return [f"a kernel built from {kernel.label}"]
    if not (name := kernel.package):
        return [Path(file).name for file in kernel.files]
    found = packages.from_name(name, facts) if packages.was_looked_up(name, facts) else None
    return [name] if found is None else [] if found.release in facts.own_releases else found.packages


def _packages(plan: Plan, host: Host, side: Side) -> Iterator[tuple[str, str]]:
    campaign, facts = plan.loaded.campaign, host.facts
    tools = needs.missing(
        facts, plan.loaded.workloads, side, boot.tools(campaign.boot, facts) if side == "target" else {}
    )
    extra = [*needs.profiler(facts) * campaign.profile, *host.python] if side == "target" else []
    for name in sorted({*filter(None, tools.values()), *extra}):
        afterwards = "stays" if host.keep_packages else "removed"
        yield _code(name, "{}, and what it depends on"), f"{afterwards}; no service is started or enabled"
    for kernel in (host.kernels[name] for name in host.variants if name in host.kernels):
        for name in [*_kernel_packages(facts, kernel), *kernel.also]:
            yield _code(name), "removed, with its module packages; never the default boot"


def _files(plan: Plan, host: Host, side: Side) -> Iterator[tuple[str, str]]:
    campaign, facts, workloads = plan.loaded.campaign, host.facts, plan.loaded.workloads
    yield host.site.state_dir, "the lock, the undo record, and the workloads' programs and data"
    for path in needs.settings(facts, workloads, side):
        yield path, "keeps an installation from side effects"
    of_packages = declared(facts.family.scripts[-1]) if facts.family else {}
    kernel_guard = of_packages.pop("KERNEL_GUARD", None)
    if any(_packages(plan, host, side)):
        yield from of_packages.values()
    if side == "client":
        return
    yield from ((host.site.folder(one), "data") for one in workloads if one.directory)
    for unit in host.held_units:
        yield from declared("managers/hold.sh", {"unit": unit}).values()
    method = boot.choose(campaign.boot, facts)
    if method and method.script:
        yield from method.changed_files()
        yield from [kernel_guard] if kernel_guard else []
    if method and method.loader:
        of_loader = declared(f"boot/{method.loader.script}", method.loader.setup(installs=False))
        yield from ((path, why) for path, why in of_loader.values() if path)
    if any(campaign.variants[name].microcode for name in host.variants):
        yield from declared("microcode/place.sh", {"NAME": microcode.INITRD_NAME.format("*")}).values()


def _protections(plan: Plan) -> Iterator[tuple[str, tuple[str, ...]]]:
    campaign = plan.loaded.campaign
    for estimate, trials in plan.work:
        host = estimate.host
        for name in host.variants:
            variant, boots = campaign.variants[name], trials // len(host.variants)
            if campaign.screen:
                boots = 1 if name in campaign.pairs else campaign.most_blocks
            length = _code(name, f"{boots} × {duration(estimate.trial)}, in {{}}")  # noqa: RUF001
            yield from ((host.name, (text, length)) for text in variant.exposes)
            if variant.remove_args:
                yield host.name, (_code(" ".join(variant.remove_args), "Boots without {}."), length)
        whole = duration(estimate.whole(trials))
        for manager in managers.find(host.facts) if host.hold_managers else ():
            if manager.units:
                yield host.name, (f"{manager.name} is held.", f"{whole}; the hold ends by itself")
        if host.site.open_firewall and any(one.serves for one in plan.loaded.workloads):
            text = f"The firewall lets {' and '.join(host.site.sources)} reach TCP port {host.site.port}."
            yield host.name, (text, "while a workload is measured; never saved")


def _way_back(plan: Plan, restore: str) -> list[str]:
    hosts = [estimate.host for estimate, _ in plan.work]
    lines = [
        "- patchcost restores each host when it is done, and on Ctrl-C. "
        f"At any other time: {code_span(restore)}"
    ]
    if plan.loaded.campaign.boot == "none":
        return lines
    silence = duration(max(host.safety_seconds for host in hosts))
    lines += [
        "- The default boot never changes. Any reboot, panic or power cycle lands on it.",
        "- Before any variant, the one-shot boot is rehearsed with the host's own kernel.",
        f"- A trial that hears nothing from the controller for {silence} reboots itself.",
    ]
    if names := escape(", ".join(host.name for host in hosts if not host.power)):
        lines.append(
            f"- **If a kernel hangs and no watchdog resets it, someone must cut the power**: "
            f"no `power_cycle` for {names}."
        )
    return lines


def render(plan: Plan, restore: str) -> str:
    campaign, findings = plan.loaded.campaign, plan.findings
    sides: list[tuple[Host, Side]] = [(findings.hosts[name], "target") for name in plan.trials]
    sides += [(host, "client") for host in findings.load_hosts]
    installed = ((host.name, one) for host, side in sides for one in _packages(plan, host, side))
    files = (
        (host.name, (_code(path), why)) for host, side in sides for path, why in _files(plan, host, side)
    )
    most = f" At most {campaign.max_parallel} at a time are out of service." if campaign.max_parallel else ""
    sections = {
        "Hosts": _table(
            ["host", "class", "kernel", "boot method", "reboots", "out of service"], _hosts(plan)
        ),
        "What is booted": _table(
            ["variant", "kernel", "arguments and settings", "microcode"], _variants(plan)
        ),
        "Packages": _table(["package", "afterwards", "on"], _by_hosts(installed)),
        "Files, all removed or put back": _table(["path", "why", "on"], _by_hosts(files)),
        "Protections that are off": _table(["what", "for how long", "on"], _by_hosts(_protections(plan))),
        "The way back": _way_back(plan, restore),
        "Preflight's remarks": [f"- {escape(line)}" for line in findings.notices()] or ["None."],
    }
    workloads = ", ".join(workload.name for workload in plan.loaded.workloads)
    lines = [
        f"# Change plan: {escape(campaign.name)}",
        "",
        escape(f"{plan.describe()}{most} The workloads are {workloads}."),
    ]
    for heading, body in sections.items():
        lines += ["", f"## {heading}", "", *body]
    return "\n".join(lines)
