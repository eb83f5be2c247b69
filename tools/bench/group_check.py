"""`wmk check` by size of repo and length of history, and `wmk resolve`."""

import shutil
from pathlib import Path

import repos
from harness import Bench, Job

LOG = "_working-memory/decisionLog.md"
STALE = 50


def run(bench: Bench, sizes: list[str]) -> None:
    for size in sizes:
        repo, small = _with_stale_references(bench, size), size in ("tiny", "usual")
        rounds = 15 if small else 3
        argv = [bench.wmk, "check"]
        bench.time(Job(f"check, {size}", argv, repo, must=10 if small else None, exits=(1,), rounds=rounds))
        if size == "usual":
            _add_history(bench, repo, 10_000)
            bench.time(Job("check, usual, 10,000 commits", argv, repo, must=10, seconds=2, exits=(1,), rounds=3))
        _time_resolve(bench, repo, size, rounds)


def _with_stale_references(bench: Bench, size: str) -> Path:
    """Return a repo whose AGENTS.md names files that are there, that have moved and that never were, 50 of each."""
    repo = bench.scratch / f"check-{size}"
    shutil.copytree(repos.installed(bench, size), repo, symlinks=True)
    (repo / "old").mkdir()
    with (repo / "AGENTS.md").open("a") as file:
        for number in range(STALE):
            (repo / "old" / f"tool{number}.py").write_text(f"TOOL = {number}\n")
            file.write(f"- `old/tool{number}.py` calls `module{number % 20}.py`, and writes `out/{number}.json`.\n")
    _commit(bench, repo)
    bench.call(repo, "git", "mv", "old", "new")
    _commit(bench, repo)
    return repo


def _add_history(bench: Bench, repo: Path, commits: int) -> None:
    """Each commit edits a module and renames a file; one in fifty also adds to a note."""
    stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for number in range(commits):
        module = number * 7 % repos.SIZES["usual"][1]
        files = {f"src/part{module // 50}/module{module}.py": f"VALUE = {number}\n", f"jobs/{number}.py": f"{number}\n"}
        if number % 50 == 0:
            files["_working-memory/openQuestions.md"] = "".join(f"- Why {n}?\n" for n in range(0, number + 1, 50))
        stream.append(f"commit refs/heads/main\ncommitter bench <bench> {2_000_000_000 + number} +0000\ndata 0\n")
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items()]
        stream.append(f"D jobs/{number - 1}.py\n")
    bench.call(repo, "git", "fast-import", "--quiet", stdin="".join(stream).encode())
    bench.call(repo, "git", "reset", "-q", "--hard")


def _time_resolve(bench: Bench, repo: Path, size: str, rounds: int) -> None:
    text = (repo / LOG).read_text()
    for switch, title in ((["-c", "side"], "Queues"), (["main"], "Caches")):
        bench.call(repo, "git", "switch", "-q", *switch)
        (repo / LOG).write_text(text.replace("\n## ", f"\n## 2026-02-01: {title}\n\nUse them.\n\n## ", 1))
        _commit(bench, repo)

    def conflict() -> None:
        bench.call(repo, "sh", "-c", "git reset -q --hard && ! git merge -q side")

    bench.time(Job(f"resolve, {size}", [bench.wmk, "resolve"], repo, before=conflict, rounds=min(rounds, 5)))


def _commit(bench: Bench, repo: Path) -> None:
    bench.call(repo, "git", "add", "-A")
    bench.call(repo, "git", "commit", "-qm", "Change")
