"""`patchcost init` and `patchcost check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from patchcost.cli.options import AsIs, Format, Inventory, Shown, Smoke, show
from patchcost_analysis.errors import InputError


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    inventory: Inventory = None,
    attribute: Annotated[
        bool,
        typer.Option("--attribute", help="Turn off, one at a time, the mitigations active on the targets."),
    ] = False,
    workload: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Also write a workload of your own, which runs as it is."),
    ] = None,
) -> None:
    """Write a campaign, and an inventory unless you have one, to edit."""
    from patchcost import starter

    if attribute and not inventory:
        raise InputError("--attribute reads the mitigations from the targets, so it needs -i INVENTORY")
    written = starter.write(folder, inventory or [], attribute, workload)
    campaign, hosts = folder / "campaign.yml", " -i ".join(inventory or [str(folder / "inventory.yml")])
    typer.echo("\n".join(f"Wrote {file}" for file in written))
    if campaign not in written:
        typer.echo(f"Add `{workload}` to the workloads of {campaign}.")
    typer.echo(f"After editing: patchcost check {campaign} -i {hosts}")


def check(
    file: Annotated[Path, typer.Argument(metavar="CAMPAIGN", help="A campaign file.")],
    inventory: Inventory = None,
    smoke: Smoke = False,
    as_is: AsIs = False,
    shown: Format = Shown.TEXT,
) -> None:
    """Validate a campaign; with an inventory, also look at the hosts, changing nothing."""
    from patchcost import campaign

    loaded = campaign.load(file, mode=campaign.Mode(smoke, as_is))
    names = {"variants": list(loaded.campaign.variants), "workloads": [w.name for w in loaded.workloads]}
    data: dict[str, Any] = {"name": loaded.campaign.name, **names, "blocks": loaded.campaign.blocks}
    lines = [
        f"{file} is valid: {', '.join(names['variants'])}, on {', '.join(names['workloads'])}, "
        f"in {loaded.campaign.blocks} block{'s' * (loaded.campaign.blocks > 1)}."
    ]
    if loaded.campaign.blocks < 3:
        lines.append("With fewer than 3 blocks on a single target, every verdict will be inconclusive.")
    if not inventory:
        show(shown, data, "\n".join(lines))
        return

    from patchcost import preflight
    from patchcost.playbooks import Playbooks
    from patchcost.runner import conduct, estimate, folder

    with Playbooks(inventory) as playbooks:
        findings = preflight.inspect(loaded, playbooks)
    trials = conduct.trials_left(folder.plan(loaded, findings, seed=0), [])
    data["hosts"] = [
        {
            "host": h.name,
            "host_class": h.facts.host_class,
            "boot_method": h.boot_method,
            "skipped": h.skipped,
            "warnings": h.warnings,
        }
        for h in findings.targets
    ]
    data["problems"] = [{"host": host, "problem": problem} for host, problem in findings.problems]
    data["estimate_seconds"] = round(estimate.host_seconds(loaded, max(trials.values()))) if trials else None
    lines += [
        f"{h.name}: {h.facts.host_class}; kernel {h.facts.normal[0]}; boot method "
        f"{h.boot_method or 'unknown'}"
        for h in findings.targets
    ]
    lines += findings.notices()
    if not findings.problems:
        lines.append(f"Preflight found no problem. {conduct.describe(loaded, trials)}")
    show(shown, data, "\n".join(lines))
    findings.require()
