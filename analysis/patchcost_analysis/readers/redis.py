"""redis-benchmark: the default text, `-q`, and CSV with or without a header."""

import re

from patchcost_analysis.readers.model import Draft, Unreadable, case_name
from patchcost_analysis.readers.scan import (
    INTEGER,
    NUMBER,
    Section,
    find,
    find_all,
    line_number,
    number,
    sections,
)

TOOL = "redis-benchmark"

_RATE = rf"(?:{NUMBER}|-?inf|-?nan)"
_HEADER = r'"?test"?([,;\t])"?rps"?(?:\1.*)?$'
# Test names are not escaped, so a row is split from the right.
_ROW = re.compile(rf'"(.+?)"((?:,"{_RATE}"){{7}}|,"{_RATE}")')
_OLD_ROW = r'"[^"\n].{0,4000}","(?:\d{1,20}\.\d\d|inf)"$'
_QUIET = rf"(?!throughput summary)(.{{1,4000}}): ({_RATE}) requests per second(?:, p50=({NUMBER}) msec)?$"
_TITLE = r"(?:.{0,4000} )?====== (.{1,4000}) ======$"
_PROGRESS = r".{1,4000}: rps=\S+ \(overall: "
_ERROR = (
    r"(?:.{0,200} )?(?:Error from server|Could not connect to Redis at|Error: (?:Connection|Server closed)"
    r"|Writing to socket:|Error writing to the server:|All clients disconnected).*"
)


def recognises(text: str) -> bool:
    return bool(
        find(rf"{_HEADER}|{_OLD_ROW}|{_QUIET}|{_PROGRESS}|Could not connect to Redis at", text)
        or find(rf"{_TITLE}\n+{INTEGER} requests completed", text)
    )


def read(text: str) -> list[Draft]:
    drafts = _csv(text) + _quiet(text) + _reports(text)
    errors = list(dict.fromkeys(match[0] for match in find_all(_ERROR, text)))[:3]
    if not drafts and (errors or find(_HEADER, text)):
        return [Draft(TOOL, "unknown test", faults=errors or ["a header but no rows: no test finished"])]
    for draft in drafts:
        # Errors go to another stream, so their place among the results does not say whose they are.
        draft.faults += errors
    return drafts


def _draft(test: str, rate: str) -> Draft:
    # 6.2 renamed this test without changing it.
    draft = Draft(TOOL, "PING_MBULK" if test == "PING_BULK" else test)
    draft.throughput(float(rate), "req/s")
    return draft


def _csv(text: str) -> list[Draft]:
    if not find(rf"{_HEADER}|{_OLD_ROW}", text):
        return []
    drafts = []
    columns = 1
    for line in find_all(r'".*', text):
        if re.match(_HEADER, line[0]):
            columns = line[0].count(",")
            continue
        row = _ROW.fullmatch(line[0])
        values = row[2][2:-1].split('","') if row else []
        if row is None or len(values) < columns:
            raise Unreadable("this row is cut short or damaged", line_number(text, line.start()))
        draft = _draft(row[1], values[0])
        if len(values) > 1:
            mean, _, p50, p95, p99, _ = map(float, values[1:])
            draft.latency(mean, {50: p50, 95: p95, 99: p99})
        drafts.append(draft)
    return drafts


def _quiet(text: str) -> list[Draft]:
    drafts = []
    for line in find_all(_QUIET, text):
        draft = _draft(line[1], line[2])
        draft.latency(None, {50: float(line[3] or 0)})
        drafts.append(draft)
    return drafts


def _reports(text: str) -> list[Draft]:
    return [_report(section) for section in sections(_TITLE, text) if "requests completed" in section.text]


def _report(section: Section) -> Draft:
    totals = section.need(rf"({INTEGER}) requests completed in ({NUMBER}) seconds", "count of requests")
    rate = section.need(rf"(?:throughput summary: )?({_RATE}) requests per second", "throughput")
    draft = _draft(section.heading[1], rate[1])
    draft.operations, draft.seconds = int(totals[1]), float(totals[2])
    clients = number(rf"({INTEGER}) parallel clients", section.text)
    draft.case = case_name(draft.case, clients=None if clients in (None, 50) else clients)
    return draft
