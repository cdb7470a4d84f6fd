"""What a report says of a bisection."""

import re
from collections.abc import Iterator

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.comparison.bisection import Bisection, Span
from patchcost_analysis.document import model as doc
from patchcost_analysis.document.words import change, count, figure, listing, sentence, span
from patchcost_analysis.report import why
from patchcost_analysis.stats.metrics import in_words
from patchcost_analysis.stats.step_search import SearchOutcome

_COLOURS = {SearchOutcome.NO_STEP: "within-margin", SearchOutcome.FAILED: "failed"}


def _movement(found: Bisection, one: Span) -> str:
    return (
        f"From {one.start} to {one.end}, {in_words(found.metric)} changes by {change(one.change_pct)} "
        f"({100 * one.confidence:g}% interval {span(one.low_pct, one.high_pct)})"
    )


def _place(found: Bisection) -> str:
    if found.culprit:
        return found.culprit
    if len(found.suspects) <= 4:
        return f"one of {listing(found.suspects)}" if len(found.suspects) > 1 else found.suspects[0]
    return f"one of the {len(found.suspects):,} from {found.suspects[0]} to {found.suspects[-1]}"


def _headline(found: Bisection) -> str:
    match found.outcome:
        case SearchOutcome.FOUND:
            return f"The loss in {found.label} came with {_place(found)}."
        case SearchOutcome.SEVERAL:
            named = f"One of them came with {_place(found)}." if found.step else "None was confirmed."
            return f"There is more than one step in {found.label}. {named}"
        case SearchOutcome.NO_STEP:
            return f"No step was found in {found.label}: the last kernel was not shown to be worse."
        case SearchOutcome.FAILED:
            return "The bisection failed: one of its two ends gives no figure."
    state = "is unfinished" if found.outcome == SearchOutcome.UNFINISHED else "confirmed no culprit"
    return f"The bisection {state}." + (f" A step is probably at {_place(found)}." if found.suspects else "")


def _details(analysis: Analysis, found: Bisection) -> Iterator[str]:
    assert analysis.study.bisect
    if found.culprit and (about := analysis.study.bisect.manifest.variants[found.culprit].description):
        yield sentence(f"{found.culprit}: {about}")
    if found.step:
        yield f"{_movement(found, found.step)}, on {count(found.step.n, 'fresh boot')} of each."
        if not found.culprit:
            yield f"They cannot be told apart, since {listing(found.suspects[:-1])} gave no figure."
    if found.outcome == SearchOutcome.SEVERAL:
        yield from (f"{_movement(found, other)}." for other in found.others)
    if found.ends and found.ends.low_pct is not None:
        yield f"{_movement(found, found.ends)}. Those are the two ends."
    for explanation in analysis.differences if found.step else ():
        yield from why.sentences(explanation, explanation.time)
    yield f"For {found.candidates:,} kernels, it took {found.boots} of at most {found.max_boots} boots."


def _advice(analysis: Analysis, found: Bisection) -> str:
    assert analysis.study.bisect
    again = "Run `patchcost bisect` on this folder with `--good {} --bad {}`".format
    if found.outcome == SearchOutcome.SEVERAL and found.others:
        rest = max(found.others, key=lambda other: abs(other.change_pct))
        return f"{again(rest.start, rest.end)} for the next step."
    if found.culprit and analysis.study.bisect.manifest.variants[found.culprit].description.endswith(
        "(a merge)"
    ):
        return f"{again(f'{found.culprit}^1', f'{found.culprit}^2')} to search inside the merge."
    if found.step:
        is_commit = re.fullmatch("[0-9a-f]{12,}", found.step.end)
        upstream = (
            "Report it to its authors." if is_commit else "To narrow it to a commit, bisect with `--git`."
        )
        return f"{upstream} `patchcost tune` on this folder looks for a remedy."
    if found.outcome == SearchOutcome.UNFINISHED:
        return "Finish it with `patchcost resume`."
    if found.outcome == SearchOutcome.FAILED:
        return "Fix the cause, or choose another end."
    if found.suspects:
        return f"{again(found.last_good, found.suspects[-1])}, with longer runs or a larger `--max-boots`."
    return "Check that this is the workload and the host that lost. Longer runs can show a smaller step."


def _tried(found: Bisection) -> doc.Table:
    first = found.tried[0].value if found.tried else None
    roles = {found.last_good: "last good", found.culprit: "culprit"} if found.step else {}
    rows = [
        [
            str(one.place), one.variant, str(one.boots), figure(one.value),
            change(100 * (one.value / first - 1)) if one.value and first and one.place > 1 else "",
            roles.get(one.variant, "") if one.boots else "skipped",
        ]
        for one in found.tried
    ]  # fmt: skip
    metric = f"{in_words(found.metric)}, {found.unit}".removesuffix(", ")
    return doc.Table(["place", "kernel", "boots", metric, "from the first", "result"], rows, (0, 2, 3, 4))


def blocks(analysis: Analysis) -> Iterator[doc.Block]:
    if found := analysis.bisection:
        colour = "worse" if found.step else _COLOURS.get(found.outcome, "inconclusive")
        yield doc.Callout(_headline(found), list(_details(analysis, found)), _advice(analysis, found), colour)
        yield _tried(found)
