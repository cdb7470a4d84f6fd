"""The whole report, as the sections of a page."""

import shlex
from collections.abc import Iterable, Iterator

from patchcost_analysis.comparison.analysis import Analysis
from patchcost_analysis.comparison.wording import confidence_level
from patchcost_analysis.document import model as doc
from patchcost_analysis.document.words import count, listing
from patchcost_analysis.inputs.durations import duration
from patchcost_analysis.report import bisection, overlaps, page_charts, profiles, remedies, tables, why
from patchcost_analysis.report.findings import lead, shown_findings
from patchcost_analysis.report.microbenchmarks import services_first
from patchcost_analysis.study.model import CampaignRecord, Design, StateTable

UNFOLDED_ROWS = 24
METHODS = {
    Design.UNPAIRED: "Intervals are Welch's, on logarithms.",
    Design.ONE_WAY: (
        "Each host is compared with itself on logarithms, less the mean change of any control hosts. "
        "Boots are the samples."
    ),
}
PAIRED_METHOD = (
    "The runs of a trial are averaged first. Variants are compared inside each block, by a paired t interval "
    "on log ratios."
)
ADJUSTMENT = (
    "The verdicts on main figures, CPU and tail latency allow for their number, by Hochberg's method."
)


def page(analysis: Analysis) -> doc.Document:
    analysis = services_first(analysis)
    study = analysis.study
    sections = [
        ("changes", "Every change", "Every change", _changes),
        ("why", "Why", "Why", why.page_blocks),
        ("workloads", "Workloads", "Workloads", page_charts.cases),
        ("profiles", "Profiles", "Where the time went", profiles.page_blocks),
        ("noise", "Noise", "Noise", _noise),
        ("state", "Proof of state", "Proof of state", _states),
        ("left-out", "Left out", "What was left out, and why", _left_out),
        ("time", "Time", "The campaign's time", _time),
        ("repeat", "How to repeat", "How to repeat it", _repeat),
    ]
    blocks: list[doc.Block] = [
        doc.Section("The answer", list(_answer(analysis)), anchor="answer"),
        doc.Contents(),
    ]
    for anchor, link, title, content in sections:
        if own := list(content(analysis)):
            blocks.append(doc.Section(title, own, anchor=anchor, link=link))
    labels = {
        "smoke run": study.smoke,
        "emulated": analysis.emulated,
        "weaker evidence": study.design.before_and_after,
    }
    return doc.Document(
        study.name,
        blocks,
        analysis.warnings,
        labels=[label for label, applies in labels.items() if applies],
        facts=list(_facts(analysis)),
        footer=f"{METHODS.get(study.design, PAIRED_METHOD)} {ADJUSTMENT}",
    )


def _facts(analysis: Analysis) -> Iterator[str]:
    study = analysis.study
    if study.record:
        yield study.record.manifest.created[:10]
        yield count(len(study.record.targets), "host")
    if len(analysis.host_classes) == 1:
        yield analysis.host_classes[0]
    yield "one-way change" if study.design == Design.ONE_WAY else count(len(study.baselines), "variant")
    if analysis.comparisons:
        yield f"margin \u00b1{study.margin_pct:g}%"


def _under_class(analysis: Analysis, host_class: str, blocks: Iterable[doc.Block]) -> Iterable[doc.Block]:
    """Under the host class's name, where there are several."""
    return [doc.Section(host_class, list(blocks))] if len(analysis.host_classes) > 1 else blocks


def _answer(analysis: Analysis) -> Iterator[doc.Block]:
    yield from (doc.Paragraph(line, "lead") for line in lead(analysis))
    if analysis.bisection:
        yield from bisection.blocks(analysis)
        return
    found = shown_findings(analysis)
    for host_class in analysis.host_classes:
        blocks: list[doc.Block] = []
        if analysis.ranking:
            key = (
                "Mitigations by cost. Each row shows what having the mitigation on does to the case that it "
                "hurts most. Rows whose intervals overlap may be in either order, and the costs need not "
                "add up."
            )
            blocks += [tables.ranking(analysis, host_class), doc.Paragraph(key, "key")]
            blocks += overlaps.blocks(analysis, host_class)
        elif len(analysis.study.pairs) > 3 and not analysis.remedies:
            blocks.append(tables.worst_cases(analysis, host_class))
        blocks += [
            doc.Callout(f.headline, f.details, f.advice, f.outcome)
            for f in found
            if f.host_class == host_class
        ]
        blocks += remedies.blocks(analysis, host_class)
        if not found or analysis.study.design == Design.AS_IT_STOOD:
            blocks.append(tables.absolute(analysis, host_class))
        yield from _under_class(analysis, host_class, [*blocks, tables.drift(analysis, host_class)])
    yield doc.Section("What changed on each host", [tables.host_changes(analysis)])


def _changes(analysis: Analysis) -> Iterator[doc.Block]:
    if not analysis.comparisons:
        return
    yield doc.Paragraph(
        "Each mark is the change in a case's main figure, which is its throughput unless another is named. "
        f"The line is its {confidence_level(analysis.primaries)} interval, and the shaded band is its "
        f"margin. {tables.key(analysis)}",
        "key",
    )
    for host_class in analysis.host_classes:
        table = tables.summary(analysis, host_class)
        shown = table if len(table.rows) <= UNFOLDED_ROWS else doc.Folded("The same, as a table", [table])
        yield from _under_class(analysis, host_class, [*page_charts.overview(analysis, host_class), shown])


def _noise(analysis: Analysis) -> Iterator[doc.Block]:
    for host_class in analysis.host_classes:
        table = tables.noise(analysis, host_class)
        shown = table if table.rows else doc.Paragraph("There are too few samples to measure the noise.")
        yield from _under_class(analysis, host_class, [shown])
    key = "Noise is the standard deviation of a case's main figure."
    if analysis.study.repeatable:
        key += " The last column is what it would take to narrow every interval of the case to that size."
    yield doc.Paragraph(key, "key")
    yield doc.titled_list("Cautions", tables.cautions(analysis))


def _states(analysis: Analysis) -> Iterator[doc.Block]:
    if analysis.study.states:
        yield doc.Paragraph(
            "Read from the host in every trial. What differs from the first variant is marked \u2260. Where "
            "boots of one variant differed, a bar separates their values.",
            "key",
        )
    for states in analysis.study.states:
        yield from _under_class(analysis, states.host_class, _state_of_variants(states))


def _state_of_variants(states: StateTable) -> Iterator[doc.Block]:
    differing = [row for row in states.rows if row.differs]
    for column, variant in enumerate(states.variants if differing else ()):
        apart = [row.name for row in differing if row.values[column] != row.values[0]]
        pairs = [(row.name, row.values[column]) for row in differing if row.name in apart or not column]
        rest = doc.Paragraph(f"All else as in {states.variants[0]}." if column else "", "key")
        trials = count(states.boots[column], "trial")
        yield doc.Section(variant, [doc.Definitions(pairs, apart), rest], trials, style="state")
    same = [(row.name, row.values[0]) for row in states.rows if not row.differs and row.values[0] != "none"]
    yield doc.Section(f"The same in {listing(states.variants, 7)}", [doc.Definitions(same)])


def _left_out(analysis: Analysis) -> Iterator[doc.Block]:
    items = [tables.left_out(item) for item in analysis.left_out]
    yield doc.Bullets(items) if items else doc.Paragraph("No run was invalid or missing.")
    yield doc.titled_list("Notes", analysis.study.notes)


def _time(analysis: Analysis) -> Iterator[doc.Block]:
    if (study := analysis.study).steps:
        total = f"The campaign ran for {duration(study.elapsed_seconds)}. " if study.elapsed_seconds else ""
        yield doc.Paragraph(f"{total}Host time is summed over the targets, which work side by side.", "key")
        yield tables.time_spent(study.steps)


def _repeat(analysis: Analysis) -> Iterator[doc.Block]:
    run = "patchcost run campaign.yml -i INVENTORY"
    if analysis.study.record:
        yield from _recorded_campaign(analysis.study.record)
    elif analysis.study.design == Design.ONE_WAY:
        yield doc.Paragraph(
            "Measure hosts that have not had the change, make it on some of them, measure all again, and "
            "compare:"
        )
        yield doc.Code(
            f"{run} --baseline-only --out before\n{run} --baseline-only --out after\n"
            "patchcost compare before after --control HOST"
        )
    else:
        yield doc.Paragraph(
            "This report was made from saved figures, with no record of a campaign. To have each variant "
            "booted, proven and measured in random blocks, describe the variants in a campaign file and run:"
        )
        yield doc.Code(run)


def _recorded_campaign(record: CampaignRecord) -> Iterator[doc.Block]:
    manifest = record.manifest
    inventory = [word for source in manifest.inventory for word in ("-i", source)]
    modes = {"--smoke": manifest.smoke, "--as-is": manifest.as_is, "--baseline-only": manifest.baseline_only}
    options = [option for option, given in modes.items() if given]
    yield doc.Paragraph("Save the campaign as `campaign.yml`; the results folder holds a copy. Then run:")
    yield doc.Code(shlex.join(["patchcost", "run", "campaign.yml", *inventory, *options]))
    if record.seed is not None:
        yield doc.Paragraph(
            f"To repeat the order of the trials too, set `seed: {record.seed}` in the campaign."
        )
    yield doc.Code(record.campaign)
    facts = [
        ("started", manifest.created),
        ("targets", ", ".join(record.targets)),
        ("load hosts", ", ".join(record.load_hosts)),
        ("tuning", str(manifest.tuning)),
        ("patchcost", manifest.patchcost),
        *((tool, " | ".join(versions)) for tool, versions in record.tools.items()),
    ]
    yield doc.Definitions([(name, value) for name, value in facts if value])
