"""`wmk pack`, `wmk flow` and `wmk dev`, with the Way pack: by size of repo, and with 10,000 events."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import repos
from harness import Bench, Job

STORY = "docs/stories/bench"
LOG = ".wmk/local/flow/bench/events.jsonl"
EVENTS = 10_000
PASS = b'{"outcome": "pass", "note": "Built it as the task says, and ran the unit tests and the linter."}'
# An agent that passes at once, so that `flow run` shows the engine's own time.
RUNNER = (
    """argv = ["echo", '{"result": "{\\"outcome\\": \\"pass\\"}"}']\nanswer.path = "result"\nrate_limit = "429"\n"""
)


def run(bench: Bench, sizes: list[str]) -> None:
    for size in sizes:
        repo = repos.installed(bench, size)
        _time_commands(bench, repo, size, rounds=7 if size in ("tiny", "usual") else 2)
        if size == "usual":
            _time_long_log(bench, repo)
        bench.call(repo, "git", "reset", "-q", "--hard", "before-flow")
        bench.call(repo, "git", "clean", "-qfd")
        shutil.rmtree(repo / ".wmk/local/flow")


def _time_commands(bench: Bench, repo: Path, size: str, rounds: int) -> None:
    def wmk(*words: str, stdin: bytes = b"") -> str:
        return bench.call(repo, bench.wmk, *words, stdin=stdin)

    def time(name: str, *words: str, before: Callable[[], object] | None = None, must: float | None = None) -> None:
        argv = [bench.wmk, *name.partition(",")[0].split(), *words]
        bench.time(Job(f"{name}, {size}", argv, repo, must, stdin=PASS, before=before, exits=(0, 3), rounds=rounds))

    bench.call(repo, "git", "tag", "-f", "before-flow")
    time("pack remove", "way", before=lambda: wmk("pack", "add", "way"))
    time("pack add", "way", before=lambda: (repo / ".wmk/packs/way").exists() and wmk("pack", "remove", "way"))
    time("pack list")
    time("flow check")
    time("dev --print")
    _plan(bench, repo, range(1))
    wmk("flow", "next", "way:do", "bench", "--interactive")
    start = (repo / LOG).read_bytes()
    ticket = json.loads(wmk("flow", "next", "--json"))["id"]
    time("flow next, open ticket", must=8)
    time("flow status", must=8)
    time("flow status --line", must=8)

    def rewind(log: bytes = start, column: str = "doing") -> None:
        (repo / LOG).write_bytes(log)
        (task,) = (repo / STORY / "delivery").glob("*/*/*.md")
        (repo / STORY / "delivery" / column / task.parent.name).mkdir(parents=True, exist_ok=True)
        task.rename(repo / STORY / "delivery" / column / task.parent.name / task.name)

    time("flow submit, with sensors, a move and the next prompt", ticket, "--result", "-", before=rewind)
    (bench.scratch / "runner.toml").write_text(RUNNER)
    time("flow run, two agent steps", "--agent", str(bench.scratch / "runner.toml"), before=rewind)
    at_gate = (repo / LOG).read_bytes()
    time("flow approve", "commit", "-y", before=lambda: rewind(at_gate, "check"))
    time("flow reset", "-y", before=rewind)
    shutil.rmtree(repo / STORY / "delivery")
    (repo / LOG).unlink()


def _time_long_log(bench: Bench, repo: Path) -> None:
    """One task is really built. Its events are repeated for as many done tasks as it takes."""
    bench.call(repo, bench.wmk, "way", "do", "bench", "--agent", bench.scratch / "runner.toml")
    started, *cycle, _ = map(json.loads, (repo / LOG).read_text().splitlines())
    tasks = range(EVENTS // len(cycle) + 1)
    lines = [json.dumps(started)]
    for number in tasks:
        for event in cycle:
            item = event["item"].replace(_task(0), _task(number))
            lines.append(json.dumps(event | {"seq": len(lines) + 1, "item": item}))
    (repo / LOG).write_text("\n".join([*lines, ""]))
    _plan(bench, repo, range(len(tasks) + 1))
    shutil.copytree(repo / STORY / "plan", repo / STORY / "delivery/done", dirs_exist_ok=True)
    (repo / STORY / "delivery/done" / f"{_task(len(tasks))}.md").unlink()
    bench.call(repo, bench.wmk, "flow", "next")
    for command in ("next", "status"):
        name = f"flow {command}, {len(lines):,} events and {len(tasks)} tasks"
        bench.time(Job(name, [bench.wmk, "flow", command], repo, must=8))


def _task(number: int) -> str:
    return f"{number // 20 + 1:02}_epic/{number % 20 + 1:02}_task"


def _plan(bench: Bench, repo: Path, numbers: range) -> None:
    for number, (title, body) in zip(numbers, repos.decisions(len(numbers)), strict=True):
        file = repo / STORY / "plan" / f"{_task(number)}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {title}\n\n## Purpose\n\n{body}\n\n## Prerequisites\n\nNone\n")
    bench.call(repo, "git", "add", "-A")
    bench.call(repo, "git", "commit", "-qm", "Plan")
