"""`patchcost init` and `patchcost check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from patchcost.cli.options import Format, Inventory, Shown, show
from patchcost_analysis.errors import InputError


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    inventory: Inventory = None,
    attribute: Annotated[
        bool,
        typer.Option("--attribute", help="Turn off, one at a time, the mitigations active on the targets."),
    ] = False,
) -> None:
    """Write a campaign, and an inventory unless you have one, to edit."""
    from patchcost import starter

    if attribute and not inventory:
        raise InputError("--attribute reads the mitigations from the targets, so it needs -i INVENTORY")
    written = starter.write(folder, inventory or [], attribute)
    hosts = " -i ".join(inventory or [str(written[-1])])
    typer.echo(
        f"Wrote {' and '.join(map(str, written))}. After editing: patchcost check {written[0]} -i {hosts}"
    )


def check(
    file: Annotated[Path, typer.Argument(metavar="CAMPAIGN", help="A campaign file.")],
    inventory: Inventory = None,
    shown: Format = Shown.TEXT,
) -> None:
    """Validate a campaign; with an inventory, also look at the hosts, changing nothing."""
    from patchcost import campaign

    loaded = campaign.load(file)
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
