"""Committing entries to a new branch with git's plumbing, which leaves HEAD, the index and the work tree alone."""

import os
import tempfile
from itertools import count

from working_memory_kit.edit.plan import Plan
from working_memory_kit.hydrate.proposals import Proposal, plan_proposals
from working_memory_kit.memory.notes import list_notes
from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project

BRANCH = "wmk/hydrate"
SUBJECT = "docs: hydrate the working memory"


def commit_to_branch(project: Project, proposals: list[Proposal]) -> tuple[str, list[str]]:
    """Return the branch that adds these entries, and nothing else, to HEAD, and notices. An equal branch is reused."""
    if project.private:
        raise Refused("This install is private, so its notes stay out of git. Use --apply.")
    head = (git.ask(project.root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    if not head:
        raise Refused("--commit needs a git repository with a commit to branch from. Make one, or use --apply.")
    plan = Plan(project)
    tree = _tree(project, head, _notes_with(plan, head, proposals))
    listing = _git(project, "for-each-ref", "--format=%(refname:lstrip=2) %(tree) %(parent)", "refs/heads")
    branches = {name: rest for name, *rest in map(str.split, listing.splitlines())}
    first = BRANCH.replace("/", "-") if "wmk" in branches else BRANCH  # git cannot hold both `a` and `a/b`
    names = (first if number == 1 else f"{first}-{number}" for number in count(1))
    name = next(name for name in names if branches.get(name) in (None, [tree, head]))
    if name not in branches:
        lines = "".join(f"- {each.draft.kind}: {each.draft.title} ({each.findings[0].source})\n" for each in proposals)
        commit = _git(project, "commit-tree", tree, "-p", head, stdin=f"{SUBJECT}\n\n{lines}".encode())
        _git(project, "branch", "--no-track", name, commit)
    return name, plan.notices


def _notes_with(plan: Plan, head: str, proposals: list[Proposal]) -> dict[str, bytes]:
    """Return the notes that change when the entries are added to their committed text, not to the user's edits."""
    project, committed = plan.project, {}
    for note in list_notes(project, adrs=False):
        path = project.relative(plan.file(note.path))
        try:
            committed[path] = git.run(project.root, "cat-file", "blob", f"{head}:./{path}")
        except Refused:
            committed[path] = b""
        plan.write_bytes(path, committed[path])
    plan_proposals(plan, proposals)
    after = {path: plan.read_bytes(path) for path in (*committed, *(change.path for change in plan.changes))}
    changed = {path: data for path, data in after.items() if data and data != committed.get(path)}
    if any(committed.get(path) == b"" for path in changed):
        plan.notices.append(
            f"{project.memory_dir}/ is not committed yet, so the branch will clash with it in a merge. "
            "Commit it and run this again, or use --apply."
        )
    return changed


def _tree(project: Project, head: str, files: dict[str, bytes]) -> str:
    prefix = _git(project, "rev-parse", "--show-prefix")
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        _git(project, "read-tree", head, env=env)
        for path, data in files.items():
            blob = _git(project, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
            _git(project, "update-index", "--add", "--cacheinfo", f"100644,{blob},{prefix}{path}", env=env)
        return _git(project, "write-tree", env=env)


def _git(project: Project, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> str:
    return os.fsdecode(git.run(project.root, *arguments, stdin=stdin, env=env)).rstrip("\r\n")
