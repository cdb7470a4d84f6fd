"""The samples themselves."""

from patchcost_analysis.analysis import Analysis
from patchcost_analysis.samples.writer import samples_csv


def render(analysis: Analysis) -> str:
    return samples_csv(analysis.study)
