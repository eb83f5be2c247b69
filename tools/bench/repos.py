"""Seeded repos of three sizes for the benchmark."""

import itertools
import random
from pathlib import Path

from harness import Bench

# name: (entries of about 1 KB, tracked files)
SIZES = {"tiny": (5, 20), "usual": (100, 2_000), "tenfold": (1_000, 20_000), "huge": (10_000, 100_000)}


def vocabulary() -> list[str]:
    """Return 20,000 made-up words, the commonest first."""
    rng = random.Random(1)
    syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]
    words = dict.fromkeys("".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(40_000))
    return list(words)[:20_000]


def decisions(count: int) -> list[tuple[str, str]]:
    """Return titles and bodies whose words follow Zipf's law, as in prose. One in ten applies to a folder."""
    rng, words = random.Random(count), vocabulary()
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    entries = []
    for number in range(count):
        body = f"**Context:** {prose(50)}.\n**Decision:** {prose(50)}.\n**Alternatives considered:** {prose(30)}."
        scope = f"\n**Applies to:** `src/part{number // 10}/**`" if number % 10 == 0 else ""
        entries.append((f"{prose(5)} {number}", body + scope))
    return entries


def code(bench: Bench, size: str, name: str) -> Path:
    """Make a committed repo with no kit in it."""
    repo = bench.scratch / name
    for number in range(SIZES[size][1]):
        file = repo / "src" / f"part{number // 50}" / f"module{number}.py"
        if number % 50 == 0:
            file.parent.mkdir(parents=True)
        file.write_text(f"VALUE = {number % 50}\n")
    (repo / "pyproject.toml").write_text('[project]\nname = "sample"\ndependencies = ["flask"]\n')
    for command in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        bench.call(repo, "git", *command)
    return repo


def installed(bench: Bench, size: str) -> Path:
    """Return a committed repo with the kit and a decision log. Groups share it, so leave it usable."""
    repo = bench.scratch / size
    if not repo.exists():
        code(bench, size, size)
        bench.call(repo, bench.wmk, "init", "-y", "--json")
        log = "".join(f"\n## 2026-01-01: {title}\n\n{body}\n" for title, body in decisions(SIZES[size][0]))
        (repo / "_working-memory" / "decisionLog.md").write_text(f"# Decision Log\n{log}")
        bench.call(repo, "git", "add", "-A")
        bench.call(repo, "git", "commit", "-qm", "Add the memory")
    return repo
