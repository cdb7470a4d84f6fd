"""Restore hosts from their own undo records, with no results folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from patchcost import preflight
from patchcost.errors import WorkError
from patchcost.host.facts import Facts
from patchcost.playbooks import Playbooks
from patchcost.runner import journal, signals
from patchcost.runner.conduct import restore_command
from patchcost.runner.progress import Progress


def _live_campaign(probe: dict[str, str]) -> str | None:
    record = Facts(probe).record
    results = "".join(record.first("results")) if record else ""
    return record.owner if record and results and journal.in_use(Path(results)) else None


def restore(inventory: Sequence[str]) -> list[dict[str, Any]]:
    with Playbooks(inventory) as playbooks:
        found = preflight.gather(playbooks, {}).reports
        for host, report in found.items():
            if owner := _live_campaign(report.get("facts", {})):
                raise WorkError(
                    f"{host} is in use by {owner}, which is still running. Ctrl-C there restores it."
                )
        load_hosts = [
            Facts(r["facts"]).state.boot_id for r in found.values() if r["loadgen"] and "facts" in r
        ]
        with signals.stopping(f"To finish: {restore_command(inventory)}"), Progress() as progress:
            progress.doing("all hosts", "restoring")
            outcome = playbooks.run(
                "restore",
                {"patchcost_protected": load_hosts},
                on_task=lambda task: progress.task("all hosts", task),
            )
    return [
        {
            "host": host,
            "restored": False,
            "owner": "",
            "left": [],
            **outcome.reports.get(host, {}),
            "error": str(failure) if (failure := outcome.failure(host)) else None,
        }
        for host in sorted(found)
    ]
