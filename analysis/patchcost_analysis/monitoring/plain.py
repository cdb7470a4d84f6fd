"""A plain CSV file: a column of times, perhaps one of hosts, and one for each metric."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import tzinfo

import numpy as np

from patchcost_analysis.errors import InputError
from patchcost_analysis.monitoring import model
from patchcost_analysis.monitoring.model import NO_HOST, Floats, Recording, Trace
from patchcost_analysis.monitoring.rows import Rows, split_rows

HEADER_WITHIN_LINES = 50
TIMES = ("time", "timestamp", "datetime", "date_time", "date")
HOSTS = ("host", "hostname", "instance", "server")
PERCENTAGES = (
    model.CPU,
    model.KERNEL_CPU,
    model.STOLEN_CPU,
    model.BUSIEST_CORE,
    model.MEMORY,
    model.DISK_BUSY,
)
COUNTS = (
    model.REQUESTS, model.CONTEXT_SWITCHES, model.SYSTEM_CALLS, model.RUN_QUEUE, model.NETWORK,
    model.DISK_IOPS, model.MEMORY_AVAILABLE, model.CPU_COUNT,
)  # fmt: skip
COLUMNS = (
    {name + unit: name for name in PERCENTAGES for unit in ("", "_pct", "_percent")}
    | {name + unit: name for name in COUNTS for unit in ("", "_s", "_sec", "_per_s", "_per_second")}
    | {"rps": model.REQUESTS}
)
MS_IN = {"us": 0.001, "ms": 1.0, "s": 1000.0, "seconds": 1000.0}
_TIMING = re.compile(rf"((?:{model.LATENCY}|{model.BACKEND}).+?)(?:_({'|'.join(MS_IN)}))?")


def parse_plain(
    text: str, source: str, zone: tzinfo | None, named: Mapping[str, str], unit: str = "ms"
) -> Recording:
    """`named` maps metrics to columns of any name. `unit` is of times whose column's name gives none."""
    rows, delimiter = _rows(text, source)
    names = [column_name(title) for title in rows.header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{source}: two columns are named {twice[0]}")
    time_column = next(names.index(name) for name in TIMES if name in names)
    if {"date", "time"} <= set(names):
        for cells in rows.cells:
            if len(cells[time_column]) < len("1/1/26 1:00:00"):
                cells[time_column] = f"{cells[names.index('date')]} {cells[time_column]}"
    host_column = next((names.index(name) for name in HOSTS if name in names), None)

    recording, columns, unread = Recording(), {}, []
    chosen = {column_name(title): metric for metric, title in named.items()}
    for column, name in enumerate(names):
        timing = _TIMING.fullmatch(name)
        usual = COLUMNS.get(name) or (timing[1] if timing else None)
        if metric := chosen.get(name) or (None if usual in named else usual):
            columns[metric] = _values(rows, column, metric, unit, point=delimiter == ",")
        elif name and name not in TIMES + HOSTS:
            unread.append(rows.header[column])
    if not columns:
        raise InputError(f"{source}: no column is a metric; name them cpu, requests, latency_p99 and so on")
    if unread:
        recording.notes.append(f"{source}: these columns were not read: {', '.join(unread)}")

    # Each host passes by itself through the hour that the clocks repeat.
    positions = defaultdict(list)
    for position, cells in enumerate(rows.cells):
        positions[NO_HOST if host_column is None else cells[host_column]].append(position)
    by_host = rows.only([position for own in positions.values() for position in own])
    times, recording.zoneless = by_host.times(
        time_column, zone, runs=[len(own) for own in positions.values()]
    )
    for host, own in positions.items():
        own_times, times = times[: len(own)], times[len(own) :]
        for metric, values in columns.items():
            _refuse_conflicts(rows, own, own_times, values[own])
            recording.add(metric, host, Trace.of(own_times, values[own]))
    return recording


def column_name(title: str) -> str:
    return re.sub(r"(?:[^\w.]|_)+", "_", title.casefold()).strip("_")


def _rows(text: str, source: str) -> tuple[Rows, str]:
    top = "\n".join(text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES])
    headers = [
        (line, -len(cells), delimiter, cells)
        for delimiter in ",;\t|"
        for line, cells in split_rows(top, delimiter, source)
        if sum(map(bool, cells)) > 1 and any(column_name(cell) in TIMES for cell in cells)
        if not any(cell[:1].isdigit() for cell in cells)
    ]
    if not headers:
        raise InputError(
            f"{source}: not sysstat's file or `sadf -d` output, not a Performance Monitor log, "
            "and not a CSV file with a column named time"
        )
    start, _, delimiter, header = min(headers)
    while not header[-1]:
        header.pop()
    rows = Rows(source, header)
    for line, cells in split_rows(text, delimiter, source):
        if line > start and cells[: len(header)] != header and not cells[0].startswith("#"):
            rows.add(line, cells)
    if not rows.cells:
        raise InputError(f"{source}: no rows under the header")
    return rows, delimiter


def _values(rows: Rows, column: int, metric: str, unit: str, *, point: bool) -> Floats:
    texts = rows.texts(column)
    if metric in PERCENTAGES:
        texts = [text.removesuffix("%").rstrip() for text in texts]
    values = rows.numbers(column, texts, point=point)
    wild = (values < 0) | (values > (101 if metric in PERCENTAGES else np.inf))
    if wild.any():
        wanted = "a percentage of the whole host, from 0 to 100" if metric in PERCENTAGES else "0 or more"
        raise rows.fault(int(wild.argmax()), f"{rows.header[column]}: {texts[wild.argmax()]} is not {wanted}")
    if metric.startswith((model.LATENCY, model.BACKEND)):
        return values * MS_IN.get(column_name(rows.header[column]).rpartition("_")[2], MS_IN[unit])
    return values


def _refuse_conflicts(rows: Rows, positions: list[int], times: Floats, values: Floats) -> None:
    known = np.flatnonzero(np.isfinite(values))
    order = known[np.argsort(times[known], kind="stable")]
    clash = (np.diff(times[order]) == 0) & (np.diff(values[order]) != 0)
    if clash.any():
        first, second = (positions[n] for n in order[clash.argmax() :][:2])
        raise rows.fault(
            second,
            f"the same host and time as line {rows.lines[first]}, with other figures; add a host column or "
            "the seconds, or give --timezone if the clocks went back",
        )
