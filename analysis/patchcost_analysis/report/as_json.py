"""A report for scripts. docs/reference/outputs.md describes the keys."""

from typing import Any

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.document.json_output import plain
from patchcost_analysis.report.findings import findings
from patchcost_analysis.report.microbenchmarks import services_first

_OF_COMPARISONS = {"__all__": {"estimate"}}
_NOT_FOR_SCRIPTS = {
    "comparisons": _OF_COMPARISONS,
    "profiles": {"__all__": {"boxes"}},
    "bisection": {"next_block"},
    "remedies": {"__all__": {"harms": _OF_COMPARISONS, "unchecked": _OF_COMPARISONS}},
}


def report_data(analysis: Analysis) -> dict[str, Any]:
    study = analysis.study
    data = {
        "smoke": study.smoke,
        "emulated": analysis.emulated,
        "warnings": analysis.warnings,
        "name": study.name,
        "design": study.design,
        "margin_pct": study.margin_pct,
        "unfinished": study.unfinished,
        "precision_pct": study.precision_pct,
        "findings": findings(services_first(analysis)),
        "comparisons": analysis.comparisons,
        "differences": analysis.differences,
        "bisection": analysis.bisection,
        "remedies": analysis.remedies,
        "ranking": analysis.ranking,
        "overlaps": analysis.screening.overlaps if analysis.screening else (),
        "levels": analysis.levels,
        "noise": analysis.noise,
        "left_out": analysis.left_out,
        "states": study.states,
        "host_changes": study.changes,
        "profiles": analysis.profiles,
        "rates": [{"workload": w, "case": case, "rate": rate} for (w, case), rate in study.rates.items()],
        "elapsed_seconds": study.elapsed_seconds,
        "steps": study.steps,
        "notes": study.notes,
    }
    return dict(plain(data, exclude=_NOT_FOR_SCRIPTS))
