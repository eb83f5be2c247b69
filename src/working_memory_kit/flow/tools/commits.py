"""Comparing what a report says was committed with what git says."""

import re
from typing import NamedTuple

from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project

_CONVENTIONAL = r"[a-z]+(\([^()]+\))?!?: \S|Revert \""


class Commit(NamedTuple):
    id: str
    subject: str
    files: int
    lines: int


class Audit(NamedTuple):
    note: str
    problems: list[str]


def audit(
    project: Project, since: str, claimed: list[str], committed: list[str], *, max_files: int, max_lines: int
) -> Audit:
    """Check the commits after `since`. A limit of 0 is no limit."""
    commits = _commits(project, since)
    problems = [] if commits else ["No commit was made. Commit the work."]
    problems += [
        f"{name} is not a commit of this work. Copy the ids from `git log`."
        for name in claimed
        if not any(commit.id.startswith(name.lower()) for commit in commits)
    ]
    for commit in commits:
        if not re.match(_CONVENTIONAL, commit.subject):
            problems.append(f'{commit.id[:7]} is titled "{commit.subject}". Reword it as `type(scope): summary`.')
        if 0 < max_files < commit.files or 0 < max_lines < commit.lines:
            problems.append(f"{commit.id[:7]} is large: {commit.files} files, {commit.lines} lines.")
    if left := sorted(set(committed) & _uncommitted(project)):
        problems.append(f"Not committed: {', '.join(left)}. Commit or remove each.")
    return Audit("\n".join(problems) or f"Commits checked: {len(commits)}.", problems)


def _commits(project: Project, since: str) -> list[Commit]:
    if (
        since
        and git.ask(project.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{since}^{{commit}}") is None
    ):
        raise Refused(f"{since} is not a commit. Give --since the commit before the work.")
    options = ("--first-parent", "--no-merges", "--reverse", "--numstat", "--no-show-signature", "--format=%x00%H %s")
    log = git.ask(project.root, "log", *options, f"{since}..HEAD" if since else "HEAD", "--") or ""
    commits = []
    for entry in log.split("\0")[1:]:
        name, _, subject = entry.partition("\n")[0].partition(" ")
        counts = re.findall(r"^(\d+|-)\t(\d+|-)\t", entry, re.MULTILINE)  # a binary file counts as "-"
        commits.append(Commit(name, subject, len(counts), sum(int(n) for pair in counts for n in pair if n != "-")))
    return commits


def _uncommitted(project: Project) -> set[str]:
    changed = git.ask(project.root, "diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD", "--")
    untracked = git.ask(project.root, "ls-files", "--others", "--exclude-standard", "-z")
    return set(f"{changed or ''}{untracked or ''}".split("\0"))
