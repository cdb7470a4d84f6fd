"""What a screening adds to the ranking: how it was measured, and whether the costs add up."""

from collections.abc import Iterator, Sequence

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.comparison.screening import Overlap
from patchcost_analysis.document.model import Block, titled_list
from patchcost_analysis.document.words import change, listing, span
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.metrics import in_words


def _sentence(analysis: Analysis, cases: Sequence[Overlap]) -> str:
    """About the case that shows the most."""
    is_micro = analysis.study.is_microbenchmark
    one = max(cases, key=lambda c: (c.differs, not is_micro(c.workload), abs(c.together_pct)))
    is_pair = len(one.parts) == 2
    figures = (
        f"{'Together they change' if is_pair else f'{one.variant} changes'} {in_words(one.metric)} in "
        f"{one.label} by {change(one.together_pct)}, and the single changes come to {change(one.apart_pct)}."
    )
    if is_pair:
        return f"{listing(one.parts)} overlap. {figures}"
    if one.differs:
        return f"The costs do not add up, so some of the mitigations overlap. {figures}"
    gap = span(one.low_pct, one.high_pct)
    return f"{figures} " + (
        f"That gap ({gap}) shows no overlap beyond the margin."
        if gap
        else "There is no interval for that gap."
    )


def blocks(analysis: Analysis, host_class: str) -> Iterator[Block]:
    if not analysis.screening:
        return
    found = (one for one in analysis.screening.overlaps if one.host_class == host_class)
    own = grouped((one.variant, one) for one in found if one.differs or len(one.parts) > 2)
    alone = [c.variant for c in analysis.primaries if c.host_class == host_class and c.estimate]
    alone = [name for name in dict.fromkeys(alone) if name not in analysis.study.controls]
    method = (
        "The ranking is fitted to all boots. Most had two mitigations off, and not every pair was tried. "
        f"Measured alone too, to confirm it: {listing(alone) or 'none'}."
    )
    yield titled_list("Screening", [method, *(_sentence(analysis, cases) for cases in own.values())])
