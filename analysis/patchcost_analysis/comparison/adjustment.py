"""The adjusted verdicts of one variant's guarded metrics, which tables, headlines and gates all use."""

from collections.abc import Sequence
from dataclasses import replace

from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.document.words import count
from patchcost_analysis.stats.intervals import ROUNDING, percent
from patchcost_analysis.stats.verdicts import MIN_SAMPLES, Verdict, hochberg

# A gate passes a primary metric only when its interval rules out a loss of this many margins.
LARGE_LOSS_MARGINS = 5


def changes_that_stand(family: Sequence[Comparison], still_open: int = 0) -> list[bool]:
    """Whether each passes Hochberg's method, if `still_open` more metrics turn out to show nothing."""
    p_values = hochberg([1 if c.p_value is None else c.p_value for c in family] + [1] * still_open)
    return [p_value < 1 - c.confidence for c, p_value in zip(family, p_values, strict=False)]


def adjust(family: Sequence[Comparison]) -> list[Comparison]:
    """Allow for testing all these measured metrics at once."""
    stands = changes_that_stand(family)
    adjusted = []
    for c, clear in zip(family, stands, strict=True):
        verdict, low, high = c.verdict, c.low_pct, c.high_pct
        if verdict in (Verdict.WORSE, Verdict.BETTER) and not clear and c.estimate:
            # The end that made the claim moves to the strictest level that was missed, and so past zero.
            verdict = Verdict.INCONCLUSIVE
            strict = c.estimate.interval(1 - (1 - c.confidence) / stands.count(False)) or (0, 0)
            if c.estimate.mean > 0:
                low = min(percent(strict[0]), 0)
            else:
                high = max(percent(strict[1]), 0)
        c = replace(c, adjusted_verdict=verdict, adjusted_low_pct=low, adjusted_high_pct=high)
        if c.primary and (why := _too_little_evidence(c)):
            c = replace(c, not_judged=c.not_judged or why)
        adjusted.append(replace(c, not_judged="") if c.not_judged and verdict == Verdict.WORSE else c)
    return adjusted


def _too_little_evidence(c: Comparison) -> str:
    if c.adjusted_verdict != Verdict.INCONCLUSIVE:
        return ""
    if c.n < MIN_SAMPLES:
        return f"{count(c.n, 'sample')} a side, and a verdict takes {MIN_SAMPLES}"
    if c.largest_loss_pct is None:
        return c.reason or "it has no interval"
    if c.largest_loss_pct > LARGE_LOSS_MARGINS * c.margin_pct + ROUNDING:
        return f"a loss of {c.largest_loss_pct:,.1f}% is not ruled out"
    return ""
