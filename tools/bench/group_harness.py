"""The `wmk tool` commands that stay on this machine, by size of repo. The others take as long as the service does."""

import shutil
from pathlib import Path

import repos
from harness import Bench, Job

SPEC = "# Spec\n\n## Gates\n\n```sh\ntest -d src\n```\n"
GUIDES = ".wmk/packs/harness/guides/conventions"


def run(bench: Bench, sizes: list[str]) -> None:
    for size in sizes:
        repo, rounds = _feature_branch(bench, size), 5 if size in ("tiny", "usual") else 2
        tools = {
            "run test": ["run", "test", "--", "true"],
            "run test, detected": ["run", "test", "--dry-run"],
            "run-listed": ["run-listed", "spec.md", "--section=Gates"],
            "commits": ["commits", "--since=main", "--log=commits.log", "spec.md"],
            "commit-sizes": ["commit-sizes", "--since=main", "--max-lines=100"],
            "changes": ["changes", "--log=branch.diff"],
            "guides": ["guides", GUIDES],
            "drift": ["drift", bench.call(repo, "git", "rev-parse", "main").strip()],
            "pr-open --dry-run": ["pr-open", "--dry-run"],
        }
        for name, arguments in tools.items():
            argv = [bench.wmk, "tool", *arguments]
            bench.time(Job(f"tool {name}, {size}", argv, repo, stdin=b"`web/Cart.tsx`", rounds=rounds))
        shutil.rmtree(repo)


def _feature_branch(bench: Bench, size: str) -> Path:
    """Return a repo with the pack, a remote, and a branch of two commits."""
    repo = bench.scratch / f"harness-{size}"
    bench.call(bench.scratch, "git", "clone", "-q", repos.installed(bench, size), repo)
    bench.call(repo, bench.wmk, "pack", "add", "harness", "-y")
    bench.call(repo, "git", "add", "-A")
    bench.call(repo, "git", "commit", "-qm", "chore: add the pack")
    bench.call(repo, "git", "update-ref", "refs/remotes/origin/main", "main")
    bench.call(repo, "git", "switch", "-qc", "feature")
    for name, text in (("spec.md", SPEC), ("Makefile", "test:\n\ttrue\n")):
        (repo / name).write_text(text)
        bench.call(repo, "git", "add", name)
        bench.call(repo, "git", "commit", "-qm", f"feat: add {name}")
    return repo
