"""`wmk hydrate` by size of repo and length of history, and `wmk import` by number of notes."""

import json
import random
from pathlib import Path

import repos
from harness import Bench, Job

COMMITS = {"tiny": 20, "usual": 1_000, "tenfold": 5_000, "huge": 10_000}
NOTES = {"tiny": 5, "usual": 100, "tenfold": 1_000, "huge": 5_000}  # the last is import's limit
BUDGETS = {"tiny": (2, None), "usual": (2, None), "tenfold": (15, 300), "huge": (15, 300)}  # seconds, megabytes
LIBRARIES = [("moment", "dayjs"), ("axios", "ky"), ("jest", "vitest")]


def run(bench: Bench, sizes: list[str]) -> None:
    for size in sizes:
        # Other groups share the repo, and a copy of the largest takes longer than all the timing.
        repo = repos.installed(bench, size)
        _add_history(bench, repo, size)
        _time(bench, repo, size)
        bench.call(repo, "git", "switch", "-q", "main")
        bench.call(repo, "git", "branch", "-q", "-D", "history")


def _time(bench: Bench, repo: Path, size: str) -> None:
    kinds = {each["kind"] for each in json.loads(bench.call(repo, bench.wmk, "hydrate", "--json"))["proposals"]}
    if len(kinds) < 5:
        raise SystemExit(f"The {size} repo gave only {kinds}, so part of hydrate would go untimed.")

    def restore() -> None:
        bench.call(repo, "git", "checkout", "-q", "--", "_working-memory")
        bench.call(repo, "git", "clean", "-fdq", "_working-memory")
        bench.call(repo, "git", "update-ref", "-d", "refs/heads/wmk/hydrate")

    rounds = 5 if size in ("tiny", "usual") else 1
    seconds, megabytes = BUDGETS[size]
    for options in ([], ["--apply"], ["--commit"]):
        name = f"{' '.join(['hydrate', *options])}, {size}, {COMMITS[size]:,} commits"
        argv: list[str | Path] = [bench.wmk, "hydrate", *options]
        bench.time(Job(name, argv, repo, seconds=seconds, megabytes=megabytes, before=restore, rounds=rounds))
    argv = [bench.wmk, "import", _notes(bench, size), "--apply"]
    bench.time(Job(f"import --apply, {size}, {NOTES[size]:,} files", argv, repo, before=restore, rounds=rounds))
    restore()


def _add_history(bench: Bench, repo: Path, size: str) -> None:
    """Commits have bodies of 40 words. One in ten changes the manifest, and one in fifty is a revert."""
    rng, words, total = random.Random(1), repos.vocabulary()[:2000], COMMITS[size]
    stream = ["reset refs/heads/history\nfrom refs/heads/main^0\n"]
    for number in range(total):
        module = rng.randrange(repos.SIZES[size][1])
        files = {f"src/part{module // 50}/module{module}.py": f"VALUE = {number}\n"}
        subject, body = f"fix: {' '.join(rng.choices(words, k=5))}", " ".join(rng.choices(words, k=40))
        if number % 50 == 5:
            subject, body = f'Revert "{subject}"', f"It broke {body}."
        if number % 10 == 0:
            subject, body = "build: move to newer libraries", f"They are smaller than {body}."
            names = [pair[number > total * (0.4 + at / 5)] for at, pair in enumerate(LIBRARIES)]
            files["package.json"] = json.dumps({"dependencies": dict.fromkeys(names, f"^1.{number}.0")}, indent=2)
        files |= {} if number else _evidence(repos.SIZES[size][1] // 200 + 1)
        message = f"{subject}\n\n{body}\n"
        stream.append(f"commit refs/heads/history\ncommitter bench <bench> {2_000_000_000 + number * 3600} +0000\n")
        stream.append(f"data {len(message)}\n{message}")
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    bench.call(repo, "git", "fast-import", "--quiet", stdin="".join(stream).encode())
    bench.call(repo, "git", "switch", "-q", "history")


def _evidence(count: int) -> dict[str, str]:
    """Return a README, a workflow, an OpenAPI spec, and some of each kind of schema."""
    routes = "".join(f"  /things{n}:\n    get:\n      summary: One thing\n" for n in range(count * 20))
    files = {
        "README.md": "# Sample\n\nSample is a service that exists to be timed.\n",
        ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n",
        "openapi.yaml": f"openapi: 3.1.0\npaths:\n{routes}",
    }
    for number in range(count):
        files[f"proto/p{number}.proto"] = "".join(f"message M{number}x{n} {{\n  int32 a = 1;\n}}\n" for n in range(20))
        files[f"models/m{number}.py"] = "".join(f"class M{number}x{n}(BaseModel):\n    a: int\n" for n in range(20))
        files[f"migrations/{number:04}_step.sql"] = "create table t (a int);\n"
        files[f"tests/test_part{number}.py"] = "def test(): ...\n"
    return files


def _notes(bench: Bench, size: str) -> Path:
    folder = bench.scratch / f"notes-{size}"
    folder.mkdir()
    for number, (title, body) in enumerate(repos.decisions(NOTES[size])):
        (folder / f"note{number}.md").write_text(f"---\nname: {title}\n---\n\n{body}\n")
    return folder
