"""The short report, for a terminal or a ticket: a few sentences and compact tables."""

from collections.abc import Iterator

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.document.model import Block, Callout, Document, Paragraph, Section, titled_list
from patchcost_analysis.report import bisection, overlaps, profiles, remedies, tables, why
from patchcost_analysis.report.findings import lead, shown_findings
from patchcost_analysis.report.microbenchmarks import services_first
from patchcost_analysis.study.model import Design, RunOutcome


def summary(analysis: Analysis, *, for_ticket: bool) -> Document:
    """A ticket has room for a little more than a terminal."""
    blocks = list(_blocks(services_first(analysis), for_ticket))
    return Document(f"patchcost: {analysis.study.name}", blocks, analysis.warnings)


def _blocks(analysis: Analysis, for_ticket: bool) -> Iterator[Block]:
    yield from map(Paragraph, lead(analysis))
    for finding in shown_findings(analysis):
        where = f"On {finding.host_class}: " if len(analysis.host_classes) > 1 else ""
        yield Callout(where + finding.headline, finding.details, finding.advice)
    for host_class in analysis.host_classes:
        blocks = list(remedies.blocks(analysis, host_class))
        yield from [Section(f"On {host_class}", blocks)] if len(analysis.host_classes) > 1 else blocks
    yield from bisection.blocks(analysis) if analysis.bisection else _tables(analysis)
    if any(comparison.change_pct is not None for comparison in analysis.primaries):
        yield Paragraph(tables.key(analysis))
    yield from why.summary_blocks(analysis)
    yield from profiles.summary_blocks(analysis, most_functions=5 if for_ticket else 3)
    # The findings have already given the reason of a variant that has no figure.
    said = () if for_ticket else {c.reason for c in analysis.primaries if c.status == "skipped"}
    left_out = [x for x in analysis.left_out if x.outcome != RunOutcome.SKIPPED or x.reason not in said]
    yield titled_list("Left out", [tables.left_out(item) for item in left_out])
    yield titled_list("Cautions", tables.cautions(analysis))
    yield titled_list("Notes", analysis.study.notes)


def _tables(analysis: Analysis) -> Iterator[Block]:
    for host_class in analysis.host_classes:
        where = f" on {host_class}" if host_class else ""
        yield Section(f"Mitigations by cost{where}", [tables.ranking(analysis, host_class)])
        yield from overlaps.blocks(analysis, host_class)
        yield Section(f"Changes{where}", [tables.summary(analysis, host_class)])
        yield Section(f"Drift{where}", [tables.drift(analysis, host_class)])
        if not analysis.comparisons or analysis.study.design == Design.AS_IT_STOOD:
            yield Section(f"Figures{where}", [tables.absolute(analysis, host_class)])
    yield Section("What changed on each host", [tables.host_changes(analysis)])
