"""A plan for a terminal."""

from collections.abc import Iterator

from patchcost_analysis.capacity import summary
from patchcost_analysis.capacity.plan import Plan
from patchcost_analysis.report.as_text import _list, _table, _wrap
from patchcost_analysis.report.tables import Table

MOST_ROWS = 40


def render(plan: Plan) -> str:
    return "\n\n".join(filter(None, _paragraphs(plan))) + "\n"


def _paragraphs(plan: Plan) -> Iterator[str]:
    yield "\n".join(map(_wrap, plan.warnings))
    yield _wrap(summary.title(plan))
    yield "\n".join([_wrap(summary.headline(plan)), *(_wrap(s, "  ") for s in summary.details(plan))])
    for stage, lines in plan.stages.items():
        yield _titled(summary.TITLES[stage], summary.stage_table(plan, stage, lines))
    yield _list("Why they are not known", summary.reasons(plan))
    yield _wrap(summary.KEY)
    yield from (_titled(title, table) for title, table in summary.further_tables(plan))
    yield _list("Notes", summary.notes(plan))
    yield _list("Assumptions", plan.assumptions)


def _titled(title: str, table: Table) -> str:
    if not table.rows:
        return ""
    text = f"{title}\n{_table(Table(table.headers, table.rows[:MOST_ROWS], table.numeric))}"
    rest = len(table.rows) - MOST_ROWS
    return text + f"\nand {rest:,} more, which the other formats list" * (rest > 0)
