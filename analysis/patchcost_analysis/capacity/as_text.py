"""A plan for a terminal."""

from collections.abc import Iterator

from patchcost_analysis.capacity import summary
from patchcost_analysis.capacity.plan import Plan
from patchcost_analysis.report.as_text import _list, _table, _wrap

MOST_ROWS = 40


def render(plan: Plan) -> str:
    return "\n\n".join(filter(None, _paragraphs(plan))) + "\n"


def _paragraphs(plan: Plan) -> Iterator[str]:
    yield "\n".join(map(_wrap, plan.warnings))
    yield _wrap(summary.title(plan))
    yield "\n".join([_wrap(summary.headline(plan)), *(_wrap(s, "  ") for s in summary.details(plan))])
    stages, further = summary.sections(plan, MOST_ROWS)
    yield from map(_section, stages)
    yield _list("Why they are not known", summary.reasons(plan))
    yield _wrap(summary.KEY)
    yield from map(_section, further)
    yield _list("Notes", summary.notes(plan))
    yield _list("Assumptions", plan.assumptions)


def _section(section: summary.Section) -> str:
    return f"{section.title}\n{_table(section.table)}\n{section.rest}".rstrip()
