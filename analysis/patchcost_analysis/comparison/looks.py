"""Take a look at a campaign with `blocks: auto`: what is decided, and how its runs differ.

The runner imports this, so pandas and SciPy are imported only when a look is taken.
"""

from dataclasses import dataclass
from pathlib import Path

from patchcost_analysis.comparison.auto_plan import RunNoise
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results.folder import ResultsFolder


@dataclass(frozen=True)
class LookResult:
    blocks: int
    decided: frozenset[tuple[str, str]]  # variants and workloads; never the baseline
    run_noise: RunNoise | None = None  # None where every planned run is needed


def take(folder: Path, host_class: str) -> LookResult | None:
    """The last look that the class's complete blocks have reached. None before the first."""
    from patchcost_analysis.study.folder.loader import blocks_reached, load_folder

    manifest = ResultsFolder(folder).manifest
    if manifest.looks is None:
        raise InputError(f"{folder / 'manifest.json'}: the campaign planned no looks")
    if not (blocks := blocks_reached(folder, host_class)):
        return None

    from patchcost_analysis.comparison import run_noise, stopping

    study, plan = load_folder(folder, host_class, at_look=True), manifest.looks
    decided = (stopping.decide(study, blocks, plan) if blocks in plan.blocks else {}).get(
        host_class, frozenset()
    )
    return LookResult(blocks, decided, run_noise.measure(study, decided) if plan.last_confidence else None)
