"""One run: what is saved of it, and how long a client that counts operations should go on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from patchcost import store
from patchcost.errors import WorkError
from patchcost.host.sections import Sections
from patchcost_analysis import readers
from patchcost_analysis.errors import InputError

Probe = Mapping[str, str]


def record(run: Mapping[str, Any], client: Probe, target: Probe, versions: list[Probe]) -> dict[str, Any]:
    """RUN.json. A client on the target takes the target's counters itself."""
    remote = run["client"] is not None
    counted = target if remote else client
    died = Sections(target).text("server_died")
    return {
        **run,
        "time": store.now(),
        "exit_status": int(client["status"]),
        "stdout": client["stdout"],
        "stderr": client["stderr"],
        "problems": [f"the server died under load: {died.splitlines()[-1]}"] if died else [],
        "tools": {
            name: text.partition("\n")[0]
            for probe in versions
            for name, text in Sections(probe).under("version").items()
        },
        "ticks": int(counted["ticks"]),
        "target_before": counted["before"],
        "target_after": counted["after"],
        "client_before": client["before"] if remote else None,
        "client_after": client["after"] if remote else None,
        "client_threads": client["threads"] if remote else None,
    }


def profile(folded: Probe) -> dict[str, Any]:
    """The further key of profile.json."""
    found = Sections(folded)
    if not found.text("stacks"):
        return {"problem": f"perf recorded no samples. {found.text('complaints')}".strip()}
    return {"tool": "perf", "hertz": found.number("hertz"), "stacks": found.text("stacks"), "problem": None}


def path(trial: Path, run: Mapping[str, Any]) -> Path:
    name = "profile" if "profile" in run else run["run"]
    return trial / store.file_name(run["workload"]) / store.file_name(run["case"]) / f"{name}.json"


def operations_for(earlier: Mapping[str, Any], run: Mapping[str, Any], seconds: int) -> int | None:
    """The count that would last `seconds` at the rate of an earlier task's run; None if it was skipped."""
    if earlier.get("skipped"):
        return None
    client = earlier["sections"]
    try:
        measured = readers.parse(client["stdout"], run["reader"], spec=run.get("extract"))
    except InputError:
        measured = []
    rates = [metric.value for one in measured for metric in one.metrics if metric.name == "throughput"]
    if not rates:
        raise WorkError(f"the warm-up gave no rate: {(client['stderr'] or client['stdout']).strip()[-300:]}")
    return max(100, round(rates[0] * seconds))
