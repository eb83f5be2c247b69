"""Which of an install's changes teammates would see."""

import os

from working_memory_kit.edit.plan import Change
from working_memory_kit.install.lock import Lock
from working_memory_kit.install.state import Run
from working_memory_kit.project import git
from working_memory_kit.project.root import LOCK, PRIVATE_LOCK


def drift(run: Run) -> list[Change]:
    """Return the changes that make an upgrade due. A local file is never drift, nor is a new version number."""
    unshared = [f"{run.folder}/activeContext.md"]
    if run.locked.version and not run.locked.rival and _substance(run.locked) == _substance(run.next):
        unshared += [LOCK, PRIVATE_LOCK]
    return [change for change in run.plan.changes if not change.internal and change.path not in unshared]


def ignored(run: Run) -> list[str]:
    """Return the new files that the team's own rules keep out of git, and so out of every clone."""
    new = [change.path for change in drift(run) if change.action == "create"]
    if not new or run.plan.project.private or PRIVATE_LOCK in new:
        return []
    listed = b"".join(os.fsencode(f"./{path}\0") for path in new)
    literal = {"GIT_LITERAL_PATHSPECS": "0"}  # This command refuses the setting, and expands nothing anyway.
    found = (
        git.ask(run.plan.project.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=listed, env=literal) or ""
    )
    return [path.removeprefix("./") for path in found.split("\0")[:-1]]


def _substance(locked: Lock) -> object:
    hashes = {key: record._replace(recipe="") for key, record in (locked.files | locked.spans).items()}
    return hashes, locked.settings
