"""Write the built-in track: log-like documents, the same on every load host, and the tasks over them."""

import json
import random
from itertools import accumulate, product
from pathlib import Path

INDEX = "patchcost"
WORDS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", "bdklmnrst", "aeiou", "lnrs")]
# As in real text, a word's frequency is inverse to its rank.
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
STATUSES = [200] * 16 + [301, 304, 404, 500]
FIELDS = {
    "time": {"type": "date", "format": "epoch_second"},
    "host": {"type": "keyword"},
    "status": {"type": "short"},
    "bytes": {"type": "integer"},
    "message": {"type": "text"},
}
SEARCHES = {
    "term": {"query": {"term": {"message": WORDS[100]}}},
    "phrase": {"query": {"match_phrase": {"message": f"{WORDS[200]} {WORDS[20]}"}}},
    "aggregation": {
        "size": 0,
        "query": {"term": {"message": WORDS[300]}},
        "aggs": {"hosts": {"terms": {"field": "host"}, "aggs": {"sent": {"avg": {"field": "bytes"}}}}},
    },
}


def write_documents(file: Path, count: int) -> None:
    chance = random.Random(1)
    with file.open("w") as output:
        for number in range(count):
            document = {
                "time": 1_500_000_000 + number // 100,
                "host": f"web-{chance.randrange(500)}",
                "status": chance.choice(STATUSES),
                "bytes": int(chance.expovariate(1 / 20_000)),
                "message": " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=chance.randint(8, 40))),
            }
            output.write(json.dumps(document) + "\n")


def task(name: str, kind: str, options: dict | None = None, schedule: dict | None = None) -> dict:
    operation = {"name": name, "operation-type": kind, **(options or {})}
    return {"name": name, "operation": operation, **(schedule or {})}


def indexing(name: str, percentage: int, settings: dict) -> list[dict]:
    bulk = {"bulk-size": settings["bulk_size"], "ingest-percentage": percentage}
    green = {"index": INDEX, "request-params": {"wait_for_status": "green"}, "retry-until-success": True}
    return [
        task(f"delete-before-{name}", "delete-index"),
        task(f"create-before-{name}", "create-index"),
        task(f"wait-before-{name}", "cluster-health", green),
        task(name, "bulk", bulk, {"clients": settings["index_clients"], "warmup-time-period": 0}),
    ]


def searching(name: str, settings: dict) -> dict:
    rate, clients = settings["search_rate"], settings["search_clients"]
    schedule = {
        "clients": clients,
        "target-throughput": rate,
        "warmup-iterations": -(-rate * settings["warmup_seconds"] // clients),
        "iterations": -(-rate * settings["seconds"] // clients),
    }
    return task(name, "search", {"index": INDEX, "cache": False, "body": SEARCHES[name]}, schedule)


def write(file: Path, settings: dict) -> None:
    documents, index = file.with_name("documents.json"), file.with_name("index.json")
    write_documents(documents, settings["documents"])
    shape = {"number_of_shards": settings["shards"], "number_of_replicas": 0}
    index.write_text(json.dumps({"settings": shape, "mappings": {"dynamic": "strict", "properties": FIELDS}}))
    corpus = {
        "source-file": documents.name,
        "document-count": settings["documents"],
        "uncompressed-bytes": documents.stat().st_size,
    }
    schedule = [
        # A warm-up by count, since one by time could swallow the whole task on a fast host.
        *indexing("warm-up", 20, settings),
        *indexing("index", 100, settings),
        # Searches see one segment a shard, not whatever the background merges happened to leave.
        task("refresh-after-index", "refresh", {"request-timeout": 3600}),
        task("merge", "force-merge", {"max-num-segments": 1, "request-timeout": 3600}),
        task("refresh-after-merge", "refresh", {"request-timeout": 3600}),
        *(searching(name, settings) for name in SEARCHES),
    ]
    track = {
        "version": 2,
        "description": "patchcost's generated track",
        "indices": [{"name": INDEX, "body": index.name}],
        "corpora": [{"name": INDEX, "documents": [corpus]}],
        "schedule": schedule,
    }
    # Indented, since the drivers read it as a Jinja template, where braces must not touch.
    file.write_text(json.dumps(track, indent=1))
