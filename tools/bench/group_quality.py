"""How often recall and the prompt hook bring the right entry, through the command line.

A set is a folder with `adr/*.md`, `queries.jsonl` of {q, relevant} and `offtopic.jsonl` of {q}. Sets are read from the
folder that RECALL_SETS names, by default ../shared/corpus/recall. Their queries and labels are model-labelled.
`recall_sets/` beside this file has the queries of three harder sets.
"""

import json
import os
import random
import re
import shutil
import sqlite3
import uuid
from pathlib import Path
from statistics import mean

from harness import SHARED, Bench

SETS = Path(os.environ.get("RECALL_SETS") or SHARED / "corpus/recall")
SMALL = 5  # entries in a small memory

Query = dict[str, list[str]]


def run(bench: Bench, sizes: list[str]) -> None:
    sets = sorted(queries.parent for queries in SETS.glob("*/queries.jsonl"))
    if not sets:
        bench.row("recall quality", "not measured: no sets")
        return
    figures: dict[str, list[float]] = {}
    for folder in sets:
        for name, share in _measure(bench, folder).items():
            figures.setdefault(name, []).append(share)
    floors = {"hit@3": 0.9, "hit@3, --semantic": 0.95, "prompt hook, right entry": 0.7}
    if "RECALL_SETS" in os.environ:  # Other sets may be of any difficulty.
        floors = {"hit@3": round(mean(figures["hit@3, plain FTS5"]) + 0.05, 3)}
    for name, shares in figures.items():
        each = ", ".join(f"{folder.name} {share:.3f}" for folder, share in zip(sets, shares, strict=True))
        share, is_noise = round(mean(shares), 6), "off-topic" in name
        budget = "at most 0.05" if is_noise else f"at least {floors[name]}" if name in floors else ""
        missed = share > 0.05 if is_noise else share < floors.get(name, 0)
        bench.row(name, f"{share:.3f}", each, "", budget, missed=missed)


def _measure(bench: Bench, folder: Path) -> dict[str, float]:
    queries, offtopic = (_lines(folder / f"{name}.jsonl") for name in ("queries", "offtopic"))
    repo = bench.scratch / f"quality-{folder.name}"
    shutil.copytree(folder / "adr", repo / "docs/adr", copy_function=shutil.copyfile)
    (repo / "docs/adr").chmod(0o755)
    bench.call(repo, "git", "init", "-q")
    bench.call(repo, bench.wmk, "init", "-y", "--json")
    records = sorted((folder / "adr").glob("*[0-9]*.md"))
    figures = {
        "hit@3, plain FTS5": _plain_fts5(records, queries),
        "hit@3": mean(_hit(bench, repo, query) for query in queries),
        "hit@3, --semantic": mean(_hit(bench, repo, query, "--semantic") for query in queries),
        "prompt hook, right entry": mean(_names(_injected(bench, repo, query), query) for query in queries),
        "prompt hook, speaks off-topic": mean(bool(_injected(bench, repo, query)) for query in offtopic),
    }
    rng, right, noise = random.Random(1), [], []
    for query, unrelated in zip(queries, offtopic * len(queries), strict=False):
        wanted = folder / "adr" / query["relevant"][0]
        shutil.rmtree(repo / "docs/adr")
        (repo / "docs/adr").mkdir()
        for record in [wanted, *rng.sample([other for other in records if other != wanted], SMALL - 1)]:
            shutil.copyfile(record, repo / "docs/adr" / record.name)
        right.append(_names(_injected(bench, repo, query), query))
        noise.append(bool(_injected(bench, repo, unrelated)))
    return figures | {
        f"prompt hook, right entry, {SMALL} ADRs": mean(right),
        f"prompt hook, speaks off-topic, {SMALL} ADRs": mean(noise),
    }


def _lines(file: Path) -> list[Query]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def _names(text: str, query: Query) -> bool:
    return any(f"docs/adr/{name}" in text for name in query["relevant"])


def _hit(bench: Bench, repo: Path, query: Query, *options: str) -> bool:
    results = json.loads(bench.call(repo, bench.wmk, "recall", query["q"], "-n", "3", "--json", *options))["results"]
    return any(_names(result["path"], query) for result in results)


def _injected(bench: Bench, repo: Path, query: Query) -> str:
    payload = json.dumps({"session_id": uuid.uuid4().hex, "cwd": str(repo), "prompt": query["q"]}).encode()
    reply = bench.call(repo, bench.wmk, "hook", "prompt", "--client", "claude", stdin=payload)
    return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def _plain_fts5(records: list[Path], queries: list[Query]) -> float:
    """The baseline: BM25 with stemming, one document for each file, and every word of the query OR-ed."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE adr USING fts5(name UNINDEXED, body, tokenize='porter')")
    db.executemany("INSERT INTO adr VALUES (?, ?)", [(file.name, file.read_text(encoding="utf-8")) for file in records])

    def hit(query: Query) -> bool:
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", query["q"].lower())))
        top = db.execute("SELECT name FROM adr WHERE adr MATCH ? ORDER BY bm25(adr), name LIMIT 3", (words,))
        return any(name in query["relevant"] for (name,) in top)

    return mean(map(hit, queries))
