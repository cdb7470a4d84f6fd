"""Analyse results, and render the analysis. pandas and matplotlib are imported only once they are needed."""

from collections.abc import Callable, Collection
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from patchcost_analysis.errors import InputError
from patchcost_analysis.report.formats import Format

if TYPE_CHECKING:
    from patchcost_analysis.analysis import Analysis
    from patchcost_analysis.study import Study


def analyse(
    path: Path,
    baseline: str | None = None,
    *,
    margin_pct: float | None = None,
    precision_pct: float | None = None,
) -> "Analysis":
    """`path` is a results folder or a samples CSV."""
    if path.is_dir():
        from patchcost_analysis.results.loader import load_folder

        study = load_folder(path)
    else:
        from patchcost_analysis.samples.reader import load_csv

        study = load_csv(path, baseline)
    return _judge(
        study if baseline is None else study.with_baseline(baseline, path), margin_pct, precision_pct
    )


def compare(
    before: Path,
    after: Path,
    *,
    controls: Collection[str] = (),
    control_outputs: tuple[Path, Path] | None = None,
    margin_pct: float | None = None,
    precision_pct: float | None = None,
) -> "Analysis":
    """Each side is a tool's output, a folder of such files, or a results folder.

    The unchanged hosts are `controls` in results folders; for tool outputs they are a second pair of sides.
    """
    from patchcost_analysis.one_way import load_sides

    return _judge(load_sides(before, after, controls, control_outputs), margin_pct, precision_pct)


def _judge(study: "Study", margin_pct: float | None, precision_pct: float | None) -> "Analysis":
    from patchcost_analysis.analysis import analyse_study

    return analyse_study(
        study if margin_pct is None else replace(study, margin_pct=margin_pct), precision_pct
    )


def render(analysis: "Analysis", format: str) -> str:
    if format not in tuple(Format):
        raise InputError(f"there is no format named {format!r}; choose from {', '.join(Format)}")
    writer: Callable[[Analysis], str] = import_module(f"{__name__}.as_{format}").render
    return writer(analysis)
