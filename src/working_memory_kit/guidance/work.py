"""A session's own work: what it edited, added, deleted or committed, and not what it found, pulled or checked out."""

import os
from collections import Counter
from collections.abc import Iterator

from working_memory_kit.guidance import baseline
from working_memory_kit.guidance.session import Session
from working_memory_kit.guidance.side_git import SideGit
from working_memory_kit.project.git import Repository

MOST_COUNTED = 1_000  # past this many files, no more are opened to count their lines
_NUMSTAT = ("--numstat", "-z", "-M", "--relative", "--ignore-submodules=dirty")
_OWN_COMMITS = ("commit:", "commit (amend):", "commit (initial):", "revert:")


def own_work(session: Session, repository: Repository) -> dict[str, int]:
    """Return the lines added plus removed in each file. With no recorded start, that is all uncommitted work."""
    project, started = session.project, baseline.start_time(session)
    # Plumbing, since `git diff` takes index.lock to refresh the index.
    edited = SideGit(project.root, "diff-index", *_NUMSTAT, "HEAD", "--")
    untracked = SideGit(project.root, "ls-files", "-z", "--others", "--exclude-standard")
    new, tracked = untracked.answer() or [], edited.answer()
    if tracked is None and not os.path.exists(baseline.reflog(repository)):  # no commit yet
        new += SideGit(project.root, "ls-files", "-z").answer() or []
    lines: Counter[str] = Counter()
    for path, count in _counts([*(tracked or []), *(_committed(session, repository) if started else [])]):
        lines[path] += count
    touched = [path for path in {**lines, **dict.fromkeys(new)} if baseline.changed_at(project, path) >= started]
    before, work = baseline.remembered(session), {}
    for path in touched:
        if path in before:
            old, now = Counter(before[path]), Counter(baseline.line_sums(project, path))
            if old != now:
                work[path] = (old - now).total() + (now - old).total()
        elif path in lines or len(work) > MOST_COUNTED:
            work[path] = lines[path]
        else:
            work[path] = len(baseline.line_sums(project, path))
    return work


def _committed(session: Session, repository: Repository) -> list[str]:
    """Return the numstat fields of the commits made since the start. The reflog tells them from those pulled."""
    root, log = session.project.root, ("log", *_NUMSTAT, "--format=", "--no-show-signature", "--no-merges")
    if not os.path.exists(baseline.reflog(repository)):
        return SideGit(root, *log, f"--since=@{baseline.start_time(session) // 10**9 + 1}").answer() or []
    with open(baseline.reflog(repository), "rb") as file:
        file.seek(baseline.reflog_start(session))
        moves = [line.decode(errors="replace").partition("\t") for line in file]
    commits: list[str] = []
    for head, _, reason in moves:
        if reason.startswith(_OWN_COMMITS):
            old, new = head.split()[:2]
            commits = [commit for commit in commits if commit != old or "amend" not in reason.partition(":")[0]]
            commits.append(new)
    return (SideGit(root, *log, "--no-walk", *commits[-200:], "--").answer() or []) if commits else []


def _counts(fields: list[str]) -> Iterator[tuple[str, int]]:
    rest = iter(fields)
    for field in rest:
        added, removed, path = field.lstrip("\n").split("\t", 2)
        if not path:  # a rename: the old and new names follow
            _, path = next(rest), next(rest)
        yield path, 0 if added == "-" else int(added) + int(removed)
