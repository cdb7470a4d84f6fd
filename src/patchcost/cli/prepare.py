"""`patchcost init` and `patchcost check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from patchcost.ansible.access import CONSENTS, Access
from patchcost.cli import options
from patchcost.cli.access import answered, with_access
from patchcost.cli.options import flag, option, show
from patchcost_analysis.inputs.errors import InputError

if TYPE_CHECKING:
    from patchcost.preflight import Host

Checked = Literal["text", "json", "markdown"]


@with_access(*CONSENTS)
def init(
    access: Access,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    inventory: list[str] | None = options.INVENTORY,
    attribute: bool = flag("--attribute", "Turn off, one at a time, the mitigations active on the targets."),
    workload: str | None = option("NAME", "Also write a workload of your own, which runs as it is."),
) -> None:
    """Write a campaign to edit: with -i, today against the pending update; without, an inventory too."""
    from patchcost import starter

    if attribute and not inventory:
        raise InputError("--attribute reads the mitigations from the targets, so it needs -i INVENTORY")
    written = starter.write(
        folder, inventory or [], answered(access) if inventory else access, attribute, workload
    )
    campaign, hosts = folder / "campaign.yml", " -i ".join(inventory or [str(folder / "inventory.yml")])
    lines = [f"Wrote {file}" for file in written]
    if campaign not in written:
        lines.append(f"Add `{workload}` to the workloads of {campaign}.")
    lines.append(f"After editing: patchcost check {campaign} -i {hosts}")
    show("text", None, "\n".join(lines))


def _host(host: "Host") -> dict[str, Any]:
    return {
        "host": host.name,
        "host_class": str(host.host_class),
        "boot_method": host.boot_method,
        "kernels": {name: kernel.label for name, kernel in host.kernels.items()},
        "skipped": host.skipped,
        "warnings": host.warnings,
    }


def _line(host: "Host") -> str:
    kernels = "".join(f"; {name}: {kernel.label}" for name, kernel in host.kernels.items())
    method = host.boot_method or "unknown"
    return (
        f"{host.name}: {host.facts.host_class}; kernel {host.facts.normal[0]}; boot method {method}{kernels}"
    )


@with_access()
def check(
    file: Annotated[Path, typer.Argument(metavar="CAMPAIGN", help="A campaign file.")],
    access: Access,
    inventory: list[str] | None = options.INVENTORY,
    smoke: bool = options.SMOKE,
    as_is: bool = options.AS_IS,
    baseline_only: bool = options.BASELINE_ONLY,
    form: Checked = typer.Option("text", "--format", help="markdown writes a change plan."),
) -> None:
    """Validate a campaign; with an inventory, also look at the hosts, changing nothing."""
    from patchcost import campaign

    if form == "markdown" and not inventory:
        raise InputError("a change plan is for particular hosts, so it needs -i INVENTORY")
    loaded = campaign.load(file, mode=campaign.Mode(smoke, as_is, baseline_only))
    blocks = loaded.campaign.most_blocks
    names = {"variants": list(loaded.campaign.variants), "workloads": [w.name for w in loaded.workloads]}
    data: dict[str, Any] = {"name": loaded.campaign.name, **names, "blocks": loaded.campaign.blocks}
    lines = [
        f"{file} is valid: {', '.join(names['variants'])}, on {', '.join(names['workloads'])}, "
        f"in {'up to ' * (loaded.campaign.blocks == 'auto')}{blocks} block{'s' * (blocks > 1)}."
    ]
    if loaded.campaign.bisect:
        kernels, boots = len(names["variants"]), loaded.campaign.max_boots
        lines = [f"{file} is valid: a bisection of {kernels:,} kernels, in up to {boots} boots."]
    elif pairs := loaded.campaign.pairs:
        lines = [f"{file} is valid: a screening in {len(pairs)} pairs, on {', '.join(names['workloads'])}."]
    elif blocks < 3 and not smoke:
        lines.append("With fewer than 3 blocks in a host class, every verdict will be inconclusive.")
    if not inventory:
        show(form, data, "\n".join(lines))
        return

    from patchcost.ansible.hosts import AnsibleHosts
    from patchcost.runner import change_plan, plan

    with AnsibleHosts(inventory, answered(access)) as hosts:
        findings = hosts.inspect(loaded)
    planned = plan.Plan.of(loaded, findings, plan.make_schedule(loaded, findings).hosts)
    if form == "markdown":
        findings.require()
        typer.echo(change_plan.render(planned, access.restore_command(inventory, list(findings.hosts))))
        return
    data["hosts"] = [_host(host) for host in findings.targets]
    data["problems"] = [{"host": host, "problem": problem} for host, problem in findings.problems]
    data["estimate_seconds"] = round(planned.seconds) or None
    lines += [*map(_line, findings.targets), *findings.notices()]
    if not findings.problems:
        lines.append(f"Preflight found no problem. {planned.describe()}")
    elif findings.caution:
        lines.append(findings.caution)
    show(form, data, "\n".join(lines))
    findings.require()


@with_access(*CONSENTS)
def pending(
    access: Access,
    inventory: list[str] | None = options.INVENTORY,
    shown: options.Shown = options.TEXT_OR_JSON,
) -> None:
    """Print each kernel update that waits for the targets, as RUNNING..PENDING. With none, print nothing."""
    from dataclasses import asdict

    from patchcost.ansible.running import Playbooks
    from patchcost.survey.pending import find

    if not inventory:
        raise InputError("pending needs the hosts' inventory: -i INVENTORY")
    with Playbooks(inventory, answered(access)) as playbooks:
        hosts = find(playbooks)
    updates = sorted({f"{one.running}..{one.pending}" for one in hosts if one.pending})
    if updates or shown == "json":
        show(shown, {"hosts": list(map(asdict, hosts))}, "\n".join(updates))
    if not updates:
        options.tell("No kernel is pending.")
