"""The gate of a patch pipeline."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from patchcost_analysis.comparisons import Comparison


class Gate(StrEnum):
    WORSE = "worse"
    INCONCLUSIVE = "inconclusive"


# A pipeline that stops for doubt must also stop for a proven cost.
TRIPS_ON = {Gate.WORSE: {"failed", "worse"}, Gate.INCONCLUSIVE: {"failed", "worse", "inconclusive"}}


def tripping(comparisons: Iterable["Comparison"], gates: Iterable[Gate]) -> list["Comparison"]:
    outcomes = {outcome for gate in gates for outcome in TRIPS_ON[gate]}
    primaries = [comparison for comparison in comparisons if comparison.primary]
    if outcomes and all(comparison.status == "skipped" for comparison in primaries):
        return primaries  # Nothing was measured, so nothing has passed.
    return [comparison for comparison in primaries if comparison.outcome in outcomes]
