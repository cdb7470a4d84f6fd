"""Read a tool's output, and take its figures by name."""

from patchcost_analysis.readers import parse


def only(text, tool=None):
    (measurement,) = parse(text, tool)
    return measurement


def values(measurement):
    return {metric.name: metric.value for metric in measurement.metrics}
