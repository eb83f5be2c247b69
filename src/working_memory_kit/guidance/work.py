"""A session's own work: what it edited, added, deleted or committed, and not what it found, pulled or checked out."""

import os
from collections import Counter
from collections.abc import Iterator

from working_memory_kit.guidance import baseline
from working_memory_kit.guidance.session import Session
from working_memory_kit.guidance.side_git import SideGit
from working_memory_kit.project.git import Repository
from working_memory_kit.project.light_typing import NamedTuple
from working_memory_kit.project.root import Project

MOST_COUNTED = 1_000  # past this many files, no more are opened to count their lines
_NUMSTAT = ("--numstat", "-z", "-M", "--relative", "--ignore-submodules=dirty")
_OWN_COMMITS = ("commit:", "commit (amend):", "commit (initial):", "revert:")
_MOST_NAMED = 200  # on one command line


class _Change(NamedTuple):
    path: str
    lines: int | None  # added plus removed; None for a binary file
    was: str  # the earlier name of a moved file


def own_work(session: Session, repository: Repository) -> dict[str, int]:
    """Return the lines added plus removed in each file. With no recorded start, that is all uncommitted work."""
    project, started = session.project, baseline.start_time(session)
    # Plumbing, since `git diff` takes index.lock to refresh the index.
    edited = SideGit(project.root, "diff-index", *_NUMSTAT, "HEAD", "--")
    untracked = SideGit(project.root, "ls-files", "-z", "--others", "--exclude-standard")
    new, tracked = untracked.answer() or [], edited.answer()
    if tracked is None and not os.path.exists(baseline.reflog(repository)):  # no commit yet
        new += SideGit(project.root, "ls-files", "-z").answer() or []
    changes = _really_changed(project, repository, list(_changes(tracked or [])))
    changes += _changes(_committed(session, repository) if started else [])
    lines: Counter[str] = Counter()
    for change in changes:
        lines[change.path] += change.lines or 0
    # On Windows a move leaves a file's own times alone, and shows only where the file used to be.
    left = {change.path: change.was for change in changes if change.was and os.name == "nt"}
    touched = [
        path
        for path in {**lines, **dict.fromkeys(new)}
        if any(baseline.changed_at(project, place) >= started for place in {path, left.get(path, path)})
    ]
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
    return (SideGit(root, *log, "--no-walk", *commits[-_MOST_NAMED:], "--").answer() or []) if commits else []


def _really_changed(project: Project, repository: Repository, changes: list[_Change]) -> list[_Change]:
    """diff-index lists a binary file whose times alone have changed. `git status` compares the content."""
    doubtful = [change.path for change in changes if change.lines is None][:_MOST_NAMED]
    if not doubtful:
        return changes
    status = SideGit(project.root, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", *doubtful).answer()
    real = {project.relative(os.path.join(repository.top, line[3:])) for line in status or []}
    return [change for change in changes if change.lines is not None or change.path in real]


def _changes(fields: list[str]) -> Iterator[_Change]:
    rest = iter(fields)
    for field in rest:
        added, removed, path = field.lstrip("\n").split("\t", 2)
        was, path = ("", path) if path else (next(rest), next(rest))  # a rename: the old and new names follow
        yield _Change(path, None if added == "-" else int(added) + int(removed), was)
