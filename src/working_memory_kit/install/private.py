"""A private install (`init --local`): git sees nothing of it, and no tracked file is touched."""

import os
import re

from working_memory_kit.edit.backup import private_copy
from working_memory_kit.edit.fence import Fence
from working_memory_kit.edit.plan import SIDECAR, Plan
from working_memory_kit.install.state import Run
from working_memory_kit.install.wanted import Choices, Kept, Note, Wanted
from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import LOCK, PRIVATE_LOCK
from working_memory_kit.project.settings import PRIVATE_RC
from working_memory_kit.project.text import read_bytes

_EXCLUDE = ".git/info/exclude"


def hide(run: Run, choices: Choices, items: list[Wanted]) -> list[Wanted]:
    """Exclude our files from git, bring back wiped notes, and return the items that touch nothing tracked."""
    plan, project = run.plan, run.plan.project
    fence, top = _exclude(plan)
    if not project.private and plan.read_bytes(LOCK) is not None:
        raise Refused("This project already has a shared working memory. Run `wmk init` without --local.")
    tracked = leave_tracked(run, [choices.folder, PRIVATE_RC, PRIVATE_LOCK, *(item.path for item in items)])
    if taken := [
        path for path in tracked if path.startswith(f"{choices.folder}/") or path in (PRIVATE_RC, PRIVATE_LOCK)
    ]:
        raise Refused(f"Git tracks {taken[0]}, so it cannot be private. Choose another folder with --dir.")
    for path in dict.fromkeys(item.path for item in items if item.path in tracked):
        plan.notices.append(f"Git tracks {path}, so a private install leaves it alone; what it would add is missing.")
    items = [item for item in items if item.path not in tracked]

    locked = run.locked
    ours = {path for path, record in locked.files.items() if record.installed}
    ours |= {key.rpartition("#")[0] for key, record in locked.spans.items() if record.created}
    ours |= {path for path, record in locked.settings.items() if record.created}
    text = plan.read(_EXCLUDE) or ""
    found = fence.find(text)
    before = fence.inner(text, found).split("\n") if found else []
    prefix = os.path.relpath(project.root, top).replace(os.sep, "/") if project.root != top else ""

    def pattern(path: str) -> str:
        return re.sub(r"[\\*?\[]", r"\\\g<0>", f"/{prefix}/{path}" if prefix else f"/{path}")

    lines = {pattern(path) for path in (f"{choices.folder}/", PRIVATE_RC, PRIVATE_LOCK)}
    lines.add(f"*{SIDECAR}")
    for item in items:
        if isinstance(item, Kept):
            lines |= {pattern(path) for path in ours if path.startswith(item.path)}
        if isinstance(item, Kept) or item.path.startswith(f"{choices.folder}/"):
            continue
        if item.path in ours or pattern(item.path) in before or plan.read_bytes(item.path) is None:
            lines.add(pattern(item.path))
    inner = "".join(f"{line}\n" for line in sorted(lines))
    plan.write(_EXCLUDE, fence.replace(text, found, inner) if found else fence.add(text, inner))
    _restore_notes(plan, choices.folder, {item.path for item in items if isinstance(item, Note)})
    return items


def leave_tracked(run: Run, paths: list[str]) -> set[str]:
    """Return which of these paths git tracks. A file of ours that a pull has since brought is no longer ours."""
    locked, project = run.locked, run.plan.project
    recorded = [*locked.files, *locked.settings, *(key.rpartition("#")[0] for key in locked.spans)]
    asked = [path for path in (*paths, *recorded, PRIVATE_LOCK) if project.inside(path)]
    tracked = set(os.fsdecode(git.run(project.root, "ls-files", "-z", "--", *asked)).split("\0"))
    for table in (locked.files, locked.settings, locked.spans):
        for key in [key for key in table if key in tracked or (key.rpartition("#")[0] or key) in tracked]:
            del table[key]
    return tracked


def reveal(plan: Plan) -> None:
    """Take our lines out of git's exclude file."""
    fence, _ = _exclude(plan)
    text = plan.read(_EXCLUDE) or ""
    if found := fence.find(text):
        plan.write(_EXCLUDE, fence.remove(text, found))


def _exclude(plan: Plan) -> tuple[Fence, str]:
    """Return this install's span in the exclude file, which all work trees share, and the work tree's top."""
    repository, copy = git.locate(plan.project.root), private_copy(plan.project)
    if repository is None or copy is None:
        raise Refused("A private install hides from git, and this is no git repo. Run `wmk init` without --local.")
    plan.allow(_EXCLUDE, os.path.realpath(os.path.join(repository.common_dir, "info", "exclude")))
    return Fence(_EXCLUDE, f"working-memory-{os.path.basename(copy)}"), repository.top


def _restore_notes(plan: Plan, folder: str, seeded: set[str]) -> None:
    """After `git clean`, bring the notes back from their copy. If their folder is still there, only the seeded."""
    copy, wiped = private_copy(plan.project) or "", not os.path.isdir(plan.file(folder))
    for parent, _, names in os.walk(copy):
        for file in (os.path.join(parent, name) for name in names if name.endswith(".md")):
            path = f"{folder}/{os.path.relpath(file, copy)}".replace(os.sep, "/")
            if (wiped or path in seeded) and plan.read_bytes(path) is None:
                plan.write_bytes(path, read_bytes(file, path))
                plan.notices.append(f"The notes in {folder} are restored from their copy in git's folder.")
