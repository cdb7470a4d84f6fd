"""A plan for a ticket."""

from collections.abc import Iterator

from patchcost_analysis.capacity import summary
from patchcost_analysis.capacity.plan import Plan
from patchcost_analysis.report.as_markdown import _list, _table, escape
from patchcost_analysis.report.tables import Table


def render(plan: Plan) -> str:
    return "\n\n".join(filter(None, _blocks(plan))) + "\n"


def _blocks(plan: Plan) -> Iterator[str]:
    yield f"# {escape(summary.title(plan))}"
    yield "\n>\n".join(f"> **{escape(warning)}**" for warning in plan.warnings)
    yield " ".join([f"**{escape(summary.headline(plan))}**", *map(escape, summary.details(plan))])
    yield escape(summary.KEY)
    for stage, lines in plan.stages.items():
        yield _titled(summary.TITLES[stage], summary.stage_table(plan, stage, lines))
    yield _list("Why they are not known", summary.reasons(plan))
    yield from (_titled(title, table) for title, table in summary.further_tables(plan))
    yield _list("Notes", summary.notes(plan))
    yield _list("Assumptions", plan.assumptions)


def _titled(title: str, table: Table) -> str:
    return f"## {title}\n\n{_table(table)}" if table.rows else ""
