"""fio's JSON and json+."""

from patchcost_analysis.readers.documents import Node, json_documents
from patchcost_analysis.readers.fio_jobs import DIRECTIONS, Flow, Job, measure
from patchcost_analysis.readers.model import Draft


def recognises(text: str) -> bool:
    return '"fio version"' in text


def read(text: str) -> list[Draft]:
    drafts = []
    for before, document in json_documents(text):
        jobs = [_job(entry, document.child("global options")) for entry in document.children("jobs")]
        for job in jobs:
            if "terminating on signal" in before:
                job.faults.append("interrupted by a signal")
        drafts += measure(jobs)
    return drafts


def _job(entry: Node, shared: Node) -> Job:
    options = Node(shared.data | entry.child("job options").data)
    job = Job(entry.text("jobname"), int(entry.number("groupid")), options.text("rw") or None)
    job.sizes = dict.fromkeys(DIRECTIONS, options.text("bs") or "4k")
    job.depth = options.text("iodepth") or "1"
    if entry.number("error"):
        job.faults.append(f"fio reported error {entry.text('error')}")
    for direction in DIRECTIONS:
        stats = entry.child(direction)
        if stats.optional("io_bytes"):
            clat, scale = (stats.child("clat_ns"), 1e6) if "clat_ns" in stats else (stats.child("clat"), 1e3)
            table = clat.child("percentile")
            job.flows[direction] = Flow(
                stats.number("iops"),
                stats.optional("bw_bytes") or stats.number("bw") * 1024,
                stats.number("runtime") / 1000,
                int(stats.optional("total_ios") or 0) or None,
                clat.number("mean") / scale,
                {float(key): table.number(key) / scale for key in table.data},
            )
    return job
